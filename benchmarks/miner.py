"""The miner's special jobs, each beside what it is measured against.

python benchmarks/miner.py [--rounds N] [--seed N] [values] [maximal] [refusal] [vista]

The default leaves out `vista`, whose data takes a gigabyte of disk and a minute to make.
"""

import argparse
import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import FIMI, FIMI_HELP, heading, isolated, row, timed
from shapes import Shape, dense, shop

import sqlfim

MILLION = 1_000_000
#: The plain join gets only this many of the baskets, since it takes so long.
JOINED_BASKETS = 500_000


def best_of(rounds, *calls):
    """Each call's quickest result. All have a warm-up and then the same rounds, in turn."""
    results = [[isolated(*call) for call in calls] for _ in range(1 + rounds)][1:]
    return [min(own, key=lambda result: result["seconds"]) for own in zip(*results, strict=True)]


def mined(file, options):
    import scipy.special  # noqa: F401

    result = {}
    with sqlfim.connect(file) as db:
        with timed(result, "seconds"):
            run = db.mine(**options)
        return result | {"itemsets": len(run.itemsets()), "sample": run.sample_size}


def refused(file, options):
    result = {}
    with sqlfim.connect(file) as db, timed(result, "seconds"):
        try:
            db.mine(**options)
        except sqlfim.LimitError:
            return result
    raise AssertionError("the run was not refused")


def joined(file, lines, support):
    """Values in plain SQL: an itemset joins the order lines once for each item, rarest first."""
    import duckdb

    result = {}
    with sqlfim.connect(file) as db:
        found = db.mine(min_support=support, no_value=True).itemsets().select("items, count")
        found = found.fetchall()
    count = {items[0]: count for items, count in found if len(items) == 1}
    wanted = [[int(item) for item in sorted(items, key=count.get)] for items, _ in found]
    with duckdb.connect() as db:
        db.sql(f"CREATE TABLE lines AS FROM '{lines}' WHERE basket < {JOINED_BASKETS}")
        db.register("wanted", pa.table({"id": range(len(wanted)), "items": wanted}))
        db.sql("SET disabled_optimizers = 'join_order'")  # the order as written is the good one
        with timed(result, "seconds"):
            for size in range(1, max(map(len, wanted)) + 1):
                worth = " + ".join(f"line{n}.price" for n in range(1, size + 1))
                columns = ", ".join(f"items[{n}] AS item{n}" for n in range(1, size + 1))
                others = " ".join(
                    f"JOIN lines line{n} ON line{n}.basket = line1.basket "
                    f"AND line{n}.item = item{n}"
                    for n in range(2, size + 1)
                )
                db.sql(f"""
                    SELECT id, sum({worth})
                    FROM lines line1
                    JOIN (SELECT id, {columns} FROM wanted WHERE len(items) = {size})
                      ON line1.item = item1 {others}
                    GROUP BY id""").to_arrow_table()
    return result


def pyfim_maximal(source, support):
    import fim

    with gzip.open(source, "rt") as lines:
        baskets, result = [line.split() for line in lines], {}
    with timed(result, "seconds"):
        result["itemsets"] = len(fim.fpgrowth(baskets, target="m", supp=100 * support))
    return result


def values(asked, folder):
    file, lines = folder / "values.duckdb", Shape(shop, 2 * MILLION, 0).write(folder, asked.seed)
    table = pq.read_table(lines)
    prices = np.random.default_rng(asked.seed).integers(20, 2000, len(table)) / 100
    pq.write_table(table.append_column("price", [prices]), lines)
    with sqlfim.connect(file) as db:
        db.load(lines, basket="basket", item="item", value="price")
    heading("2M shop baskets", "Itemsets", "No values (s)", "Values (s)", "Ratio")
    for support in (0.005, 0.0005):
        without, valued = best_of(
            asked.rounds,
            (mined, file, {"min_support": support, "no_value": True}),
            (mined, file, {"min_support": support}),
        )
        seconds = without["seconds"], valued["seconds"]
        row(f"{support:.2%}", valued["itemsets"], *seconds, seconds[1] / seconds[0])
    (plain,) = best_of(asked.rounds, (joined, file, lines, 0.005))
    row(f"0.50%, a plain join of {JOINED_BASKETS:,} baskets", "", "", plain["seconds"], "")


def maximal(asked, folder):
    file, source = folder / "chess.duckdb", asked.fimi / "chess.dat.gz"
    with sqlfim.connect(file) as db:
        db.load(source)
    heading("Maximal on chess", "Itemsets", "sqlfim (s)", "MB", "pyfim (s)", "Ratio")
    for support in (0.33, 0.3):
        ours, theirs = best_of(
            asked.rounds,
            (mined, file, {"min_support": support, "only": "maximal"}),
            (pyfim_maximal, source, support),
        )
        assert ours["itemsets"] == theirs["itemsets"]
        figures = ours["itemsets"], ours["seconds"], ours["peak_mb"], theirs["seconds"]
        row(f"{support:.0%}", *figures, ours["seconds"] / theirs["seconds"])


def refusal(asked, folder):
    file, rng = folder / "refusal.duckdb", np.random.default_rng(asked.seed)
    with sqlfim.connect(file) as db:
        db.load([rng.choice(450, 200, replace=False).tolist() for _ in range(8000)], name="long")
    heading("8,000 baskets of 200 of 450 items", "Refused in (s)", "MB")
    (result,) = best_of(asked.rounds, (refused, file, {"min_support": 0.01}))
    row("1%", result["seconds"], result["peak_mb"])


def vista(asked, folder):
    file = folder / "vista.duckdb"
    with sqlfim.connect(file) as db:
        db.load(asked.fimi / "retail.dat.gz", name="small")
        db.generate(25 * MILLION, "retail", scale="small")
        survey = Shape(dense, 2 * MILLION, 0).write(folder, asked.seed)
        db.load(survey, name="survey", basket="basket", item="item")
    heading("Data", "Run", "Baskets read", "Itemsets", "Seconds", "VISTA's time over it")
    for dataset, support, epsilon in (("retail", 0.0045, 0.1), ("survey", 0.35, 0.03)):
        exact = {"dataset": dataset, "min_support": support}
        sampled = exact | {"epsilon": epsilon, "seed": asked.seed}
        size = isolated(mined, file, sampled | {"method": "vista"})["sample"]
        runs = {
            "VISTA": sampled | {"method": "vista"},
            "one sample of that size": sampled | {"method": "relaxed", "sample_size": size},
            "certified": sampled,
            "exact": exact,
        }
        results = best_of(asked.rounds, *((mined, file, options) for options in runs.values()))
        for name, result in zip(runs, results, strict=True):
            figures = result["sample"] or "all", result["itemsets"], result["seconds"]
            ratio = results[0]["seconds"] / result["seconds"]
            row(f"{dataset} at {support:.2%}", name, *figures, ratio)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (values, maximal, refusal, vista)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["values", "maximal", "refusal"])
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fimi", type=Path, default=FIMI, help=FIMI_HELP)
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in asked.parts:
            parts[name](asked, Path(scratch))
