import pytest
from typer.testing import CliRunner

from sqlfim.cli.main import app


@pytest.fixture
def sqlfim_command():
    """Runs a command in this process. An error is raised, and not turned into an exit status."""

    def run(*arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    return run
