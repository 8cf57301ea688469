"""Brings a file's schema up to date, through the Alembic revisions in migrations/."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from duckdb import DuckDBPyConnection
from sqlalchemy import Connection

_MIGRATIONS = files("sqlfim.migrations")


def upgrade(connection: Connection) -> None:
    """Run the revisions that the file lacks, all or nothing."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with connection.begin():
        command.upgrade(config, "head")


def run_script(connection: DuckDBPyConnection, folder: str) -> None:
    """Run the SQL files in a folder of migrations/ as one script, in the order of their names."""
    for part in sorted(_MIGRATIONS.joinpath(folder).iterdir(), key=lambda part: part.name):
        if part.name.endswith(".sql"):
            connection.execute(part.read_text("utf-8"))
