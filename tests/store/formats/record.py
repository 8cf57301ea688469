"""Writes a file with all that a format can hold, and records how its own release goes on from it.

Run this with a release installed, to store that release's format: python record.py
It uses only what every release has. A file that is stored is never written again.
"""

import gzip
import json
import random
import shutil
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import sqlfim
from sqlfim.store import opening, pool

#: Where the sources lie while the file is written. It is stored in the file with each bookmark.
FOLDER = Path("/tmp/sqlfim-sources")
WINDOWS = {"fixed": 2500, "timed": "3d", "adaptive": "adaptive", "cbsw": "cbsw"}
#: What each view showed in format 1.
VIEWS = {
    "datasets": "name, baskets, items, longest_basket, kept_columns",
    "items": "dataset, item, count",
    "baskets": "dataset, basket, items, kept['shop'], kept['size'], kept['day']",
    "runs": "run_id, dataset, method, status, verified, baskets, sample_size, min_support, seed",
    "segments": "run_id, segment, baskets, skipped",
    "itemsets": "run_id, segment, items, count, round(support_low, 9), round(support_high, 9)",
    "rules": "run_id, segment, antecedent, consequent, count, round(lift, 9)",
    "votes": "run_id, items, votes",
    "iterations": "run_id, iteration, sample_size, itemsets, majority, change, stable, needed",
    "streams": 'name, batches, baskets, late, skipped, "window"',
    "stream_itemsets": "stream, items, count, round(support, 9), window_baskets, midpoint",
    "stream_events": "stream, batch, time::VARCHAR, event, items, round(support, 9), midpoint",
}
COLUMNS = {"basket": "id", "item": "product", "time": "day"}


def basket(number):
    """Over 64 items, so that baskets have tails. Rum comes into fashion, and milk goes out."""
    chances = {"tea": 0.8, "007": 0.3, "milk": 0.7 - number / 6000, "rum": number / 8000 - 0.2}
    rng = random.Random(number)
    return [f"gift {number % 70}", *(item for item in chances if rng.random() < chances[item])]


def write_orders(path, orders):
    rows = (
        f"A{n},{item},2024-01-{1 + n // 400:02} 10:00:00,{['north', 'south', ''][n % 3]},{n % 5}\n"
        for n in orders
        for item in basket(n)
    )
    path.write_text("id,product,day,shop,size\n" + "".join(rows))


def fill(db, folder):
    def interrupt(step):
        if step.step == "sampling/log_iterations":
            logged.append(step)
            if len(logged) == 2:
                raise KeyboardInterrupt

    write_orders(orders := folder / "orders.csv", range(3000))
    with patch.multiple(pool, POOL_FROM=1000, POOL_SIZE=1500):
        db.load(orders, keep=["shop", "size"], **COLUMNS)
    db.load([["a", "b"], [], ["b"]], name="plain")
    db.mine("orders", min_count=30)
    db.mine("orders", min_support=0.3, by="shop")
    db.mine("orders", min_support=0.3, epsilon=0.5, seed=1)
    db.mine("orders", min_support=0.1, only="maximal")
    for name, window in WINDOWS.items():
        stream = db.stream(name, min_support=0.1, window=window, time="day")
        stream.feed(orders, batch_size=100, **COLUMNS)
    db.stream("pushed", min_support=0.5, window=10).push([["a"], ["a"]], batch_id="first")
    db.store.trace, logged = interrupt, []
    with suppress(KeyboardInterrupt):
        db.mine("orders", min_support=0.2, method="vista", epsilon=0.8, seed=1)


def go_on(db, folder):
    """What a user might do next: finish the run, mine again, and feed the file, which has grown."""
    db.resume()
    db.mine("orders", min_support=0.3, epsilon=0.5, seed=2)
    db.mine("orders", min_count=30, where="size >= 3 AND day < '2024-01-05' AND shop = 'north'")
    write_orders(orders := folder / "orders.csv", range(6000))
    for name in WINDOWS:
        db.stream(name).feed(orders, batch_size=100, **COLUMNS)
    db.stream("pushed").push([["a"], ["a"]], batch_id="first")
    write_orders(later := folder / "later.csv", range(6000, 6100))
    db.load(later, name="orders", append=True, **COLUMNS)


def contents(db):
    """The views' rows, as JSON has them."""
    rows = {
        view: db.sql(f"SELECT {columns} FROM sqlfim.{view} ORDER BY ALL").fetchall()
        for view, columns in VIEWS.items()
    }
    return json.loads(json.dumps(rows))


def store(name, data):
    with Path(__file__).with_name(f"{opening.FORMATS[-1]}.{name}.gz").open("xb") as file:
        file.write(gzip.compress(data, mtime=0))


if __name__ == "__main__":
    FOLDER.mkdir()
    with sqlfim.connect(FOLDER / "stored.duckdb") as db:
        fill(db, FOLDER)
    store("duckdb", (FOLDER / "stored.duckdb").read_bytes())
    with sqlfim.connect(FOLDER / "stored.duckdb") as db:
        stored = contents(db)
        go_on(db, FOLDER)
        store("json", json.dumps({"stored": stored, "later": contents(db)}).encode())
    shutil.rmtree(FOLDER)
