"""DuckDB's SQLAlchemy dialect, less two probes that each start a database, in 25 ms."""

import duckdb
import duckdb_sqlalchemy
from sqlalchemy import Connection, StaticPool, create_engine
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGIdentifierPreparer
from sqlalchemy.engine.default import DefaultDialect


class _Preparer(duckdb_sqlalchemy.DuckDBIdentifierPreparer):
    """The catalog's names need no more reserved words than PostgreSQL's."""

    __init__ = PGIdentifierPreparer.__init__


class Dialect(duckdb_sqlalchemy.Dialect):
    """It does not ask whether DuckDB has comments."""

    supports_statement_cache = True
    preparer = _Preparer
    initialize = DefaultDialect.initialize


registry.register("duckdb.sqlfim", __name__, "Dialect")


def wrapped(raw: duckdb.DuckDBPyConnection) -> Connection:
    # This pool never closes a connection of its own accord, so a result can outlive its `Database`.
    return create_engine(
        "duckdb+sqlfim://",
        creator=lambda: duckdb_sqlalchemy.ConnectionWrapper(raw),
        poolclass=StaticPool,
    ).connect()
