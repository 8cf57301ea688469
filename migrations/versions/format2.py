"""Format 2: typed columns, values, names and categories, and each window's state in columns."""

from alembic import op

from sqlfim.store.format1 import split_datasets
from sqlfim.store.opening import driver
from sqlfim.store.schema import run_script

revision = "2"
down_revision = "1"


def upgrade() -> None:
    run_script(driver(op.get_bind()), "format2")
    split_datasets(driver(op.get_bind()))
