"""Files that released versions wrote must open whole, for good. Never rewrite one of them.

To store a new format's file, run this module: python tests/store/test_formats.py
"""

import gzip
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pytest

import sqlfim
from sqlfim.store.opening import FORMATS

sys.path.insert(0, str(Path(__file__).parents[1]))
from oracle import brute_force, counts

STORED = Path(__file__).parent / "formats"
#: More than 64 items, so that baskets have tails.
ORDERS = [
    ["tea", f"gift {n % 70}", *["milk"] * (n % 2), *["007"] * (n % 3 == 0)] for n in range(3000)
]
SHOPS = ["north", "south", None] * 1000
VISTA = {"min_support": 0.2, "method": "vista", "epsilon": 0.8, "seed": 1}
WINDOWS = {"fixed": 2500, "adaptive": "adaptive", "cbsw": "cbsw"}


def write(path):
    def interrupt(step):
        if step.step == "mining/match_members":
            raise KeyboardInterrupt

    with sqlfim.connect(path) as db:
        table = pa.table({"id": [f"A{n}" for n in range(3000)], "items": ORDERS, "shop": SHOPS})
        db.load(table, name="orders", layout="list", basket="id", item="items", keep="shop")
        db.mine(min_count=10)
        db.mine(min_support=0.3, by="shop")
        db.mine(min_support=0.3, epsilon=0.5, seed=1)
        for name, window in WINDOWS.items():
            db.stream(name, min_support=0.1, window=window).feed(ORDERS, batch_size=300)
        db.store.trace = interrupt
        with pytest.raises(KeyboardInterrupt):
            db.mine(**VISTA)


@pytest.fixture(params=FORMATS[:1])
def old(request, path):
    path.write_bytes(gzip.decompress((STORED / f"{request.param}.duckdb.gz").read_bytes()))
    with sqlfim.connect(path) as db:
        yield db


def test_datasets_are_whole(old):
    rows = old.sql("SELECT basket, items, kept['shop'] FROM sqlfim.baskets").fetchall()
    assert {basket: rest for basket, *rest in rows} == {
        f"A{n}": [sorted(ORDERS[n]), SHOPS[n]] for n in range(3000)
    }
    assert counts(old.mine(min_count=5).itemsets()) == brute_force(ORDERS, 5)


def test_runs_are_whole(old):
    assert counts(old.run(1).itemsets()) == brute_force(ORDERS, 10)
    assert counts(old.run(2).itemsets().filter("segment IS NULL")) == brute_force(ORDERS[2::3], 300)
    assert (old.run(3).method, len(old.run(3).itemsets())) == ("certified", 5)
    assert old.sql("FROM sqlfim.rules WHERE run_id = 1 AND antecedent = ['milk']").fetchall()
    votes = old.run(4).votes().fetchall()
    resumed = old.resume()
    assert (resumed.id, resumed.method, resumed.votes().fetchall()) == (4, "vista", votes)
    assert ("milk", "tea") in counts(resumed.itemsets())


def test_streams_are_whole_and_go_on(old):
    assert counts(old.stream("fixed").itemsets()) == brute_force(ORDERS[-2500:], 250)
    more = [["tea", "rum"]] * 300
    for name in WINDOWS:
        stream = old.stream(name)
        assert counts(stream.itemsets()).keys() == brute_force(ORDERS, 300).keys()
        assert Counter(stream.events().select("event").fetchall())[("entered",)] == 7
        stream.push(more)
    assert counts(old.stream("fixed").itemsets()) == brute_force((ORDERS + more)[-2500:], 250)
    assert old.sql("SELECT DISTINCT batches, baskets FROM sqlfim.streams").fetchall() == [
        (11, 3300)
    ]


if __name__ == "__main__":
    with TemporaryDirectory() as folder, (STORED / f"{FORMATS[-1]}.duckdb.gz").open("xb") as file:
        write(Path(folder, "stored.duckdb"))
        file.write(gzip.compress(Path(folder, "stored.duckdb").read_bytes()))
