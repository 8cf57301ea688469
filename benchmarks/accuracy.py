"""How often certified runs are ε-close, on shuffled, sorted and drifting data.

python benchmarks/accuracy.py [--seeds 200] [CASE ...]
"""

import argparse
import gzip
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from harness import FIMI, FIMI_HELP, heading, row
from thesis import exact_run

import sqlfim
from sqlfim.store import pool
from sqlfim.store.datasets import Dataset

SETTINGS = {"connect": (0.9, 0.01), "retail": (0.0045, 0.1), "mushroom": (0.2127, 0.01)}
CASES = [f"{name}:shuffled" for name in SETTINGS] + ["connect:sorted", "connect:drifting"]
#: The baskets in all, and the share loaded after each append. The last append thins the pool.
LOADS = {"shuffled": (25e6, [1]), "sorted": (25e6, [1]), "drifting": (44e6, [0.47, 0.6, 0.8, 1])}


def build(db, file, order):
    """Scale the file up as the dataset "large", and give its size after each append."""
    size, shares = LOADS[order]
    if order == "shuffled":
        return [db.generate(int(size), "large", scale="small").baskets]
    with gzip.open(file, "rt") as lines:
        baskets = pa.array(sorted(list(map(int, line.split())) for line in lines))
    copies, sizes = int(size / len(baskets)), []
    for part in np.split(np.arange(len(baskets)), [int(s * len(baskets)) for s in shares[:-1]]):
        pieces = np.array_split(part, len(part) // 100)
        batches = (pa.record_batch({"items": baskets.take(p.repeat(copies))}) for p in pieces)
        source = pa.RecordBatchReader.from_batches(pa.schema({"items": baskets.type}), batches)
        db.load(source, name="large", layout="list", item="items", append=bool(sizes))
        sizes.append(Dataset.named(db.store, "large").baskets)
    return sizes


def redraw_pool(db, sizes, salt):
    """Draw the pool again as those appends did, with new seeds: runs on a pool share its luck."""
    dataset, seed, rate = Dataset.named(db.store, "large"), pool.derived_seed, 0
    db.sql(f"DROP TABLE IF EXISTS {dataset.pool_rows.text}")
    with patch.object(pool, "derived_seed", lambda *purpose: seed(salt, *purpose)):
        for before, after in zip([0, *sizes], sizes, strict=False):
            then = pool.Pool(dataset.dataset_id, before, rate)
            rate = then.after_append(db.store, range(before, after), after)
    assert rate == dataset.pool_rate


def measure(db, case, options):
    name, order = case.split(":")
    support, epsilon = SETTINGS[name]
    file = options.fimi / f"{name}.dat.gz"
    db.load(file, name="small")
    sizes = build(db, file, order)
    exact = exact_run(db, support, epsilon)
    close, samples = 0, []
    for seed in range(options.seeds):
        if seed and seed % options.runs_per_pool == 0:
            redraw_pool(db, sizes, seed)
        run = db.mine("large", min_support=support, epsilon=epsilon, seed=seed)
        close += db.evaluate(run, against=exact).select("epsilon_close").fetchall()[0][0]
        samples.append(run.sample_size)
        db.drop(run=run.id)
    lt = db.bounds("small", min_support=support, epsilon=epsilon).fetchall()[0][1]
    sample = int(median(samples))
    row(
        name,
        str(support),
        order,
        sizes[-1],
        f"{close} of {options.seeds}",
        sample,
        max(samples),
        lt,
        f"{max(samples) / lt:.3f}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help="SET:shuffled, sorted or drifting")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--runs-per-pool", type=int, default=20)
    parser.add_argument("--fimi", type=Path, default=FIMI, help=FIMI_HELP)
    options = parser.parse_args()
    heading(
        "Set",
        "θ",
        "Order",
        "Baskets",
        "ε-close",
        "Median sample",
        "Largest",
        "LT bound",
        "Largest / LT",
    )
    for case in options.cases:
        with TemporaryDirectory() as folder, sqlfim.connect(Path(folder, "data.duckdb")) as db:
            measure(db, case, options)
