"""What it costs to keep a dataset: nightly upkeep, kept columns and values, and many labels.

python benchmarks/keeping.py [nights] [columns] [labels] [--other PYTHON] [--scale X] [--rounds N]

PYTHON is the interpreter of an environment with another sqlfim, which takes turns with this one.
"""

import argparse
import shutil
import sys
import warnings
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from harness import heading, isolated, row, timed

warnings.filterwarnings("ignore", "Repeated items")

NIGHTS, WINDOW_DAYS = 60, 30
ORDERS = {"basket": "order_id", "item": "product"}
LOADS = {
    "two columns": ORDERS,
    "with --time and --keep": ORDERS | {"time": "date", "keep": "store"},
    "with --value": ORDERS | {"value": "quantity * price"},
}


def megabytes(file):
    return sum(part.stat().st_size for part in file.parent.glob(f"{file.name}*")) / 1e6


def day_of_orders(day, baskets):
    rng = np.random.default_rng(day)
    order = np.repeat(np.arange(baskets), rng.integers(1, 12, baskets))
    seconds = (order * (86_400 / baskets)).astype("timedelta64[s]")
    columns = {
        "order_id": day * baskets + order,
        "product": rng.zipf(1.3, len(order)) % 5000,
        "date": np.datetime64(datetime(2024, 1, 1) + timedelta(day)) + seconds,
        "price": rng.integers(50, 2000, len(order)) / 100,
    }
    return pa.table(columns)


def nights(folder, scale, **_):
    """A rolling month. The file is opened anew each night, as a scheduled job would open it."""
    import sqlfim

    heading("Baskets a night", "Nights", "Least MB", "Most MB", "Median seconds")
    for baskets in (int(2000 * scale), int(20_000 * scale)):
        file, sizes, times = folder / f"{baskets}.duckdb", [], {}
        month = pa.concat_tables(day_of_orders(day, baskets) for day in range(WINDOW_DAYS))
        with sqlfim.connect(file) as db:
            db.load(month, "orders", **ORDERS, time="date", value="price")
        for night in range(NIGHTS):
            orders = day_of_orders(WINDOW_DAYS + night, baskets)
            with timed(times, night), sqlfim.connect(file) as db:
                db.load(orders, "orders", append=True, **ORDERS)
                db.forget(older_than=f"{WINDOW_DAYS}d")
            sizes.append(megabytes(file))
        for first in range(0, NIGHTS, 15):
            some = range(first, first + 15)
            among = [sizes[night] for night in some]
            seconds = median(times[night] for night in some)
            row(baskets, f"{some[0] + 1} to {some[-1] + 1}", min(among), max(among), seconds)


def loaded(source, options, start=None):
    """Load into a new file, or into a copy of the file `start`."""
    import alembic.command  # noqa: F401

    import sqlfim.ingest.loading

    result = {}
    with TemporaryDirectory() as folder:
        file = Path(folder, "shop.duckdb")
        if start:
            shutil.copy(start, file)
        with timed(result, "seconds"), sqlfim.connect(file) as db:
            db.load(source, "orders", **options)
        return result | {"mb": megabytes(file)}


def in_turns(calls, rounds):
    """The quickest result of each (python, *arguments of `loaded`), after a warm-up."""
    turns = [
        [isolated(loaded, *arguments, python=python) for python, *arguments in calls]
        for _ in range(1 + rounds)
    ]
    by_call = zip(*turns[1:], strict=True)
    return [min(results, key=lambda result: result["seconds"]) for results in by_call]


def columns(folder, scale, rounds, other):
    """One export of orders, loaded with and without its further columns."""
    from shapes import Shape, shop

    source = Shape(shop, int(500_000 * scale), 0, "orders").write(folder, 1)
    calls = {title: (sys.executable, source, options) for title, options in LOADS.items()}
    if other:
        for title in list(LOADS)[:2]:
            calls[f"{title}, by the other"] = (other, source, LOADS[title])
    results = in_turns(calls.values(), rounds)
    heading("Load", "Seconds", "Over two columns", "File MB", "Peak MB")
    for title, result in zip(calls, results, strict=True):
        ratio = result["seconds"] / results[0]["seconds"]
        row(title, result["seconds"], ratio, result["mb"], result["peak_mb"])


def asked_of(file):
    """The seconds to refuse a misspelt item with a suggestion, and to find the top 20."""
    import sqlfim

    result = {}
    with sqlfim.connect(file) as db:
        with timed(result, "suggestion"), suppress(sqlfim.NotFoundError):
            db.mine(include="1234x", min_count=2)
            raise AssertionError("the item was not refused")
        with timed(result, "top"):
            db.mine(top_k=20)
    return result


def labels(folder, scale, rounds, **_):
    """Small jobs on few labels and on many. A basket has ten of its own, and two common ones."""
    import sqlfim

    sizes, calls, rng = (5000, int(5_000_000 * scale)), [], np.random.default_rng(1)
    for size in sizes:
        own = np.arange(size).reshape(-1, 10)
        items = np.column_stack([own, (50 ** rng.random((len(own), 2))).astype(int)])
        ids = np.arange(len(items)).repeat(items.shape[1])
        rows = pa.table({"order_id": ids, "product": pa.array(items.ravel()).cast(pa.string())})
        with sqlfim.connect(folder / f"labels {size}.duckdb") as db:
            db.load(rows, "orders", **ORDERS)
        basket = [{"order_id": -1, "product": product} for product in ("7", "new")]
        calls.append((sys.executable, basket, ORDERS | {"append": True}, db.store.path))
    heading("Labels", "Append one basket (s)", "Suggest a spelling (s)", "Top 20 (s)")
    for size, (*_, file), appended in zip(sizes, calls, in_turns(calls, rounds), strict=True):
        _warm_up, *asked = [isolated(asked_of, file) for _ in range(1 + rounds)]
        best = (min(result[job] for result in asked) for job in ("suggestion", "top"))
        row(size, appended["seconds"], *best)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (nights, columns, labels)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--other", type=lambda python: str(Path(python).absolute()))
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    given = vars(parser.parse_args())
    for name in given.pop("parts"):
        with TemporaryDirectory() as scratch:
            parts[name](Path(scratch), **given)
