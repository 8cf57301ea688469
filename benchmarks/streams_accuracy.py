"""Errors, time and memory of the three kinds of window, on drifting streams with known supports.

    python benchmarks/streams_accuracy.py --seeds 101 102      every kind of drift
    python benchmarks/streams_accuracy.py --sweep              against support and window size

An error is an itemset that is reported but not truly frequent in that batch (a false positive), or
the reverse. Every verdict is taken as soon as its batch is in, CBSW's too.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np

import sqlfim
from sqlfim.experiments.drift import Drift, DriftingStream

DRIFTS = [("abrupt", 50), ("abrupt", 200), ("gradual", 50), ("gradual", 200)]
DRIFTS += [("bursty", 100), ("mixed", 100), ("none", 100)]
FIXED = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 400)


def measured(source, window):
    """(false positives, false negatives) a batch, seconds and peak megabytes, end to end."""
    baskets, events = source.baskets(), []
    with sqlfim.connect() as db:
        started = time.perf_counter()
        stream = db.stream("s", min_support=source.support, window=window)
        stream.feed(baskets, batch_size=source.batch_size, on_events=events.append, item="items")
        seconds = time.perf_counter() - started
    column = {items: at for at, items in enumerate(source.itemsets)}
    changes = np.zeros((source.batches, len(column) + 1), int)  # the last is for all the others
    for event in (row for table in events for row in table.to_pylist()):
        at = column.get(tuple(sorted(map(int, event["items"]))), -1)
        changes[event["batch"] - 1, at] += {"entered": 1, "left": -1, "changed": 0}[event["event"]]
    reported = changes.cumsum(axis=0)
    positives, negatives = errors(source, reported[:, :-1] > 0)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return positives + reported[:, -1].mean(), negatives, seconds, megabytes


def errors(source, reported):
    frequent = source.supports >= source.support
    return (reported & ~frequent).sum(axis=1).mean(), (frequent & ~reported).sum(axis=1).mean()


def best_fixed(source):
    """The fewest errors of any fixed window, and its length in batches.

    It is computed from the generator and forgiven any itemset that spans patterns, which can only
    flatter it.
    """
    counts = [
        [held[:, items].all(axis=1).sum() for items in source.itemsets]
        for held in map(source.present, range(source.batches))
    ]
    totals = np.cumsum([np.zeros(len(source.itemsets)), *counts], axis=0)
    ends = np.arange(1, source.batches + 1)
    results = []
    for length in FIXED:
        starts = np.maximum(ends - length, 0)
        least = np.ceil(((ends - starts) * source.batch_size * source.support).round(6))
        results.append(
            (sum(errors(source, totals[ends] - totals[starts] >= least[:, None])), length)
        )
    return min(results)


def compare(seeds, windows, **shape):
    print(
        "drift, period | best fixed (batches) |",
        " | ".join(f"{w}: FP + FN, ratio" for w in windows),
    )
    ratios = []
    for drift, period in DRIFTS:
        sources = [
            DriftingStream(Drift(drift), period=period, seed=seed, **shape) for seed in seeds
        ]
        fixed, lengths = zip(*map(best_fixed, sources), strict=True)
        found = np.array([[measured(s, window)[:2] for s in sources] for window in windows]).mean(1)
        ratio = found.sum(axis=1) / np.mean(fixed)
        ratios += [ratio] * (drift != "none")
        cells = (f"{fp:.2f} + {fn:.2f}, {r:.2f}" for (fp, fn), r in zip(found, ratio, strict=True))
        print(
            f"{drift}, {period} | {np.mean(fixed):.2f} {lengths} |", " | ".join(cells), flush=True
        )
    print("geometric mean under drift:", np.exp(np.log(ratios).mean(axis=0)).round(3))


def sweep(seed, **shape):
    print("support | window | FP | FN | seconds | MB")
    for support in (0.005, 0.01):
        source = replace(DriftingStream(Drift.mixed, seed=seed, **shape), support=support)
        for window in (2000, 8000, 32_000, "cbsw", "adaptive"):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                figures = fresh.submit(measured, source, window).result()
            print(support, window, *(f"{figure:.2f}" for figure in figures), sep=" | ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101])
    parser.add_argument("--windows", nargs="+", default=["adaptive", "cbsw"])
    parser.add_argument("--support", type=float, default=0.01)
    parser.add_argument("--batches", type=int, default=400)
    parser.add_argument("--batch-size", type=int, default=1000)
    parser.add_argument("--sweep", action="store_true")
    asked = parser.parse_args()
    shape = {"support": asked.support, "batches": asked.batches, "batch_size": asked.batch_size}
    if asked.sweep:
        sweep(asked.seeds[0], **shape)
    else:
        compare(asked.seeds, asked.windows, **shape)
