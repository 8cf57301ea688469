"""The one join that counts a few baskets."""

import random
from collections import Counter
from itertools import combinations

import pyarrow as pa
import pytest

from sqlfim.mining.few import count_few


@pytest.mark.parametrize("max_size", [None, 2])
def test_it_counts_every_member_and_the_whole_border(memory, max_size):
    rng, codes = random.Random(0), [0, 5, 63, 64, 70, 900]
    baskets = [(at % 2, sorted(rng.sample(codes, rng.randint(0, 5)))) for at in range(30)]
    family = [(0,), (5,), (63,), (64,), (900,), (0, 64), (0, 900), (64, 900), (5, 63)]
    rows = pa.table(
        {
            "root": [root for root, _ in baskets],
            "head": pa.array(
                [sum(1 << c for c in held if c < 64) for _, held in baskets], "uint64"
            ),
            "tail": pa.array(
                [[c for c in held if c >= 64] for _, held in baskets], pa.list_(pa.int32())
            ),
        }
    )
    counted = count_few(memory.store, rows, pa.array(family, pa.list_(pa.int32())), 2, 1, max_size)
    found = {(row["root"], tuple(row["codes"])): row for row in counted.to_pylist()}
    truth = Counter(
        (root, itemset)
        for root, held in baskets
        for size in range(1, 1 + (max_size or 5))
        for itemset in combinations(held, size)
    )
    for root, itemset in truth:
        if all(not less or less in family for less in combinations(itemset, len(itemset) - 1)):
            member = family.index(itemset) if itemset in family else None
            assert found[root, itemset]["member"] == member
    assert all(row["count"] == truth[key] for key, row in found.items())
