"""Numeric columns of a categorical table, cut into ranges."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from oracle import shared

import sqlfim
from sqlfim import ConflictError, InputError, NotFoundError, ParameterError

RNG = np.random.default_rng(1)
SHAPES = {
    "ages": RNG.integers(18, 90, 2000),
    "skewed": RNG.lognormal(8, 2, 2000),
    "tiny": RNG.normal(0, 1e-6, 2000),
    "close together": RNG.uniform(1000.1, 1000.2, 2000),
}


def ranges(baskets):
    return Counter(item for basket in baskets for item in basket if item.startswith("x="))


@pytest.mark.parametrize("shape", SHAPES)
def test_five_ranges_of_about_equal_counts_hold_their_values(load, small_batches, shape):
    values = np.sort(SHAPES[shape])  # so that the first batch is nothing like the whole
    baskets = load(pa.table({"x": values}), layout="categorical")
    assert [200 < count < 600 for count in ranges(baskets).values()] == [True] * 5
    for value, (item,) in zip(values, baskets, strict=True):
        low, high = re.fullmatch(r"x=[\[(](.*), (.*)\)", item).groups()
        assert float(low) <= value < float(high)
        assert len(low.strip("-0.").replace("1000.", "")) <= 3
    assert "--no-bin" in load.last.notes[0]


def test_a_value_that_most_rows_share_has_its_own_range(load):
    found = ranges(load(pa.table({"x": [0] * 900 + [*range(1, 101)]}), bin="x"))
    assert (found["x=[0, 1)"], len(found)) == (900, 5)


def test_what_is_cut_by_default(load):
    numbers = list(range(40))
    columns = {
        "rooms": numbers,
        "number_of_beds": numbers,
        "Zip Code": numbers,
        "storeId": numbers,
        "few": [n % 32 for n in numbers],
        "padded": [f"{n:03}" for n in numbers],
        "worded": [*map(str, numbers[1:]), "many"],
    }
    options = {"layout": "categorical", "item": list(columns)}
    load(pa.table(columns), **options)
    assert list(load.last.dataset.recipe["edges"]) == ["rooms", "number_of_beds"]
    load(pa.table(columns), no_bin=True, bin="few", **options)
    assert list(load.last.dataset.recipe["edges"]) == ["few"]


def test_given_edges_blanks_and_appends(db):
    def people(*ages):
        return pa.table({"Age": ages, "sex": ["f"] * len(ages)})

    loaded = db.load(people("24.5", "25", "?", " ", None), bin={"age": [40, 25]})
    assert loaded.notes == ["Blank cells in 'Age', which give no item: 2"]
    db.load(people(39, 1000), append=True)
    assert [items[:-1] for (items,) in db.baskets().select("items").fetchall()] == [
        *(["Age=(-inf, 25)"], ["Age=[25, 40)"], ["Age=?"], [], []),
        *(["Age=[25, 40)"], ["Age=[40, inf)"]),
    ]
    with pytest.raises(ConflictError, match=r"which has \(-inf, 25\)"):
        db.load(people(1), append=True, bin="age=30")
    with pytest.raises(InputError, match="'old', which is no number"):
        db.load(people("old"), append=True, layout="categorical")
    with pytest.raises(ParameterError, match="numbers as edges"):
        db.load(people(1), "other", bin="age=young")


def test_an_append_cuts_nothing_that_the_dataset_has_whole(db):
    db.load(pa.table({"x": [1]}), layout="categorical")
    assert db.load(pa.table({"x": range(50)}), layout="categorical", append=True).items == 50


def test_an_infinite_ratio_does_not_keep_its_column_from_being_cut(db):
    db.load(pa.table({"ratio": [*range(100), np.inf]}), layout="categorical")
    items = db.sql("SELECT item FROM sqlfim.items").fetchall()
    assert len(items) == 6
    assert ("ratio=inf",) in items
    with pytest.raises(NotFoundError, match=r"cut into ranges: .*'ratio=\[20, 40\)'"):
        db.baskets(contains="ratio=39")


def test_the_known_adults():
    with sqlfim.load(shared("files/adult.csv.gz"), bin="capital-gain=7000") as db:
        rich = "capital-gain=[7000, inf)"
        found = [len(db.baskets(contains=[rich, f"income={size}"])) for size in ("large", "small")]
        assert found == [1379, 20]
