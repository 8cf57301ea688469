"""What a page holds, read from its file without a browser."""

import json
import random
import re

import pyarrow as pa
import pytest
from oracle import brute_force, random_baskets, shared
from typer.testing import CliRunner

import sqlfim
from sqlfim.cli.main import app
from sqlfim.errors import ConflictError, NotFoundError, ParameterError
from sqlfim.report import listings, runs

BASKETS = random_baskets(random.Random(1), 300)


def data_in(html):
    return json.loads(re.search('<script id="data"[^>]*>(.*)</script>', html)[1])


def data_of(result, **options):
    return data_in(result.report(**options).html)


def rows_of(data, listing, *columns):
    """Some columns of a listing, with labels in place of the items' places."""

    def cell(value):
        return tuple(data["items"][at][0] for at in value) if isinstance(value, list) else value

    cells = (listing["columns"].get(name, []) for name in columns)
    return [tuple(map(cell, row)) for row in zip(*cells, strict=True)]


def by_shop(shops):
    return pa.Table.from_pylist(
        [{"items": list(basket), "shop": shop} for shop in shops for basket in shops[shop].split()]
    )


@pytest.mark.parametrize("only", ["maximal", "closed"])
def test_a_condensed_run_shows_the_items_true_shares(mined, only):
    data = data_of(mined(BASKETS, min_count=6, only=only))
    (part,) = data["parts"]
    listed = [
        row
        for name in ("items", "combinations")
        for row in rows_of(data, part[name], "items", "count")
    ]
    assert dict(listed) == brute_force(BASKETS, 6)


def test_groceries_has_whole_milk_on_top_and_all_of_its_rules(db):
    db.load(shared("files/groceries.csv"))
    data = data_of(db.mine(min_support=0.01, only="maximal"), findings=False)
    (items, support), *_ = rows_of(data, data["parts"][0]["items"], "items", "support")
    assert (items, round(support, 3)) == (("whole milk",), 0.256)
    data = data_of(db.mine(min_support=0.001), findings=False)
    assert rows_of(data, data["parts"][0]["rules"], "consequent").count((("whole milk",),)) >= 3764


def test_under_the_cap_every_item_keeps_its_best_rules(mined, monkeypatch):
    monkeypatch.setattr(listings, "MOST_RULES", 80)
    run = mined(BASKETS, min_count=2)
    data = data_of(run)
    listing = data["parts"][0]["rules"]
    kept = rows_of(data, listing, "antecedent", "consequent", "lift")
    true = run.rules(min_confidence=0.1, max_consequent=1).select("antecedent, consequent, lift")
    true = [(tuple(left), tuple(right), lift) for left, right, lift in true.fetchall()]
    assert (len(kept), listing["total"]) == (80, len(true))
    assert kept == [rule for rule in true if rule in kept]
    for item in {item for _, (item,), _ in true}:
        assert next(rule for rule in true if item in rule[1]) in kept
        assert next(rule for rule in true if item in rule[0]) in kept
    assert f"room for 80 of the {len(true):,} rules" in listing["notes"][1]


def test_a_page_says_which_itemsets_it_has_no_room_for(mined, monkeypatch):
    monkeypatch.setattr(listings, "MOST_ITEMSETS_FOR_RULES", 60)
    monkeypatch.setattr(listings, "MOST_COMBINATIONS", 10)
    run = mined(BASKETS, min_count=2)
    data = data_of(run)
    (part,) = data["parts"]
    combinations = run.itemsets(min_size=2).select("count").fetchall()
    assert rows_of(data, part["combinations"], "count") == combinations[:10]
    assert f"10 commonest of the {len(combinations)}" in part["combinations"]["notes"][0]
    assert f"60 commonest of {len(run.itemsets())}" in part["rules"]["notes"][-1]


def test_after_an_append_the_page_gives_reasons_and_no_other_baskets_findings(memory, mined):
    run = mined("ab ab ab abc c c", min_count=2, only="maximal")
    memory.load([["x", "y"]] * 50, name="baskets", append=True)
    data = data_of(memory.run(run.id))
    (part,) = data["parts"]
    for name in ("items", "rules", "findings"):
        assert part[name]["total"] is None
        assert "has changed" in part[name]["absent"]
    assert rows_of(data, part["combinations"], "items", "count") == [(("a", "b"), 4)]
    assert "only the maximal" in part["combinations"]["notes"][0]


def test_a_run_whose_rules_cannot_be_made_still_has_a_page(mined):
    (part,) = data_of(mined([list(range(28))], min_count=1, only="maximal"))["parts"]
    assert part["combinations"]["total"] == 1
    assert "Rules need the subsets" in part["rules"]["absent"]


def test_findings_are_those_of_the_runs_own_baskets(memory, mined):
    filler = "cd ef gh ce df eg fh ch dg cg dh cf de " * 10
    shops = by_shop({"north": "ab " * 30 + filler, "south": "xy " * 40 + filler})

    def pairs(run):
        data = data_of(run)
        return {
            part["segment"]: rows_of(data, part["findings"], "pair", "count")
            for part in data["parts"]
        }

    north, south = [(("a", "b"), 30)], [(("x", "y"), 40)]
    assert pairs(mined(shops, "shop", min_count=5, by="shop")) == {"north": north, "south": south}
    assert pairs(mined(shops, "shop", min_count=5, where="shop = 'north'")) == {None: north}
    assert pairs(mined(shops, "shop", min_count=5, exclude="x")) == {None: north}


