"""`--where`, `--value`, and typed values."""

import random
from collections import defaultdict
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from oracle import shared

import sqlfim
from sqlfim import ConflictError, InputError, ParameterError

SALES = "Quantity > 0 AND UnitPrice > 0 AND regexp_matches(StockCode, '^[0-9]')"


def worth(db, dataset):
    """For each basket, what each of its items is worth."""
    labels = db.store.arrow(dataset.item_rows)["label"].to_pylist()
    found = []
    for row in db.store.arrow(dataset.rows).to_pylist():
        codes = [code for code in range(64) if row["head"] >> code & 1] + row["tail"]
        found.append({labels[code]: x for code, x in zip(codes, row["worth"], strict=True)})
    return found


@pytest.mark.parametrize("grouped", [True, False])
def test_values_agree_with_plain_sums(load, memory, small_batches, grouped):
    rng = random.Random(grouped)
    rows = [
        (rng.randrange(120), rng.choice(["", *range(90)]), rng.randint(-2, 9), rng.randrange(9) / 4)
        for _ in range(900)
    ]
    rows = sorted(rows, key=lambda row: row[0]) if grouped else rows
    expected = defaultdict(lambda: defaultdict(float))
    for order, item, quantity, price in rows:
        if quantity != 3:
            basket = expected[order]
            if item != "":
                basket[str(item)] += quantity * price
    lines = (f"{order},{item},{n},{price or ''}\n" for order, item, n, price in rows)
    text = "order,item,Quantity,Unit Price\n" + "".join(lines)
    load(text, where="quantity <> 3", value="quantity * unit_price")
    assert worth(memory, load.last.dataset) == list(expected.values())
    assert load.last.tally["left_out"] == sum(n == 3 for _, _, n, _ in rows)
    assert load.last.tally["no_value"] == sum(n != 3 and not price for _, _, n, price in rows)


TYPES = """order,item,n,cost,zip,day,gift
1,10,9,10,01234,30/01/2024,true
2,20,10,9,1234,02/02/2024,FALSE
3,30,0.4,1,99,13/02/2024,
"""


@pytest.mark.parametrize(
    ("where", "items"),
    [
        ("n > cost", ["20"]),
        ("n = 0 OR n = 9", ["10"]),
        ("item LIKE '2%' AND n > 9", ["20"]),
        ("item NOT IN ('POST', '10')", ["20", "30"]),
        ("zip = '01234'", ["10"]),
        ("zip > 100", ["10", "20"]),
        ("day >= '2024-02-01' AND month(day) = 2", ["20", "30"]),
        ("gift OR gift IS NULL", ["10", "30"]),
    ],
)
def test_text_is_typed_as_the_condition_needs(load, where, items):
    assert load(TYPES, where=where) == [[item] for item in items]


@pytest.mark.parametrize(
    "options",
    [
        {"value": "price"},
        {"value": "2 * price"},
        *({"where": where} for where in ("price > cost", "price>COST and item <> 'x'")),
    ],
)
def test_text_that_is_no_number_is_refused_with_its_row(load, options):
    with pytest.raises(InputError, match=r"'ask us', which is no number, in data row 2 .*'B7'"):
        load("order,item,price,cost\nA1,a,10,9\nB7,b,ask us,?\nC1,c,3,2\n", **options)


def test_rows_that_are_left_out_need_no_number(load, memory):
    load("order;item;price\n1;a;4,99\n1;POST;free\n", where="item <> 'POST'", value="price")
    assert worth(memory, load.last.dataset) == [{"a": 4.99}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "qty > 0"}, "no column 'qty'.*The columns of .* 'cost'"),
        ({"where": "n"}, "is a condition"),
        ({"where": "n > 99"}, "no baskets.*left out by --where n > 99: 3"),
        ({"value": "sum(n)"}, "one row at a time"),
        ({"value": "n); DROP TABLE t; --"}, "one SQL expression"),
        ({"value": "day"}, "must give a number"),
        ({"value": "n", "layout": "categorical"}, "--layout long"),
    ],
)
def test_refusals(load, options, message):
    with pytest.raises((ParameterError, InputError), match=message):
        load(TYPES, **options)


def test_typed_values_are_not_misspelled(load, memory):
    def decimals(*values):
        return pa.array(map(Decimal, values), pa.decimal128(38, 9))

    price = pa.array([4.99, 0.1], pa.float32())
    table = pa.table(
        {"order": [1, 2], "item": decimals("101", "0"), "rate": decimals("0", "1.5"), "p": price}
    )
    assert load(table, keep=["rate", "p"]) == [["101"], ["0"]]
    assert load.last.dataset.kept == {"rate": "DOUBLE", "p": "DOUBLE"}
    assert memory.mine("data", min_count=1, where="p = 4.99 AND rate = 0").baskets == 1
    assert load(table, where="p = 4.99", value="p") == [["101"]]
    assert load.last.worth == 4.99
    assert load(table, basket="order", item="p") == [["4.99"], ["0.1"]]
    assert load([[np.float32(4.99)]]) == [["4.99"]]


def test_binary_ids_never_merge(load):
    ids = [n.to_bytes(2) for n in range(0, 2**16, 7)] + [b"a", b" a", b"\xff", b"\\xFF", b"\\xff"]
    assert len(load(pa.table({"order": ids, "item": [b"tea"] * len(ids)}))) == len(ids)
    assert load(pa.table({"order": [1] * len(ids), "item": ids}))[0].count("a") == 1
    assert load.last.items == len(ids)


def test_a_dataset_has_values_throughout_or_not_at_all(db):
    rows = [{"order": 1, "item": "a", "price": 2}]
    db.load(rows, "plain")
    with pytest.raises(ConflictError, match="have no values"):
        db.load(rows, "plain", append=True, value="price", ids_repeat=True)


def test_the_known_sales():
    with sqlfim.connect() as db:
        loaded = db.load(
            shared("files/online_retail.parquet"),
            basket="InvoiceNo",
            item="StockCode",
            where=SALES,
            value="Quantity * UnitPrice",
            item_name="Description",
        )
        stored = db.store.arrow(loaded.dataset.rows)["worth"].combine_chunks().values.sum().as_py()
        assert (loaded.baskets, loaded.items) == (19_773, 3_900)
        assert round(loaded.worth, 2) == round(stored, 2) == 10_271_034.61
