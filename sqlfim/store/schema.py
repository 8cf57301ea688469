"""Makes sqlfim's schema in a file that has none, or brings an older one up to date."""

from importlib.resources import files

from duckdb import DuckDBPyConnection
from sqlalchemy import Connection

from sqlfim.store.steps import step

_MIGRATIONS = files("sqlfim.migrations")


def create(connection: DuckDBPyConnection, revision: str) -> None:
    """Make today's tables and views. Replaying the revisions is slower, and needs Alembic."""
    run_script(connection, "tables")
    connection.execute("INSERT INTO sqlfim_store.alembic_version VALUES (?)", [revision])
    connection.execute(step("store/create_all_baskets", parts=step("store/no_baskets")).text)
    run_script(connection, "views")


def upgrade(connection: Connection) -> None:
    """Run the revisions that the file lacks. Only this needs Alembic, which is slow to import."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def run_script(connection: DuckDBPyConnection, folder: str) -> None:
    """Run the SQL files in a folder of migrations/ as one script, in the order of their names."""
    for part in sorted(_MIGRATIONS.joinpath(folder).iterdir(), key=lambda part: part.name):
        if part.name.endswith(".sql"):
            connection.execute(part.read_text("utf-8"))
