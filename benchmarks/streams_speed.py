"""A window's slide, commit included, against mining the window again with each peer.

python benchmarks/streams_speed.py --support 0.001       the slide and the peers
python benchmarks/streams_speed.py --support 0.02 --window 50000 --batch-size 10    small pushes
python benchmarks/streams_speed.py --feed                baskets a second, and the commits' share
python benchmarks/streams_speed.py --flat                memory and file size over 100 windows
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

import sqlfim
from sqlfim.experiments.options import Shape
from sqlfim.experiments.quest import quest
from sqlfim.packing import flat, nested


def timed(call, *arguments, **options):
    started = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - started, result


def generated(baskets, seed):
    return pa.concat_tables(quest(baskets, Shape(), seed)).select(["items"]).combine_chunks()


def peers(window, support):
    """Each peer's seconds and itemsets. Building its input is not timed."""
    import fim
    import rusket
    from scipy.sparse import csr_matrix

    lengths, items = flat(window["items"])
    matrix = csr_matrix((np.ones(len(items), bool), items.copy(), np.append(0, lengths.cumsum())))
    matrix.sum_duplicates()
    yield "rusket", timed(rusket.fpgrowth, matrix, min_support=support)
    lists, count = window["items"].to_pylist(), int(np.ceil(round(support * len(window), 6)))
    yield "pyfim fpgrowth", timed(fim.fpgrowth, lists, supp=-count)
    yield "pyfim eclat", timed(fim.eclat, lists, supp=-count)


def slides(db, asked):
    size, batch = asked.window, asked.batch_size
    baskets = generated(size + asked.slides * batch, asked.seed)
    means = {}
    for window in asked.kinds:
        stream = db.stream(
            window, min_support=asked.support, window=size if window == "exact" else window
        )
        stream.push(baskets[:size], item="items")
        starts = range(size, len(baskets), batch)
        seconds = [timed(stream.push, baskets[at : at + batch], item="items")[0] for at in starts]
        means[window] = np.mean(seconds)
        print(
            f"{window}: mean {np.mean(seconds):.3f} s, median {np.median(seconds):.3f}, "
            f"slowest {max(seconds):.2f}; {len(stream.itemsets()):,} itemsets",
            flush=True,
        )
    for name, (seconds, found) in peers(baskets[-size:], asked.support):
        ratios = ", ".join(f"{seconds / mean:.1f}x {window}" for window, mean in means.items())
        print(f"{name}: {seconds:.2f} s, {len(found):,} itemsets; {ratios}", flush=True)


def feeding(db, asked):
    """A whole source through each kind of window. Storing is the steps that write its tables."""
    baskets = generated(asked.window + asked.slides * asked.batch_size, asked.seed)
    steps, writing = [], {f"streaming/{name}" for name in ("insert", "delete", "update")}
    db.store.trace = steps.append
    for window in asked.kinds:
        length = asked.window if window == "exact" else window
        stream = db.stream(window, min_support=asked.support, window=length)
        stream.push(baskets[: asked.window], item="items")
        steps.clear()
        rest = baskets[asked.window :]
        seconds, _ = timed(stream.feed, rest, batch_size=asked.batch_size, item="items")
        storing = sum(step.seconds for step in steps if step.step in writing)
        print(
            f"{window}: {len(rest) / seconds:,.0f} baskets a second, "
            f"{storing / seconds:.0%} of the time storing",
            flush=True,
        )


def flatness(db, asked):
    """Every basket brings a label of its own too, so that the vocabulary is put to the test."""
    size = 10_000
    history = None if asked.kinds[0] == "exact" else 4 * size
    window = size if asked.kinds[0] == "exact" else asked.kinds[0]
    stream = db.stream("flat", min_support=0.01, window=window, history=history, keep_events=2000)
    print("windows | file and log, MB | peak memory, MB")
    for done in range(100):
        lengths, items = flat(generated(size, asked.seed + done // 10)["items"])
        items = np.insert(items, lengths.cumsum(), 1000 + done * size + np.arange(size))
        stream.feed(pa.table({"items": nested(lengths + 1, items)}), batch_size=5000, item="items")
        db.store.release()
        if (done + 1) % 10 == 0:
            stored = sum(file.stat().st_size for file in db.store.path.parent.glob("*.duckdb*"))
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{done + 1} | {stored / 2**20:.1f} | {memory:.0f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--support", type=float, default=0.001)
    parser.add_argument("--window", type=int, default=1_000_000)
    parser.add_argument("--batch-size", type=int, default=10_000)
    parser.add_argument("--slides", type=int, default=100)
    parser.add_argument("--kinds", nargs="+", default=["exact", "adaptive"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--flat", dest="run", action="store_const", const=flatness)
    parser.add_argument("--feed", dest="run", action="store_const", const=feeding)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as room, sqlfim.connect(Path(room, "s.duckdb")) as db:
        (asked.run or slides)(db, asked)
