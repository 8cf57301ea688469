"""A brute-force miner that shares no code with the product, and ways to get baskets for it."""

import subprocess
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared" / "data"


def brute_force(baskets, min_count, max_size=None):
    """{sorted tuple of labels: count} for every itemset in at least `min_count` baskets."""
    counts = Counter()
    for basket in baskets:
        items = sorted({str(item) for item in basket})
        for size in range(1, (max_size or len(items)) + 1):
            counts.update(combinations(items, size))
    return {items: count for items, count in counts.items() if count >= min_count}


def counts(relation):
    """The same form, from a relation of itemsets."""
    rows = relation.select("items, count").fetchall()
    found = {tuple(items): count for items, count in rows}
    assert len(found) == len(rows), "an itemset is listed twice"
    return found


def random_baskets(rng, baskets=60, items=12, longest=7):
    """Baskets over skewed items, from a `random.Random`."""
    labels = [f"i{index}" for index in range(items)]
    weights = [1 / (rank + 2) for rank in range(items)]
    return [rng.choices(labels, weights, k=rng.randint(0, longest)) for _ in range(baskets)]


def shared(name):
    """A public data file, which the project does not hold."""
    if not (SHARED / name).exists():
        pytest.skip(f"the public data file {name} is not in ../shared/data")
    return SHARED / name


def command(*arguments):
    """The argument list that runs the CLI in a process of its own."""
    return [sys.executable, "-m", "sqlfim", *map(str, arguments)]


def cli(*arguments, **options):
    """Run the CLI to its end, capturing what it prints."""
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
