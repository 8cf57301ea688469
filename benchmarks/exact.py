"""Exact mining from a file to its answer, beside rusket and pyfim, each in its own process.

python benchmarks/exact.py [--seed N] [--rounds N] [generated] [scaling] [fimi]
"""

import argparse
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from statistics import geometric_mean
from subprocess import TimeoutExpired
from tempfile import TemporaryDirectory, mkdtemp

import peers
from harness import FIMI, FIMI_HELP, heading, isolated, row
from shapes import Shape, dense, long, shop, short, sparse, wide

MILLION = 1_000_000
SHAPES = [
    Shape(sparse, 10_000, 0.005),
    Shape(shop, 200_000, 0.001),
    Shape(shop, 2 * MILLION, 0.005, "orders"),
    Shape(sparse, 2 * MILLION, 0.002, "orders"),
    Shape(shop, 2 * MILLION, 0.005, "csv", text=True, shuffled=True),
    Shape(sparse, 2 * MILLION, 0.001),
    Shape(long, 2 * MILLION, 0.015),
    Shape(shop, 2 * MILLION, 0.0005, text=True),
    Shape(dense, 2 * MILLION, 0.4, text=True),
    Shape(wide, 2 * MILLION, 0.07),
    Shape(short, 5 * MILLION, 0.0002, shuffled=True),
]
SCALED = [Shape(shop, 0, 0.001), Shape(sparse, 0, 0.002)]
FIMI_ROWS = {
    "retail": (0.005, 0.0045, 0.0005),
    "mushroom": (0.4, 0.2, 0.1),
    "connect": (0.9, 0.8),
    "chess": (0.8, 0.6),
    "T10I4D100K": (0.01, 0.001),
}
RIVALS = (peers.rusket, peers.pyfim)
#: A peer is stopped after so long.
PEER_SECONDS, MLXTEND_SECONDS = 60, 30
#: After its warm-up, a peer is stopped at this many times the best peer's time, and its imports.
OUT_OF_THE_RACE, IMPORT_SECONDS = 1.25, 1.5


def total(result):
    return result["load"] + result["mine"]


def cell(result):
    if result is None:
        return f"over {PEER_SECONDS} s"
    return f"{result['load']:.2f} + {result['mine']:.2f} s, {result['peak_mb']:,.0f} MB"


def attempt(*call, timeout=PEER_SECONDS):
    with suppress(TimeoutExpired):
        return isolated(*call, timeout=timeout)


def race(file, support, rounds):
    """Our best round, and each rival's with the better of its two algorithms.

    Every contender has a warm-up and then the same rounds, in turn. Its best time counts, and so
    does a peer's warm-up, which is the only round in which a slow one may finish.
    """
    entries = [(peer, name) for peer in RIVALS for name in peers.ALGORITHMS[peer.__name__]]
    warm = isolated(peers.sqlfim, file, support)
    theirs = [(peer, attempt(peer, file, support, name)) for peer, name in entries]
    ours = []
    for _ in range(rounds):
        ours.append(isolated(peers.sqlfim, file, support))
        for peer, name in entries:
            leader = min(total(result) for _, result in theirs if result)
            seconds = OUT_OF_THE_RACE * leader + IMPORT_SECONDS
            theirs.append((peer, attempt(peer, file, support, name, timeout=seconds)))
    finished = [(peer, result) for peer, result in theirs if result]
    assert all(result["answer"] == warm["answer"] for _, result in finished), finished

    def best(rival):
        return min((result for peer, result in finished if peer is rival), key=total, default=None)

    return min(ours, key=total), list(map(best, RIVALS))


def generated(asked):
    heading(
        "Baskets", "Itemsets", "sqlfim", "rusket", "pyfim", "File to answer", "Mining", "Memory"
    )
    ratios = []
    for shape in SHAPES:
        with TemporaryDirectory() as name:
            file = shape.write(Path(name), asked.seed)
            ours, theirs = race(file, shape.support, asked.rounds)
        measures = (total, itemgetter("mine"), itemgetter("peak_mb"))
        better = [min(map(measure, filter(None, theirs))) / measure(ours) for measure in measures]
        row(shape, ours["answer"][0], *map(cell, [ours, *theirs]), *better)
        if shape.baskets >= 2 * MILLION:
            ratios.append(better)
    means = map(geometric_mean, zip(*ratios, strict=True))
    row("Geometric mean, from 2 million up", *[""] * 4, *means)


def scaling(asked):
    sizes = (200_000, 2 * MILLION, 20 * MILLION)
    heading("Baskets", *sizes, "First step", "Second step")
    for shape in SCALED:
        with TemporaryDirectory() as name:
            folders = [Path(mkdtemp(dir=name)) for _ in sizes]
            files = [
                replace(shape, baskets=size).write(folder, asked.seed)
                for size, folder in zip(sizes, folders, strict=True)
            ]
            rounds = [
                [isolated(peers.sqlfim, file, shape.support) for file in files]
                for _ in range(asked.rounds)
            ]
        best = [min(results, key=total) for results in zip(*rounds, strict=True)]
        steps = (total(large) / total(small) for small, large in pairwise(best))
        row(f"{shape.kind.__name__}, {shape.support:.2%}", *map(cell, best), *steps)


def fimi(asked):
    heading("Set", "Support", "sqlfim", "Best peer", "Aim", "mlxtend", "mlxtend / sqlfim")
    for name, supports in FIMI_ROWS.items():
        file = asked.fimi / f"{name}.dat.gz"
        for support in supports:
            ours, theirs = race(file, support, asked.rounds)
            best = min(map(total, theirs))
            slow = attempt(peers.mlxtend, file, support, timeout=MLXTEND_SECONDS)
            assert not slow or slow["answer"] == ours["answer"]
            cells = (total(slow), total(slow) / total(ours)) if slow else ("stopped", "")
            row(name, str(support), total(ours), best, 2 * best + 0.25, *cells)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (generated, scaling, fimi)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--fimi", type=Path, default=FIMI, help=FIMI_HELP)
    asked = parser.parse_args()
    for part in asked.parts:
        parts[part](asked)
