"""Times `findings` and `compare` beside an exact run at 0.05%, on generated shop baskets.

    python benchmarks/discovery_speed.py [--baskets 2000000] [--rounds 3]

Each contender works in a process of its own, on the same loaded file, and its imports are not
timed. The first round is a warm-up. A time is the median of the others, and a peak the highest.
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
from harness import heading, isolated, row, timed
from shapes import Shape, shop

import sqlfim
import sqlfim.discovery.findings

SUPPORT = 0.0005
CONTENDERS = {
    "mine --min-support 0.05%": lambda db: db.mine(min_support=SUPPORT),
    "findings": lambda db: db.findings(),
    "findings --substitutes": lambda db: db.findings(substitutes=True),
    "compare": lambda db: db.compare("half = 0"),
    "compare --min-support 0.05%": lambda db: db.compare("half = 0", min_support=SUPPORT),
}


def load(folder, baskets, seed):
    rows = pq.read_table(Shape(shop, baskets, SUPPORT).write(Path(folder), seed))
    rows = rows.append_column("half", [rows["basket"].to_numpy() % 2])
    with sqlfim.connect(Path(folder, "shop.duckdb")) as db:
        db.load(rows, basket="basket", item="item", keep="half")
    return {}


def contend(folder, name):
    results = {}
    with sqlfim.connect(Path(folder, "shop.duckdb")) as db, timed(results, "seconds"):
        CONTENDERS[name](db)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baskets", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        isolated(load, folder, options.baskets, options.seed)
        _, *rounds = [
            {name: isolated(contend, folder, name) for name in CONTENDERS}
            for _ in range(1 + options.rounds)
        ]
    seconds = {name: median(each[name]["seconds"] for each in rounds) for name in CONTENDERS}
    exact = next(iter(seconds.values()))
    heading("command", "seconds", "times the exact run", "peak MB")
    for name in CONTENDERS:
        peak = max(each[name]["peak_mb"] for each in rounds)
        row(name, seconds[name], seconds[name] / exact, peak)


if __name__ == "__main__":
    main()
