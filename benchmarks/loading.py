"""File to answer on one thread and on two, and the share of the longest serial stage of a load.

python benchmarks/loading.py [--baskets N] [--seed N] [--rounds N]
"""

import argparse
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import peers
from exact import cell, total
from harness import heading, isolated, row, timed
from shapes import Shape, shop, short, sparse

KEPT = {"time": "date", "keep": ["store"]}


def cases(baskets):
    """Each file, and the options of each way in which it is loaded."""
    return [
        (Shape(shop, baskets, 0.005, "orders"), [{}, KEPT]),
        (Shape(shop, baskets, 0.005, "csv", text=True, shuffled=True), [{}]),
        (Shape(sparse, baskets, 0.001), [{}]),
        (Shape(short, baskets, 0.0002, shuffled=True), [{}]),
    ]


def clock_stages():
    """From now on, the processor seconds of each stage that has just one thread to run on."""
    from sqlfim.store import flow

    seconds = Counter()

    class Clocked(ThreadPoolExecutor):
        def __init__(self, workers):
            super().__init__(workers)
            self.is_serial = workers == 1

        def submit(self, function, *arguments):
            def clocked():
                started = time.thread_time()
                result = function(*arguments)
                seconds[self] += (time.thread_time() - started) * self.is_serial
                return result

            return super().submit(clocked)

    flow.ThreadPoolExecutor = Clocked
    return seconds


def load_and_mine(file, support, options, threads):
    from sqlfim import connect
    from sqlfim.ingest import loading  # noqa: F401

    result, stages = {}, clock_stages()
    with TemporaryDirectory() as folder:
        started = time.process_time()
        with timed(result, "load"):
            db = connect(Path(folder, "benchmark.duckdb"), threads=threads)
            db.load(file, **peers.columns(file), **options)
        with timed(result, "mine"):
            db.mine(min_support=support)
        result["serial"] = max(stages.values(), default=0) / (time.process_time() - started)
        db.close()
    return result


def main(asked):
    heading("Baskets", "Kept", "One thread", "Two", "Load / plain load", "Longest serial stage")
    for shape, ways in cases(asked.baskets):
        with TemporaryDirectory() as name:
            file = shape.write(Path(name), asked.seed)
            runs = [(options, threads) for options in ways for threads in (1, 2)]
            _warm_up, *rounds = [
                [isolated(load_and_mine, file, shape.support, *run) for run in runs]
                for _ in range(1 + asked.rounds)
            ]
        best = [min(results, key=total) for results in zip(*rounds, strict=True)]
        on_one, on_two = best[::2], best[1::2]
        for options, one, two in zip(ways, on_one, on_two, strict=True):
            kept = "a time and a column" if options else ""
            ratio = two["load"] / on_two[0]["load"]
            row(shape, kept, cell(one), cell(two), ratio, f"{two['serial']:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baskets", type=int, default=2_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2)
    main(parser.parse_args())
