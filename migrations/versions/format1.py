"""Format 1: datasets, runs and streams, and the public views of them."""

from importlib.resources import files

from alembic import op

from sqlfim.store.opening import driver

revision = "1"
down_revision = None


def upgrade() -> None:
    scripts = files("sqlfim.migrations").joinpath("format1").iterdir()
    for script in sorted(scripts, key=lambda script: script.name):
        driver(op.get_bind()).execute(script.read_text("utf-8"))
