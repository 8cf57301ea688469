"""Exact mining and streams under this checkout and under another, in turns within one run.

python benchmarks/regression.py OTHER_PYTHON [--seed N] [--rounds N]

OTHER_PYTHON is the interpreter of an environment that has the other sqlfim installed.
"""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import peers
import pyarrow.parquet as pq
from harness import FIMI, heading, isolated, row, timed

MILLION = 1_000_000
STREAMED, BATCH = 300_000, 5000


def streamed(file, window):
    """Feed a file of lists to a new stream, and then push ten more batches one at a time."""
    import alembic.command  # noqa: F401

    import sqlfim.api.stream

    result, baskets = {}, pq.read_table(file)
    with TemporaryDirectory() as folder, sqlfim.connect(Path(folder, "stream.duckdb")) as db:
        stream = db.stream("stream", min_support=0.01, window=window)
        with timed(result, "load"):
            stream.feed(file, batch_size=BATCH)
        with timed(result, "mine"):
            for start in range(0, 10 * BATCH, BATCH):
                stream.push(baskets[start : start + BATCH])
        return result | {"answer": len(stream.itemsets())}


def cases(folder, seed):
    """Each is a title, a function, and its arguments."""
    import pyarrow as pa
    from shapes import Shape, dense, shop, sparse

    from sqlfim.experiments import options, quest

    for shape in (
        Shape(sparse, 2 * MILLION, 0.001),
        Shape(shop, 2 * MILLION, 0.0005, text=True),
        Shape(shop, MILLION, 0.005, "csv", text=True, shuffled=True),
        Shape(dense, 2 * MILLION, 0.4, text=True),
    ):
        yield str(shape), peers.sqlfim, shape.write(folder, seed), shape.support
    for name, support in (("retail", 0.0005), ("chess", 0.6)):
        yield f"{name}, {support:.2%}", peers.sqlfim, FIMI / f"{name}.dat.gz", support
    lists = folder / "lists.parquet"
    pq.write_table(pa.concat_tables(quest.quest(STREAMED, options.Shape(), seed)), lists)
    for window in (100_000, "adaptive", "cbsw"):
        yield f"stream, window {window}", streamed, lists, window


def compare(other, seed, rounds):
    heading("Work", "The other", "This", "This over the other")
    ratios = []
    with TemporaryDirectory() as folder:
        for title, *call in cases(Path(folder), seed):
            turns = [
                [isolated(*call, python=python) for python in (other, sys.executable)]
                for _ in range(1 + rounds)
            ]
            assert all(before["answer"] == after["answer"] for before, after in turns), turns
            before, after = (
                min(result["load"] + result["mine"] for result in results)
                for results in zip(*turns[1:], strict=True)  # the first turn is the warm-up
            )
            ratios.append(after / before)
            row(title, before, after, after / before)
    row("Geometric mean", "", "", geometric_mean(ratios))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=lambda python: str(Path(python).absolute()))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=4)
    compare(**vars(parser.parse_args()))
