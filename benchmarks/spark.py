"""sqlfim against Spark MLlib's FPGrowth, on one cluster and one Parquet table.

    python benchmarks/spark.py FOLDER [--baskets N] [--min-support S]

The table is made in FOLDER if it is not there. The cluster is two executors of one core each, on
loopback. Both miners first warm up on a small table, and their exact answers must be equal.
"""

import argparse
import os
import sys
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import pyspark
from pyspark.ml.fpm import FPGrowth

import sqlfim
from sqlfim.experiments.options import Shape
from sqlfim.experiments.quest import quest

EPSILON = 0.1
WARM_UP_BASKETS = 150_000


def table(folder, baskets):
    """Quest baskets (T10 I4, 1,000 items), each item once in a basket, as MLlib demands."""
    path = folder / f"quest_{baskets}.parquet"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        chunks = duckdb.from_arrow(pa.concat_tables(quest(baskets, Shape(), seed=1)))
        chunks.select("list_distinct(items) AS items").to_parquet(str(path))
    return str(path)


def cluster(megabytes):
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_HOME=pyspark.__path__[0],
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.executor.memory": f"{megabytes}m",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
    }
    builder = pyspark.sql.SparkSession.builder.master(f"local-cluster[2,1,{megabytes}]")
    return builder.config(map=settings).getOrCreate()


def mllib(frame, support):
    found = FPGrowth(itemsCol="items", minSupport=support).fit(frame).freqItemsets.toArrow()
    return {tuple(sorted(map(str, row["items"]))): row["freq"] for row in found.to_pylist()}


def ours(db, support, **options):
    run = db.mine("quest", min_support=support, **options)
    rows = run.itemsets().select("items, count").fetchall()
    return run, {tuple(items): count for items, count in rows}


def timed(name, call, *arguments, **options):
    started = time.perf_counter()
    result = call(*arguments, **options)
    seconds = time.perf_counter() - started
    print(f"{name:<18}{seconds:8.1f} s", flush=True)
    return seconds, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--baskets", type=int, default=2_000_000)
    parser.add_argument("--min-support", type=float, default=0.02)
    parser.add_argument("--executor-megabytes", type=int, default=7168)
    options = parser.parse_args()
    support = options.min_support
    small, large = (table(options.folder, n) for n in (WARM_UP_BASKETS, options.baskets))
    with cluster(options.executor_megabytes) as spark, sqlfim.connect() as db:
        warm_up = spark.read.parquet(small)
        db.link(warm_up, "quest", item="items")
        assert ours(db, 0.02)[1] == mllib(warm_up, 0.02)
        ours(db, 0.02, epsilon=0.5)

        frame = spark.read.parquet(large)
        link, _ = timed("link (once)", db.link, frame, "quest", item="items", replace=True)
        exact, (_, truth) = timed("sqlfim exact", ours, db, support)
        certified, (run, sampled) = timed(
            "sqlfim certified", ours, db, support, epsilon=EPSILON, seed=1
        )
        theirs, expected = timed("MLlib FPGrowth", mllib, frame, support)

    assert truth == expected, "the exact answers differ"
    assert run.method == "certified", "the table is too small to sample at this support"
    assert all(abs(sampled[items] / count - 1) <= EPSILON for items, count in truth.items())
    print(f"{len(truth):,} itemsets in {run.baskets:,} baskets; sample of {run.sample_size:,}")
    for name, seconds in (("exact", exact), ("certified", certified)):
        ratios = theirs / seconds, theirs / (seconds + link)
        print(f"{name}: {ratios[0]:.1f}x as fast as MLlib, {ratios[1]:.1f}x with the link")


if __name__ == "__main__":
    main()
