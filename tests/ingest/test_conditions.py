"""Conditions on kept columns, and items as users type them."""

import pyarrow as pa
import pytest

from sqlfim import NotFoundError, ParameterError
from sqlfim.store.conditions import evaluated, explaining, nearest_values, passing
from sqlfim.store.items import Spellings, resolve


@pytest.fixture(scope="module")
def orders(memory):
    columns = {
        "items": [["Milk"], ["olive oil"], ["tea"]],
        "Ship Country": ["France", "Spain", None],
        "Order Date": ["2024-01-01 10:00", "2024-04-01 11:00", "2024-04-01 12:00"],
        "head": ["1", "1.0", "2.50"],
    }
    options = {"time": "Order Date", "keep": ["Ship Country", "head"], "fold_case": True}
    return memory.load(pa.table(columns), "orders", item="items", **options).dataset


@pytest.mark.parametrize(
    ("where", "positions"),
    [
        ("ship_country = 'France'", [0]),
        ("\"Ship Country\" = 'Spain' OR SHIPCOUNTRY IS NULL", [1, 2]),
        ("head > 2 -- a kept column, and not the packed one", [2]),
        ("order_date >= '2024-04-01 13:00:00+01:00'", [2]),
        ("order_date >= '2024-04-01T06:00:00-05:00'", [1, 2]),
        ("order_date >= timestamp '2024-04-01 13:00:00+01:00'", [2]),
        ("ship_country <> '$rows'", [0, 1]),
        ("ship_country = '(a OR 7)' OR 2 < head", [2]),
    ],
)
def test_conditions(memory, orders, where, positions):
    rows = memory.store.arrow(passing(orders, orders.rows, where))
    assert rows["position"].to_pylist() == positions


def test_expressions_are_typed(memory, orders):
    rows = evaluated(orders, orders.rows, ["ship country", "quarter(order_date)", "-head"])
    found = memory.store.arrow(rows).select(["by_1", "by_2", "by_3"]).to_pydict()
    assert list(found.values()) == [["France", "Spain", None], [1, 2, 2], [-1, -1, -2.5]]


def test_a_bad_condition_lists_the_columns(memory, orders):
    with (
        pytest.raises(ParameterError, match=r"'land'. Load again with --keep.*'Ship Country'"),
        explaining(orders),
    ):
        memory.store.rows(passing(orders, orders.rows, "land = 1"))
    with pytest.raises(ParameterError, match="one SQL condition"):
        passing(orders, orders.rows, "true) OR (true")


@pytest.mark.parametrize("where", ["head = 1 or 7", "head=1 or -7 or head=2", "head = 1 OR 'F'"])
def test_a_value_alone_after_or_is_refused(orders, where):
    with pytest.raises(ParameterError, match="column IN"):
        passing(orders, orders.rows, where)


def test_nearest_values(memory, orders):
    assert nearest_values(memory.store, orders, "ship_country = 'spian' AND head > 9") == (
        "The nearest value of 'Ship Country' is 'Spain'. 'head' runs from 1.0 to 2.5."
    )


def test_items_are_found_as_loosely_as_they_were_loaded(memory, orders):
    typed = ["MILK", "olive\u00a0oil", "tea", "Milk"]
    assert resolve(memory.store, orders, typed) == ("Milk", "olive oil", "tea")
    with pytest.raises(NotFoundError, match="Did you mean 'olive oil'"):
        resolve(memory.store, orders, ["oil"])


def test_a_name_serves_unless_it_is_shared():
    items = Spellings([("1", "Red Mug"), ("2", "Cup"), ("3", "Cup"), ("4", "1"), ("a", None)])
    assert [items.find(typed) for typed in ("red mug", "Cup", "1", "A")] == ["1", None, "1", None]
    with pytest.raises(ParameterError, match="give '2' or '3'"):
        items.label("cup")
