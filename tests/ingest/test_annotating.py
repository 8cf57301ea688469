"""Names and categories, from a load's own columns or from a list of products."""

from uuid import UUID

import pyarrow as pa
import pytest
from oracle import shared
from typer.testing import CliRunner

import sqlfim
from sqlfim import ConflictError, DataWarning, InputError, ParameterError
from sqlfim.cli.main import app


def about(db):
    rows = db.sql("SELECT item, name, categories FROM sqlfim.items WHERE dataset = 'data'")
    return {item: (name, categories) for item, name, categories in rows.fetchall()}


def test_the_commonest_name_wins_across_batches(load, memory, small_batches):
    rows = ["7,mug,"] * 100 + ["7,Red Mug,home"] * 60 + ["8,,"] + ["7, Red Mug ,home"] * 60
    text = "order,sku,description,Aisle\n" + "".join(f"{n},{row}\n" for n, row in enumerate(rows))
    load(text, item_name="description", category="aisle")
    assert about(memory) == {"7": ("Red Mug", {"Aisle": "home"}), "8": (None, None)}


def test_an_item_has_one_category_at_a_level(load, memory):
    text = "order,item,aisle\n1,milk,dairy\n2,milk,drinks\n"
    with pytest.raises(InputError, match="'milk' has two categories in 'aisle'"):
        load(text, category="aisle")
    load(text.replace("milk,drinks", "MILK,Dairy"), category="aisle", fold_case=True)
    assert len(about(memory)) == 1


def test_an_append_does_as_the_first_load_did(db):
    def row(order, sku, title, aisle, price):
        return {"order": order, "sku": sku, "title": title, "aisle": aisle, "price": price}

    options = {"where": "price > 0", "value": "price", "item_name": "title", "category": "aisle"}
    db.load([row(1, "a", "Ale", "beer", 2)], "data", item="sku", **options)
    later = [row(2, "a", "Old Ale", "beer", 3), row(2, "b", "Bun", "bread", 1), row(3, *"ccc", -1)]
    with pytest.warns(DataWarning) as caught:
        loaded = db.load(later, append=True, item="sku")
    assert (loaded.added, loaded.worth) == (1, 4)
    assert [str(each.message) for each in caught] == loaded.notes
    assert loaded.tally["left_out"] == 1
    assert about(db) == {"a": ("Ale", {"aisle": "beer"}), "b": ("Bun", {"aisle": "bread"})}
    assert db.load([{"order": 4, "sku": "d", "price": 1}], append=True, item="sku").added == 1


def test_an_append_gives_no_item_a_second_category_unless_a_list_settles_it(db):
    columns = {"basket": "order", "item": "sku", "append": True}
    db.load([{"order": 1, "sku": "a", "aisle": "beer"}], "data", category="aisle", **columns)
    later = [{"order": 2, "sku": sku, "aisle": "wine"} for sku in "ab"]
    with pytest.raises(ConflictError, match=r"'a' has two categories.*'beer'.*'wine'.*annotate"):
        db.load(later, **columns)
    assert about(db) == {"a": (None, {"aisle": "beer"})}
    db.annotate([{"sku": "a", "aisle": "ales"}], item="sku", category="aisle")
    assert db.load(later, **columns).tally["moved"] == 1
    assert about(db) == {"a": (None, {"aisle": "ales"}), "b": (None, {"aisle": "wine"})}
    assert db.load([{"order": 3, "sku": "a", "aisle": "gin"}], **columns).tally["moved"] == 1


def test_a_level_that_a_list_leaves_blank_is_shown_as_empty(db):
    db.load([["a"]], "data")
    blank = [{"sku": "a", "title": "Ale", "aisle": None}]
    done = db.annotate(blank, item="sku", item_name="title", category="aisle")
    assert done.categorized == {"aisle": 0}


def test_annotating_again_replaces_and_later_products_are_remembered(db):
    db.load([["101", "Tea"], ["103"]], "data", fold_case=True)
    products = pa.table({"sku": ["101", "TEA", "rum"], "title": [*"ABC"], "aisle": [*"xyz"]})
    done = db.annotate(products, item="sku", item_name="title", category="aisle")
    assert (done.named, done.categorized, len(done.notes)) == (2, {"aisle": 2}, 2)
    run = db.mine(min_count=1)
    db.annotate([{"SKU": 101.0, "Aisle": "new"}], item="sku", category="aisle")
    db.load([["Rum"]], append=True)
    assert about(db) == {
        "101": ("A", {"aisle": "new"}),
        "Tea": ("B", None),
        "103": (None, None),
        "Rum": ("C", None),
    }
    db.annotate(query="SELECT 'tea' AS sku, 'Leaves' AS title", item="sku", item_name="title")
    assert [name for name, _ in about(db).values() if name] == ["Leaves"]
    assert run.itemsets().filter("size = 2").select("names").fetchall() == [(["A", "B"],)]


def test_a_list_that_fits_nothing_changes_nothing(load, memory):
    load("order,item,title\n1,a,Ale\n", item_name="title")
    with pytest.raises(InputError, match="none of the items"):
        memory.annotate([{"id": 1, "title": "x"}], "data", item="id", item_name="title")
    with pytest.raises(ParameterError, match="--item-name or a --category"):
        memory.annotate([{"id": 1}], "data", item="id")
    assert about(memory) == {"a": ("Ale", None)}


def test_scaling_keeps_all_that_a_dataset_has():
    rows = [{"order": 1, "item": "a", "title": "Ale", "aisle": "beer", "price": 2, "shop": 7}]
    with sqlfim.load(rows, value="price", item_name="title", category="aisle", keep="shop") as db:
        db.generate(scale="baskets", baskets=2, name="data")
        assert about(db) == {"a": ("Ale", {"aisle": "beer"})}
        assert db.baskets("data").select("value, shop").fetchall() == [(2, 7)] * 2


def test_the_commands(path, tmp_path):
    def run(command, *arguments):
        result = CliRunner().invoke(app, [command, str(path), *map(str, arguments)])
        assert result.exit_code == 0, result.output
        return result

    (orders := tmp_path / "o.csv").write_text("order,item,shop\n1,a,x\n1,NULL,x\n2,a,y\n")
    (products := tmp_path / "p.csv").write_text("Price list\n\ncode;label\na;Ale\n")
    assert run("load", orders, "--keep", "shop").stderr.count("'NULL', which may stand") == 1
    annotated = run("annotate", products, "--item", "code", "--item-name", "label")
    assert "A name: 1 of 2 items" in annotated.stderr
    assert "Forgot 1 basket." in run("forget", "--where", "shop = 'x'").stderr
    assert run("baskets", "--contains", "ale").stdout.splitlines()[2].split() == ["2", "{Ale}", "y"]


def test_the_known_categories():
    with sqlfim.load(shared("files/groceries.csv")) as db:
        products = shared("files/groceries_categories.csv")
        done = db.annotate(products, item=1, category=["aisle", "department"])
        assert done.categorized == {"aisle": 169, "department": 169}
        assert len(db.mine(min_support=0.01, level="aisle").itemsets()) == 625


def test_items_may_be_uuids(db):
    query = "SELECT {} AS order_id, '{}'::UUID AS item, 'Ale' AS title"
    key = "00000000-0000-0000-0000-000000000001"
    db.load(query=query.format(1, key), name="data", item="item", item_name="title")
    db.load(query=query.format(2, key), append=True, item="item")
    rows = pa.table({"order_id": [3], "item": pa.array([UUID(key).bytes], pa.uuid())})
    db.load(rows, append=True, item="item", item_name="item")
    assert about(db) == {key: ("Ale", None)}
