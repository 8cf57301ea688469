"""Alembic's entry point. The store hands it a connection whose transaction is already open."""

from alembic import context
from alembic.ddl.impl import DefaultImpl

from sqlfim.store.opening import driver
from sqlfim.store.schema import run_script


class DuckDBImpl(DefaultImpl):
    __dialect__ = "duckdb"
    transactional_ddl = True


connection = context.config.attributes["connection"]
context.configure(connection=connection, version_table_schema="sqlfim_store")
context.run_migrations()
run_script(driver(connection), "views")
