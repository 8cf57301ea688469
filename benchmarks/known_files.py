"""What it costs to know files by their content: in a first load, and in a nightly glob.

python benchmarks/known_files.py [--baskets N] [--files N] [--rounds N]
"""

import argparse
import shutil
import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from harness import heading, row
from pyarrow import csv

import sqlfim
from sqlfim.ingest import loading
from sqlfim.ingest.known.snapshots import SETTLED_NS

COLUMNS = {"name": "orders", "basket": "order", "item": "product"}
ROWS_A_BASKET, BASKETS_A_DAY = 10, 2000


def write_orders(file, first, baskets, rng):
    orders = np.repeat(first + np.arange(baskets), ROWS_A_BASKET)
    products = pa.array([f"product number {code}" for code in range(5000)])
    chosen = products.take(rng.zipf(1.3, len(orders)) % len(products))
    prices = rng.integers(1, 9999, len(orders)) / 100
    csv.write_csv(pa.table({"order": orders, "product": chosen, "price": prices}), file)


def load(database, source, **options):
    """Seconds on the clock, and of the processor."""
    with sqlfim.connect(database) as db:
        wall, processor = time.perf_counter(), time.process_time()
        db.load(source, **COLUMNS, **options)
        return time.perf_counter() - wall, time.process_time() - processor


def medians(turns):
    """Of each contender in each round, but for the first round, which warms up."""
    return [[*map(median, zip(*rounds, strict=True))] for rounds in zip(*turns[1:], strict=True)]


def first_load(folder, asked, rng):
    write_orders(file := folder / "orders.csv", 0, asked.baskets, rng)

    def turn(knowing):
        (folder / "first.duckdb").unlink(missing_ok=True)
        # A source that seems to name no files is read with no digest and no ledger.
        with nullcontext() if knowing else patch.object(loading, "snapshots_of", lambda _: None):
            return load(folder / "first.duckdb", file)

    without, knowing = medians([[turn(False), turn(True)] for _ in range(1 + asked.rounds)])
    heading(f"First load of {file.stat().st_size >> 20} MB", "Unknown", "Known", "Ratio")
    for title, before, after in zip(("Seconds", "Processor"), without, knowing, strict=True):
        row(title, before, after, after / before)


def nightly(folder, asked, rng):
    (days := folder / "days").mkdir()
    for day in range(asked.files):
        write_orders(days / f"{day:04}.csv", day * BASKETS_A_DAY, BASKETS_A_DAY, rng)
    time.sleep(SETTLED_NS / 10**9)
    load(folder / "year.duckdb", days)
    write_orders(new := days / "new.csv", asked.files * BASKETS_A_DAY, BASKETS_A_DAY, rng)
    moved = shutil.copytree(days, folder / "moved")

    def turn(source):
        copy = shutil.copy(folder / "year.duckdb", folder / "night.duckdb")
        return load(copy, source, append=True)

    sources = {
        "The new file alone": new,
        "The glob": days,
        "The glob, with every file moved": moved,
    }
    turns = [[*map(turn, sources.values())] for _ in range(1 + asked.rounds)]
    heading(f"One more day after {asked.files}", "Seconds", "Processor")
    for title, seconds in zip(sources, medians(turns), strict=True):
        row(title, *seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baskets", type=int, default=1_000_000)
    parser.add_argument("--files", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=5)
    asked = parser.parse_args()
    warnings.simplefilter("ignore", sqlfim.DataWarning)
    with TemporaryDirectory() as room:
        for measure in (first_load, nightly):
            measure(Path(room), asked, np.random.default_rng(1))
