"""Appending, kept columns, pipes and the command."""

import os
from datetime import datetime

import pyarrow as pa
import pytest
from oracle import cli

import sqlfim
from sqlfim import ConflictError, InputError, NotFoundError
from sqlfim.ingest import DoubtError, writing
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import read


def stored(db):
    return sorted(db.sql("SELECT basket, items FROM sqlfim.baskets").fetchall())


def test_append_and_replace(db):
    db.load([["a", "b"]], name="shop")
    with pytest.raises(ConflictError, match="--append"):
        db.load([["c"]], name="shop")
    loaded = db.load([["c", "b"]], append=True)
    assert (loaded.name, loaded.baskets, loaded.added, loaded.items) == ("shop", 2, 1, 3)
    assert stored(db) == [("1", ["a", "b"]), ("2", ["b", "c"])]
    db.load(query="SELECT 7 AS order_id, 'z' AS item", name="shop", replace=True)
    assert stored(db) == [("7", ["z"])]


def test_a_late_fault_loses_nothing(db, tmp_path, small_batches):
    db.load([["a"]], name="shop")
    (tmp_path / "bad.csv").write_bytes(b"a,b,c\nb\n" * 500 + b"\xff\n")
    for mode in ("append", "replace"):
        with pytest.raises(InputError):
            db.load(tmp_path / "bad.csv", name="shop", **{mode: True})
        assert stored(db) == [("1", ["a"])]


def test_no_basket_id_is_doubled_silently(db):
    orders = pa.table({"order": [1, 2], "item": ["a", "b"]})
    db.load(orders, name="orders")
    with pytest.raises(ConflictError, match="--ids-repeat"):
        db.load(orders.slice(1), name="orders", append=True)
    assert db.load(orders, name="orders", append=True, ids_repeat=True).baskets == 4


def test_globs(db, tmp_path):
    (tmp_path / "sales-1.csv").write_text("order,item\n0,a\n1,a\n2,b\n")
    (tmp_path / "sales-2.csv").write_text("Item;Order\nc;1\n")
    with pytest.raises(DoubtError, match=r"(?s)id 1 is in more.*--ids-repeat.*--no-ids-repeat"):
        db.load(tmp_path / "sales-*.csv")
    loaded = db.load(tmp_path / "sales-*.csv", ids_repeat=False)
    assert (loaded.name, loaded.tally["across_files"]) == ("sales", 1)
    assert stored(db) == [("0", ["a"]), ("1", ["a", "c"]), ("2", ["b"])]
    assert db.load(tmp_path / "sales-*.csv", replace=True, ids_repeat=True).baskets == 4


def test_an_order_that_is_cut_between_two_files_is_one_basket(db, tmp_path):
    (tmp_path / "sales-1.csv").write_text("order,item\n1,a\n1,c\n2,b\n")
    (tmp_path / "sales-2.csv").write_text("order,item\n2,c\n3,a\n")
    db.load(tmp_path / "sales-*.csv")
    assert stored(db) == [("1", ["a", "c"]), ("2", ["b", "c"]), ("3", ["a"])]


@pytest.mark.parametrize("last", ["", "1,d,,007,2.50,3\n"])
def test_kept_columns(load, memory, last):
    text = "order,item,land,zip,price,n\n1,a,,007,2.50,3\n1,b,FR,007,2.50,4\n2,c,,12,3,5\n" + last
    load(text, keep=["land", "zip", "price", "n"])
    types = {"land": "VARCHAR", "zip": "VARCHAR", "price": "DOUBLE", "n": "BIGINT"}
    assert load.last.dataset.kept == types
    kept = memory.sql("SELECT map_values(kept) FROM sqlfim.baskets ORDER BY basket").fetchall()
    assert kept == [(["FR", "007", "2.5", "3"],), ([None, "12", "3", "5"],)]
    assert load.last.tally["differs"] == 1


def times(db, cells, **options):
    table = pa.table({"items": [["a"]] * len(cells), "at": cells})
    (chunk,) = read(db.store, table, ReadOptions.of(time="at", **options))
    return chunk["time"].to_pylist()


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31 15:04", "2024-01-31T16:04:00+01:00", "31/01/2024 15:04", "1/31/24 3:04 PM"),
        *("31.01.2024 15:04:00", "2024/01/31 15:04", "31 Jan 2024 15:04", 1706713440),
    ],
)
def test_spellings_of_a_time(memory, cell):
    assert times(memory, [cell, None]) == [datetime(2024, 1, 31, 15, 4), None]


