"""Start-up, and everything else that a user calls, through the API and the CLI, small and large.

python benchmarks/entrances.py [BASKETS ...]
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from harness import FIMI, heading, row
from shapes import Shape, shop

import sqlfim

SQLFIM = Path(sys.executable).with_name("sqlfim")
GROCERIES = FIMI.parent / "files" / "groceries.csv"
SUPPORT = {"min_support": 0.005}
#: Each is a command, its arguments and its options.
CALLS = {
    "load, long Parquet": ("load", ["long.parquet"], {"name": "a", "keep": "store"}),
    "load, long CSV": ("load", ["long.csv"], {"name": "b"}),
    "load, lists": ("load", ["lists.parquet"], {"name": "c"}),
    "load, lines": ("load", ["lines.txt"], {"name": "d"}),
    "append": ("load", ["lists.parquet"], {"name": "d", "append": True}),
    "top 1,000": ("mine", [], {"dataset": "a", "top_k": 1000}),
    "maximal": ("mine", [], {"dataset": "a", "only": "maximal"} | SUPPORT),
    "one product": ("mine", [], {"dataset": "a", "include": "9542", "min_count": 20}),
    "1,000 segments": ("mine", [], {"dataset": "a", "by": "store", "min_support": 0.25}),
    "VISTA": ("mine", [], {"dataset": "a", "method": "vista", "epsilon": 0.2, "min_support": 0.02}),
    "certified": ("mine", [], {"dataset": "a", "epsilon": 0.2} | SUPPORT),
    "verified": ("mine", [], {"dataset": "a", "epsilon": 0.2, "verify": True} | SUPPORT),
    "exact": ("mine", [], {"dataset": "a"} | SUPPORT),
    "closed": ("itemsets", [], {"closed": True}),
    "rules": ("rules", [], {"min_confidence": 0.1}),
    "recommend": ("recommend", ["7919"], {}),
    "report": ("report", [], {"output": "report.html"}),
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


def write_sources(folder, baskets):
    rows = pq.read_table(Shape(shop, baskets, 0).write(folder, seed=1))
    ids = rows["basket"].to_numpy()
    pq.write_table(rows.append_column("store", [ids % 1000]), folder / "long.parquet")
    pyarrow.csv.write_csv(rows, folder / "long.csv")
    offsets = np.searchsorted(ids, np.arange(baskets + 1)).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, rows["item"].combine_chunks())
    pq.write_table(pa.table({"items": lists}), folder / "lists.parquet")
    lines = pa.compute.binary_join(lists.cast(pa.list_(pa.string())), " ")
    (folder / "lines.txt").write_text("\n".join(lines.to_pylist()))


def through_api(db, folder, command, arguments, options):
    started = time.perf_counter()
    if command == "load":
        db.load(folder / arguments[0], **options)
    elif command == "mine":
        db.mine(**options)
    elif command == "report":
        db.run().report(folder / options["output"])
    else:
        getattr(db.run(), command)(*arguments, **options).to_arrow_table()
    return time.perf_counter() - started


def through_cli(folder, command, arguments, options):
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]
    return seconds(SQLFIM, command, "cli.duckdb", *arguments, *flags, cwd=folder)


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [200_000, 2_000_000]
    with TemporaryDirectory() as scratch:
        start_up(Path(scratch))
    columns = []
    for size in sizes:
        with TemporaryDirectory() as scratch, sqlfim.connect(Path(scratch, "api.duckdb")) as db:
            write_sources(Path(scratch), size)
            columns.append([through_api(db, Path(scratch), *call) for call in CALLS.values()])
            columns.append([through_cli(Path(scratch), *call) for call in CALLS.values()])
    heading("Seconds", *(f"{way}, {size:,}" for size in sizes for way in ("API", "CLI")))
    for name, *cells in zip(CALLS, *columns, strict=True):
        row(name, *cells)
