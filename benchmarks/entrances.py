"""Start-up, and everything else that a user calls, through the API and the CLI, small and large.

python benchmarks/entrances.py [--seed N] [BASKETS ...]
"""

import argparse
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from harness import FIMI, heading, row
from shapes import shop
from sources import write_sources

import sqlfim

SQLFIM = Path(sys.executable).with_name("sqlfim")
GROCERIES = FIMI.parent / "files" / "groceries.csv"
SUPPORT = {"min_support": 0.001}
SAMPLED = {"min_support": 0.01, "epsilon": 0.2}
ON_A_DATASET = ("annotate", "baskets", "compare", "findings", "forget", "mine")
#: Each is a command, its arguments and its options. A dataset is the first, unless it is named.
CALLS = {
    "load, long Parquet": ("load", ["long.parquet"], {"name": "shop", "keep": "store"}),
    "load, long CSV": ("load", ["long.csv"], {}),
    "load, orders CSV": ("load", ["orders.csv"], {"time": "date", "keep": "store"}),
    "load, shuffled Parquet": ("load", ["shuffled.parquet"], {}),
    "load, lists in Parquet": ("load", ["lists.parquet"], {}),
    "load, lists in CSV cells": ("load", ["cells.csv"], {}),
    "load, JSON lines": ("load", ["records.jsonl"], {}),
    "load, lines": ("load", ["lines.txt"], {}),
    "load, one-hot CSV": ("load", ["flags.csv"], {}),
    "load, categorical CSV": ("load", ["survey.csv"], {}),
    "load, with values": ("load", ["priced.parquet"], {"value": "price"}),
    "append": ("load", ["lists.parquet"], {"name": "lines", "append": True}),
    "annotate": ("annotate", ["products.csv"], {"item": "item", "category": "aisle"}),
    "findings": ("findings", [], {}),
    "compare": ("compare", ["store < 500"], {}),
    "baskets": ("baskets", [], {"contains": "2931"}),
    "no threshold": ("mine", [], {}),
    "with values": ("mine", [], {"dataset": "priced"} | SUPPORT),
    "products and aisles": ("mine", [], {"level": ["item", "aisle"], "min_support": 0.01}),
    "top 1,000": ("mine", [], {"top_k": 1000}),
    "only closed": ("mine", [], {"only": "closed"} | SUPPORT),
    "only maximal": ("mine", [], {"only": "maximal"} | SUPPORT),
    "one product": ("mine", [], {"include": "2931", "min_count": 20}),
    "1,000 segments": ("mine", [], {"by": "store", "min_support": 0.05}),
    "VISTA": ("mine", [], {"method": "vista"} | SAMPLED),
    "certified": ("mine", [], SAMPLED),
    "certified and verified": ("mine", [], {"verify": True} | SAMPLED),
    "exact": ("mine", [], SUPPORT),
    "list the maximal": ("itemsets", [], {"maximal": True}),
    "rules": ("rules", [], {"min_confidence": 0.1}),
    "export the rules": ("rules", [], {"min_confidence": 0.1, "output": "rules.csv"}),
    "recommend": ("recommend", ["7919"], {}),
    "report": ("report", [], {"output": "report.html"}),
    "forget a tenth": ("forget", [], {"where": "store < 100"}),
} | {
    f"stream, window {window}, batches of {size:,}": (
        "stream",
        [f"{'first' if size < 10_000 else 'lists'}.parquet"],
        {"name": f"{window} {size}", "window": window, "min_support": 0.02, "batch_size": size},
    )
    for window in (100_000, "adaptive", "cbsw")
    for size in (1, 100, 10_000, 100_000)
}


def seconds(*command, **options):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, **options)
    return time.perf_counter() - started


def start_up(folder):
    heading("Command", "Seconds", "Over the imports")
    seconds(SQLFIM, "load", folder / "groceries.duckdb", GROCERIES)
    commands = {
        "`import duckdb, sqlalchemy`": [sys.executable, "-c", "import duckdb, sqlalchemy"],
        "`sqlfim --help`": [SQLFIM, "--help"],
        "`sqlfim mine`, groceries": [
            SQLFIM,
            "mine",
            folder / "groceries.duckdb",
            "--min-support=1%",
        ],
    }
    rounds = [[seconds(*command) for command in commands.values()] for _ in range(7)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    for name, taken in zip(commands, times, strict=True):
        row(name, taken, taken / times[0])


def in_memory(seed):
    """A notebook's first try, once the imports are done."""
    lengths, items = next(shop(300, np.random.default_rng(seed)))
    baskets = [set(basket % 40) for basket in np.split(items, lengths.cumsum()[:-1])]

    def first_try():
        started = time.perf_counter()
        with sqlfim.connect() as db:
            db.load(baskets)
            db.mine(min_support=0.05).rules().fetchall()
            return time.perf_counter() - started

    _warm_up, *rounds = [first_try() for _ in range(8)]
    row("300 baskets in memory, from `connect` to rules", median(rounds), "")


def through_api(db, command, arguments, options):
    started, options = time.perf_counter(), dict(options)
    if command in ("load", *ON_A_DATASET):
        rows = getattr(db, command)(*arguments, **options)
        if isinstance(rows, sqlfim.Result):
            rows.to_arrow_table()
    elif command == "stream":
        size = options.pop("batch_size")
        db.stream(**options).feed(*arguments, batch_size=size)
    elif command == "report":
        db.run().report(options["output"])
    elif output := options.pop("output", None):
        db.export(getattr(db.run(), command)(**options), output)
    else:
        getattr(db.run(), command)(*arguments, **options).to_arrow_table()
    return time.perf_counter() - started


def through_cli(command, arguments, options):
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, given in options.items()
        for value in (given if isinstance(given, list) else [given])
    ]
    return seconds(SQLFIM, command, "cli.duckdb", *arguments, *flags)


def entrances(sizes, seed):
    calls = {
        name: (
            command,
            arguments,
            {"dataset": "shop"} | options if command in ON_A_DATASET else options,
        )
        for name, (command, arguments, options) in CALLS.items()
    }
    columns = []
    for size in sizes:
        with TemporaryDirectory() as folder, chdir(folder), sqlfim.connect("api.duckdb") as db:
            write_sources(size, seed)
            columns.append([through_api(db, *call) for call in calls.values()])
            columns.append([through_cli(*call) for call in calls.values()])
    heading("Seconds", *(f"{way}, {size:,}" for size in sizes for way in ("API", "CLI")))
    for name, *cells in zip(calls, *columns, strict=True):
        row(name, *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[200_000, 2_000_000])
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        start_up(Path(scratch))
    in_memory(asked.seed)
    entrances(asked.sizes, asked.seed)
