"""Every example in the docs runs, the tutorial prints what it shows, and no link is broken."""

import os
import random
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sqlfim
from sqlfim.analysis.questions import Measure
from sqlfim.cli.main import app

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted({ROOT / "README.md", *DOCS.glob("*.md")} - {DOCS / "cli.md"})
#: The recipes go on from the tutorial, and both have tests of their own.
GUIDED = [DOCS / "tutorial.md", DOCS / "recipes.md"]
#: Each errand's products, with their aisles and prices.
ERRANDS = [
    [("milk", "dairy", 1.1), ("bread", "bakery", 1.5), ("butter", "dairy", 2.2)],
    [("gin", "drinks", 18), ("tonic", "drinks", 1.2), ("limes", "fruit", 1)],
    [("tea", "breakfast", 2.4), ("milk", "dairy", 1.1), ("biscuits", "snacks", 1.3)],
    [("pasta", "pantry", 1), ("basil", "vegetables", 1.2), ("parmesan", "dairy", 4.5)],
    [("coffee", "breakfast", 5), ("sugar", "pantry", 1.1), ("eggs", "dairy", 2.5)],
]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run_shell(text):
    """Run a block's commands, and give what the last one printed.

    Plain `sqlfim` commands run in this process, which spares each its start-up.
    """
    commands = re.split(r"^(?=sqlfim )", text.replace("\\\n", ""), flags=re.M)
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|#.*""", "", text.replace("\\\n", ""))
    if re.search(r"[|<>$*;&]|^(?!sqlfim |\s)", unquoted.strip(), re.M):
        script = f'sqlfim() {{ {shlex.quote(sys.executable)} -m sqlfim "$@"; }}\n{text}'
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        shell = ["bash", "-euo", "pipefail", "-c", script]
        done = subprocess.run(shell, capture_output=True, text=True, env=os.environ | path)
        assert done.returncode == 0, text + done.stderr
        return done.stdout
    for command in filter(str.strip, commands):
        words = shlex.split(command, comments=True)[1:]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0, command + done.output
    return done.stdout


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A folder with the `orders.csv` and `shop.duckdb` that the manual's pages speak of."""
    folder, rng = tmp_path_factory.mktemp("shop"), random.Random(1)
    rows = ["order_id,product,date,country,quantity,price,aisle"]
    for order in range(3000):
        day = f"2024-{1 + order // 250:02}-{1 + order % 250 // 9:02}"
        country = rng.choice(["France", "Germany", "Spain"])
        errands = rng.sample(ERRANDS, rng.randint(1, 2)) + ERRANDS[3:4] * (country == "France")
        bought = {entry for errand in errands for entry in errand if rng.random() < 0.7}
        rows += [
            f"{order},{product},{day},{country},{rng.randint(1, 3)},{price},{aisle}"
            for product, aisle, price in sorted(bought)
        ]
    (folder / "orders.csv").write_text("\n".join(rows) + "\n")
    with sqlfim.connect(folder / "shop.duckdb") as db:
        details = {
            "basket": "order_id",
            "item": "product",
            "time": "date",
            "keep": "country",
            "category": "aisle",
        }
        db.load(folder / "orders.csv", value="quantity * price", **details)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page not in GUIDED], ids=lambda p: p.name
)
def test_every_example_runs(page, shop, tmp_path):
    """A page's commands share one copy of the shop, and its Python another."""
    for_shell, for_python = (shutil.copytree(shop, tmp_path / name) for name in ("sh", "python"))
    with sqlfim.connect(for_python / "shop.duckdb") as db:
        names = {"db": db, "sqlfim": sqlfim}
        for language, text in blocks(page):
            assert language in ("sh", "python", "sql", "text"), text
            if language == "sh" and not text.startswith("./run"):  # which CI itself runs
                if text.startswith("sqlfim load") and page.name == "README.md":
                    (for_shell / "shop.duckdb").unlink()
                with chdir(for_shell):
                    run_shell(text)
            elif language == "python":
                with chdir(for_python):
                    exec(text, names)
            elif language == "sql":
                with sqlfim.connect(for_shell / "shop.duckdb") as shared:
                    shared.sql(text).fetchall()


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """Follows the tutorial. Gives its folder, and each output as (shown, printed)."""
    folder, outputs = tmp_path_factory.mktemp("tutorial"), []
    with chdir(folder):
        for language, text in blocks(DOCS / "tutorial.md"):
            if language == "sh":
                printed = run_shell(text)
            elif language == "python":
                exec(text, {})
            else:
                outputs.append((text, printed))
    return folder, outputs


def test_the_tutorial_prints_what_it_shows(tutorial):
    folder, outputs = tutorial
    assert outputs
    for shown, printed in outputs:
        assert printed == shown
    assert {"rules.xlsx", "report.html"} <= {file.name for file in folder.iterdir()}


def test_every_recipe_finds_something(tutorial):
    recipes = blocks(DOCS / "recipes.md")
    assert recipes
    with sqlfim.connect(tutorial[0] / "shop.duckdb", read_only=True) as db:
        for _, query in recipes:
            assert db.sql(query).fetchall(), query


def test_every_measure_has_its_formula():
    page = (DOCS / "rules.md").read_text("utf-8")
    assert set(re.findall(r"^\| `([a-z_]+)` \|", page, re.M)) >= set(Measure)


def test_every_link_leads_somewhere():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            titles = re.findall("^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            if not target.exists() or anchor not in ["", *anchors]:
                broken.append((page.name, name, anchor))
    assert broken == []
