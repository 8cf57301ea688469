"""Exact mining from a file to its answer, beside rusket and pyfim, each in its own process.

python benchmarks/exact.py [--seed N] [generated] [large] [fimi]
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from subprocess import TimeoutExpired
from tempfile import TemporaryDirectory

import peers
from harness import FIMI, FIMI_HELP, heading, isolated, row
from shapes import Shape, dense, long, shop, sparse

MILLION = 1_000_000
SHAPES = {
    "generated": [
        Shape(sparse, 10_000, 0.005),
        Shape(sparse, 2 * MILLION, 0.001),
        Shape(sparse, 2 * MILLION, 0.01, "csv"),
        Shape(long, 2 * MILLION, 0.015),
        Shape(shop, 2 * MILLION, 0.005),
        Shape(shop, 2 * MILLION, 0.0005, text=True),
        Shape(shop, 2 * MILLION, 0.005, "csv", text=True, shuffled=True),
        Shape(dense, 2 * MILLION, 0.6),
        Shape(dense, 2 * MILLION, 0.4, text=True),
    ],
    "large": [Shape(shop, 20 * MILLION, 0.005)],
}
FIMI_ROWS = {
    "retail": (0.005, 0.0045, 0.0005),
    "mushroom": (0.4, 0.2, 0.1),
    "connect": (0.9, 0.8),
    "chess": (0.8, 0.6),
    "T10I4D100K": (0.01, 0.001),
}
RIVALS = (peers.rusket, peers.pyfim)
MLXTEND_SECONDS = 15


def total(result):
    return result["load"] + result["mine"]


def cell(result):
    return f"{result['load']:.2f} + {result['mine']:.2f} s, {result['peak_mb']:,.0f} MB"


def generated(shapes, seed):
    heading(
        "Baskets", "Itemsets", "sqlfim", "rusket", "pyfim", "File to answer", "Mining", "Memory"
    )
    ratios = []
    for shape in shapes:
        with TemporaryDirectory() as folder:
            pilot = replace(shape, baskets=min(shape.baskets, 40_000)).write(Path(folder), seed)
            chosen = [peers.fastest(peer, pilot, shape.support, isolated) for peer in RIVALS]
            file = shape.write(Path(folder), seed)
            ours = isolated(peers.sqlfim, file, shape.support)
            theirs = [
                isolated(peer, file, shape.support, algorithm)
                for peer, algorithm in zip(RIVALS, chosen, strict=True)
            ]
        assert all(result["answer"] == ours["answer"] for result in theirs), (ours, theirs)
        measures = (total, lambda result: result["mine"], lambda result: result["peak_mb"])
        better = [min(map(measure, theirs)) / measure(ours) for measure in measures]
        row(shape, ours["answer"][0], *map(cell, [ours, *theirs]), *better)
        if shape.baskets >= 2 * MILLION:
            ratios.append(better)
    means = map(geometric_mean, zip(*ratios, strict=True))
    row("Geometric mean, from 2 million up", *[""] * 4, *means)


def fimi(folder):
    heading("Set", "Support", "sqlfim", "Best peer", "Allowed", "mlxtend", "mlxtend / sqlfim")
    for name, supports in FIMI_ROWS.items():
        file = folder / f"{name}.dat.gz"
        chosen = [peers.fastest(peer, file, supports[0], isolated) for peer in RIVALS]
        for support in supports:
            ours = isolated(peers.sqlfim, file, support)
            theirs = [
                isolated(peer, file, support, algorithm)
                for peer, algorithm in zip(RIVALS, chosen, strict=True)
            ]
            best = min(map(total, theirs))
            try:
                theirs.append(isolated(peers.mlxtend, file, support, timeout=MLXTEND_SECONDS + 2))
                slow = total(theirs[-1]), total(theirs[-1]) / total(ours)
            except TimeoutExpired:
                slow = f"over {MLXTEND_SECONDS}", f"over {MLXTEND_SECONDS / total(ours):.0f}"
            assert all(result["answer"] == ours["answer"] for result in theirs), (ours, theirs)
            row(name, str(support), total(ours), best, 2 * best + 0.25, *slow)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*SHAPES, "fimi"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fimi", type=Path, default=FIMI, help=FIMI_HELP)
    options = parser.parse_args()
    if shapes := [shape for part in options.parts for shape in SHAPES.get(part, [])]:
        generated(shapes, options.seed)
    if "fimi" in options.parts:
        fimi(options.fimi)
