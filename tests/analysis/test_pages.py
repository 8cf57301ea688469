"""The tutorial and the recipes run, and the tutorial's output is what it shows."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sqlfim
from sqlfim.analysis.questions import Measure
from sqlfim.cli.main import app

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """Follows the tutorial. Gives its folder, and each output as (shown, printed)."""
    folder, outputs = tmp_path_factory.mktemp("tutorial"), []
    with chdir(folder):
        for language, text in blocks("tutorial.md"):
            if language == "sh":
                for line in re.split("^sqlfim ", text.replace("\\\n", ""), flags=re.M)[1:]:
                    done = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
                    assert done.exit_code == 0, done.output
            elif language == "python":
                exec(text, {})
            else:
                outputs.append((text, done.stdout))
    return folder, outputs


def test_the_tutorial_prints_what_it_shows(tutorial):
    folder, outputs = tutorial
    assert outputs
    for shown, printed in outputs:
        assert printed == shown
    assert {"rules.csv", "report.html", "delivery.html"} <= {file.name for file in folder.iterdir()}


def test_every_recipe_finds_something(tutorial):
    recipes = blocks("recipes.md")
    assert recipes
    with sqlfim.connect(tutorial[0] / "shop.duckdb", read_only=True) as db:
        for _, query in recipes:
            assert db.sql(query).fetchall(), query


def test_every_measure_has_its_formula():
    page = (DOCS / "rules.md").read_text("utf-8")
    assert re.findall(r"^\| `([a-z_]+)` \|", page, re.M) == list(Measure)