def test_findings_can_be_left_out_and_the_page_says_so(mined, monkeypatch):
    monkeypatch.setattr(runs, "MOST_SEGMENTS_WITH_FINDINGS", 1)
    run = mined(by_shop({"north": "ab ab ab", "south": "ab ab"}), "shop", min_count=2, by="shop")

    def totals(**options):
        return [part["findings"]["total"] for part in data_of(run, **options)["parts"]]

    assert (totals(), totals(findings=True), totals(findings=False)) == (
        [0, None],
        [0, 0],
        [None] * 2,
    )


def test_named_segments_are_the_only_ones_on_the_page(mined):
    shops = {"north": "ab ab ab", "secret": "yz yz", "tiny": "z", None: "ac ac", "south": "bc bc"}
    run = mined(by_shop(shops), "shop", min_count=2, by="shop", min_baskets=2)
    page = run.report(segment=["south", ""]).html
    data = data_in(page)
    assert [part["segment"] for part in data["parts"]] == ["south", ""]
    assert {label for label, _ in data["items"]} == set("abc")
    assert "tiny" in run.summary()
    assert "secret" not in page
    assert "tiny" not in page
    with pytest.raises(NotFoundError, match="Did you mean 'south'"):
        run.report(segment="suoth")


def test_a_skipped_segment_gives_its_reason(mined):
    shops = by_shop({"north": "ab ab ab", "wide": "abcdefgh abcdefgh"})
    run = mined(shops, "shop", min_count=2, by="shop", max_itemsets=20)
    _, wide = data_of(run)["parts"]
    assert wide["rules"]["total"] is None
    assert "more than 20 itemsets" in wide["rules"]["absent"]


def test_items_that_share_a_name_are_told_apart(memory):
    rows = [{"id": 1, "sku": sku, "name": name} for sku, name in ["1a", "2a", "3b"]]
    memory.load(pa.Table.from_pylist(rows), name="twins", basket="id", item="sku", item_name="name")
    titles = dict(data_of(memory.mine("twins", min_count=1))["items"])
    assert titles == {"1": "a (1)", "2": "a (2)", "3": "b"}


def test_an_estimated_stream_and_an_empty_one_have_pages(memory):
    stream = memory.stream("adaptive", min_support=0.2, window="adaptive")
    assert data_of(stream)["parts"][0]["items"]["total"] == 0
    stream.feed([["a", "b"], ["a"]] * 200, batch_size=100)
    data = data_of(stream)
    (part,) = data["parts"]
    assert (data["estimated"], part["baskets"], data["stream"]["times"]) == (True, None, None)
    assert "count" not in part["rules"]["columns"]
    assert list(stream.plot("history").data[1].y) == [0.5] * 4


def test_a_plot_has_the_commands_figures_and_keeps_labels_as_text(mined):
    run = mined([["<b>x</b>", "y"], ["y"]], min_count=1)
    bars = run.plot("items").data[0]
    assert (bars.y, bars.x) == (("y", "&lt;b&gt;x&lt;/b&gt;"), (1, 0.5))
    dots = run.plot().data[0]
    rules = run.rules(min_confidence=0.1).select("support, confidence, lift").fetchall()
    assert sorted(zip(dots.x, dots.y, dots.marker.color, strict=True)) == sorted(rules)
    with pytest.raises(ParameterError, match="Only a stream"):
        run.plot("history")
    with pytest.raises(ConflictError, match="nothing to draw"):
        mined("a b", min_count=1).plot()


def test_a_certified_runs_chart_ends_at_what_it_lists(mined):
    rng = random.Random(2)
    baskets = [[item for item in "abcd" if rng.random() < 0.6] for _ in range(20_000)]
    run = mined(baskets, min_support=0.45, epsilon=0.3, seed=1)
    ends = {line.name: line.y[-1] for line in run.plot("convergence").data}
    assert (
        ends["Candidates, down to a lower share"] > ends["Listed in the end"] == len(run.itemsets())
    )


def test_a_notebook_shows_the_first_itemsets_as_text(mined):
    card = mined([["<b>x</b>", "y"]], min_count=1)._repr_html_()
    assert "{&lt;b&gt;x&lt;/b&gt;, y}" in card
    assert "3 itemsets from 1 basket" in card
    assert "<b>x" not in card


def test_the_commands_write_pages(path, tmp_path):
    with sqlfim.connect(path) as db:
        db.load(
            by_shop({"n": "ab ab a", "s": "bc bc", "w": "c c"}), name="b", item="items", keep="shop"
        )
        db.mine(min_count=2, by="shop")

    def written(command, *arguments):
        page = tmp_path / f"{command}.html"
        ran = CliRunner().invoke(app, [command, str(path), *arguments, "--output", str(page)])
        assert ran.exit_code == 0, ran.output
        return data_in(page.read_text("utf-8"))

    parts = written("report", "--segment", "s", "--segment", "n")["parts"]
    assert [(part["segment"], part["rules"]["total"]) for part in parts] == [("s", 2), ("n", 2)]
    data = written("compare", "shop = 'n'", "--all")
    assert (("a",), "Infinity") in rows_of(
        data, data["comparison"]["differences"], "items", "ratio"
    )
