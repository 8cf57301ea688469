"""Times the making of about a million rules, beside mlxtend, from the same itemsets.

    python benchmarks/rules.py                                    generated baskets
    python benchmarks/rules.py chess.dat 0.75 --confidence 0.9    a file, at a support

Each side starts from itemsets that it already holds, and ends with every rule and all of its
measures in memory. sqlfim also sorts them, and computes a p-value.
"""

import argparse
import time

from mlxtend.frequent_patterns import association_rules

import sqlfim


def timed(work):
    started = time.perf_counter()
    return len(work()), time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", nargs="?")
    parser.add_argument("support", nargs="?", default="0.15%")
    parser.add_argument("--confidence", type=float, default=0.5)
    options = parser.parse_args()

    with sqlfim.connect() as db:
        if options.source:
            db.load(options.source)
        else:
            db.generate(100_000, length=12, pattern_length=5, seed=1)
        run = db.mine(min_support=options.support)
        frame = run.to_mlxtend()
        print(f"{len(frame):,} itemsets, confidence {options.confidence}")

        def ours():
            return run.rules(min_confidence=options.confidence)

        contenders = {
            "mlxtend": lambda: association_rules(frame, min_threshold=options.confidence),
            "sqlfim, to Arrow": lambda: ours().to_arrow_table(),
            "sqlfim, to Polars": lambda: ours().pl(),
            "sqlfim, to pandas": lambda: ours().df(),
        }
        results = {name: timed(work) for name, work in contenders.items()}
    for name, (rules, seconds) in results.items():
        ratio = results["mlxtend"][1] / seconds
        print(f"{name:18} {rules:>10,} rules {seconds:6.2f} s {ratio:5.1f}x")


if __name__ == "__main__":
    main()
