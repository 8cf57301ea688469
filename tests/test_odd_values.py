"""Whatever a public call is given, it works or raises a `SqlfimError`."""

from contextlib import chdir, suppress
from inspect import getmembers, isfunction, signature

import numpy as np
import pyarrow as pa
import pytest

import sqlfim

ORDERS = pa.table(
    {"id": [1, 1, 2, 2, 3], "sku": [1, 2, 1, 2, 1], "day": ["2024-01-01"] * 4 + ["2024-03-01"]}
)
COLUMNS = {"basket": "id", "item": "sku"}
ODD = [np.int64(2), np.float32(0.5), 1e-9, object()]
#: What each call needs besides, to get as far as its other arguments.
USUAL = {
    "annotate": {"source": ORDERS, "dataset": "shop", "item": "sku", "item_name": "sku"},
    "bounds": {"dataset": "shop", "min_support": 0.5},
    "compare": {"a": "day < '2024-02-01'", "dataset": "shop"},
    "export": {"output": "rows.csv"},
    "feed": {"source": ORDERS, **COLUMNS},
    "forget": {"dataset": "shop"},
    "generate": {"baskets": 2, "name": "made", "replace": True, "patterns": 2},
    "link": {"source": "no URL", "item": "sku"},
    "load": {"source": ORDERS, "name": "other", "replace": True, **COLUMNS},
    "mine": {"dataset": "shop", "min_count": 2},
    "oracle": {"dataset": "shop", "min_support": 0.5, "trials": 1},
    "push": {"source": ORDERS, **COLUMNS},
    "recommend": {"items": [1]},
    "report": {"output": "page.html"},
    "sql": {"query": "SELECT 1"},
    "stream": {"name": "clicks"},
}
NO_VALUES = {"options", "reading", "tables", "on_events", "on_notice"}
CALLS = [
    (kind.__name__, name)
    for kind in (sqlfim.Database, sqlfim.Run, sqlfim.Stream)
    for name, method in getmembers(kind, isfunction)
    if name[0] != "_"
    and name not in ("drop", "reporting")
    and len(signature(method).parameters) > 1
    if kind is not sqlfim.Stream or not hasattr(sqlfim.Run, name)
]


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("odd")), sqlfim.connect() as db:
        db.load(ORDERS, "shop", time="day", **COLUMNS)
        stream = db.stream("clicks", min_support=0.5, window=10)
        stream.push(ORDERS, **COLUMNS)
        yield {"Database": db, "Run": db.mine(min_count=1), "Stream": stream}


@pytest.mark.parametrize(("kind", "name"), CALLS)
def test_no_value_crashes_a_call(objects, kind, name):
    call, crashes = getattr(objects[kind], name), []
    parameters = signature(call).parameters
    usual = USUAL.get(name, {"dataset": "shop"} if "dataset" in parameters else {})
    if name == "export":
        usual = usual | {"rows": objects["Run"].itemsets()}
    for parameter in parameters.keys() - NO_VALUES:
        for value in ODD:
            try:
                with suppress(sqlfim.SqlfimError):
                    call(**usual | {parameter: value})
            except Exception as crash:
                crashes.append(f"{parameter}={value!r}: {crash!r:.80}")
    assert crashes == [], "\n".join(crashes)


def test_numpy_integers_are_integers(objects):
    db, one, two = objects["Database"], np.int64(1), np.int32(2)
    assert db.load(ORDERS, 2024, **COLUMNS).name == "2024"
    run = db.mine(2024, min_count=two, max_size=two, include=one, seed=one)
    assert db.run(np.int64(run.id)).itemsets().select("items").fetchall() == [
        (["1"],),
        (["1", "2"],),
    ]
    db.drop(run=np.int64(run.id))
    db.drop(dataset=2024)
    with pytest.raises(sqlfim.NotFoundError):
        db.run(run.id)
