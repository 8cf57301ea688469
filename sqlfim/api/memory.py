"""`sqlfim.load`: from a frame or a file to a database in memory, in one call."""

from typing import Any

from sqlfim.api.database import Database, connect


def load(source: Any, name: str | None = None, **options: Any) -> Database:
    """A new database in memory, with the source as its one dataset.

    The options are those of `Database.load`.
    """
    database = connect()
    try:
        database.load(source, name, **options)
    except BaseException:
        database.close()
        raise
    return database