def test_day_or_month_first_is_never_guessed(memory):
    with pytest.raises(DoubtError, match="day or month first"):
        times(memory, ["01/02/2024"])
    assert times(memory, ["01/02/2024"], time_format="day-first") == [datetime(2024, 2, 1)]
    assert times(memory, ["01/02/2024"], time_format="%m/%d/%Y") == [datetime(2024, 1, 2)]
    assert times(memory, [45322], time_format="excel") == [datetime(2024, 1, 31)]
    with pytest.raises(InputError, match="'soon'"):
        times(memory, ["2024-01-31", "soon"])


def test_a_pipe_gives_whole_baskets_as_they_arrive(memory):
    source, sink = os.pipe()
    with os.fdopen(source, "rb") as pipe, os.fdopen(sink, "wb", buffering=0) as writer:
        writer.write(b"order_id,item\n1,a\n2,b\n2,")
        chunks = iter(read(memory.store, pipe, ReadOptions(), live=True))
        assert next(chunks)["items"].to_pylist() == [["a"]]
        writer.write(b"c\n1,d\n")
        assert next(chunks)["items"].to_pylist() == [["b", "c"]]
        writer.close()
        assert [chunk["items"].to_pylist() for chunk in chunks] == [[["d"]]]


def test_the_command(path):
    text = "1,milk\n2,tea\n1,tea\n"
    doubt = cli("load", path, "-", input=text)
    assert doubt.returncode == 1
    assert f"sqlfim load {path} - --basket 1 --item 2" in doubt.stderr
    assert not list(path.parent.iterdir())
    done = cli("load", path, "-", "--basket", 1, "--item", 2, input=text)
    assert "Loaded 2 baskets of 2 items" in done.stderr
    with sqlfim.connect(path) as db:
        assert stored(db) == [("1", ["milk", "tea"]), ("2", ["tea"])]


def test_an_append_starts_only_the_first_dataset(db):
    db.load([["a"]], name="orders", append=True)
    with pytest.raises(NotFoundError, match="Did you mean 'orders'"):
        db.load([["b"]], name="ordrs", append=True)
    assert db.sql("SELECT name, baskets FROM sqlfim.datasets").fetchall() == [("orders", 1)]


def test_a_no_break_space_is_a_space(db):
    db.load([["green tea"], ["green\u00a0tea"], ["green\u202ftea"]])
    assert db.sql("SELECT item, count FROM sqlfim.items").fetchall() == [("green tea", 3)]
    # Format 1 stored such a space as it came. Either spelling must still find that item.
    db.sql("UPDATE sqlfim_store.items SET label = 'green\u00a0tea'")
    assert db.load([["green tea"], ["green\u00a0tea"]], append=True).items == 1
    assert len(db.baskets(contains="green tea")) == 5


@pytest.mark.parametrize("most_chunks", [1, 8])
def test_an_append_finds_old_labels_however_it_looks_them_up(db, monkeypatch, most_chunks):
    monkeypatch.setattr(writing, "SMALL_APPEND_CHUNKS", most_chunks)
    db.load([["Tea", "STRASSE", "Éclair", *map(str, range(100))]], fold_case=True)
    loaded = db.load([["tea", "straße", "éCLAIR", 99.0, "new"]], append=True)
    assert (loaded.items, stored(db)[1][1]) == (104, ["99", "STRASSE", "Tea", "new", "Éclair"])
    assert db.sql("SELECT count(*) FROM sqlfim.items WHERE count = 2").fetchall() == [(4,)]


def test_an_id_is_known_as_a_number_or_as_text(db):
    def orders(*ids):
        return [{"order": key, "item": "a"} for key in ids]

    db.load(orders("7", "8"), "shop")
    db.load(orders("007", "9", "8.0"), append=True)
    for again in (orders("9"), orders("x", "8")):
        with pytest.raises(ConflictError, match="already has the basket"):
            db.load(again, append=True)


def test_python_is_warned_of_what_the_summary_points_out(db):
    with pytest.warns(sqlfim.DataWarning) as caught:
        db.load([["Tea", "NULL"], ["tea", "NULL"]])
    assert [str(each.message)[:29] for each in caught] == [
        "Baskets with the item 'NULL',",
        "Labels that differ from anoth",
    ]
    assert caught[0].filename == __file__


def test_baskets_of_one_item_each_are_pointed_out(db):
    rows = pa.table({"line": range(20), "item": ["a", "b"] * 10})
    assert "more than one item" in db.load(rows, basket="line", item="item").notes[0]
