"""Values against a sum over every basket, for each way of adding them up."""

import random

import pyarrow as pa
import pytest
from oracle import brute_force

from sqlfim.mining.values import values
from sqlfim.store.steps import compose

#: Settings that take a few baskets through the steps for large data.
WAYS = {
    "as it is": {},
    "in parts": {
        "values.BASKETS_PER_BATCH": 30,
        "values.BATCHES_PER_QUERY": 3,
        "values.COMBINATIONS_IN_ARRAY": 1,
        "occurrences.AT_ONCE": 40,
    },
    "merged": {"values.MERGED_OCCURRENCES": 2, "values.MERGED_BASKETS": 3},
    "merged in slices": {
        "values.MERGED_OCCURRENCES": 0,
        "values.MERGED_BASKETS": 0,
        "values.ROWS_PER_SLICE": 3000,
    },
}


def packed(baskets):
    """(root, {code: worth}) as `values` takes them."""
    columns = {
        "root": [root for root, _ in baskets],
        "head": pa.array([sum(1 << c for c in own if c < 64) for _, own in baskets], pa.uint64()),
        "tail": pa.array(
            [sorted(c for c in own if c >= 64) for _, own in baskets], pa.list_(pa.int32())
        ),
        "worth": pa.array(
            [[own[c] for c in sorted(own)] for _, own in baskets], pa.list_(pa.float64())
        ),
    }
    return compose("$baskets", baskets=pa.table(columns))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("seed", range(4))
def test_values_agree_with_brute_force(memory, monkeypatch, seed, way):
    for name, setting in WAYS[way].items():
        monkeypatch.setattr(f"sqlfim.mining.{name}", setting)
    steps = set()
    monkeypatch.setattr(memory.store, "trace", lambda traced: steps.add(traced.step))
    rng = random.Random(seed)
    codes = [0, 1, 2, 63, *rng.sample(range(3, 63), 4), *rng.sample(range(64, 200), 5 * (seed > 0))]
    worths = [None, 0, -2.5, 0.25, 1, 7, 1000]  # their sums are exact, in any order
    baskets = [
        (rng.randrange(5), {c: rng.choice(worths) for c in rng.sample(codes, rng.randint(0, 6))})
        for _ in range(160)
    ]
    # Some roots have no itemset, many subsets are missing, and one itemset is in no basket.
    itemsets = [
        {"root": root, "codes": sorted(map(int, items)), "count": count}
        for root in (3, 0, 2)
        for items, count in brute_force([own for r, own in baskets if r == root], 1).items()
        if rng.random() < 0.6
    ] + [{"root": 0, "codes": [0, 500], "count": 0}]
    expected = [
        sum(
            own[code] or 0
            for root, own in baskets
            if root == itemset["root"] and own.keys() >= set(itemset["codes"])
            for code in itemset["codes"]
        )
        for itemset in itemsets
    ]
    found = values(memory.store, packed(baskets), pa.Table.from_pylist(itemsets))
    assert found.tolist() == expected
    assert ("mining/project_worths" in steps) == way.startswith("merged")


def test_a_basket_with_no_worths_adds_nothing(memory):
    baskets = compose(
        "(FROM (VALUES (0, 3::UBIGINT, [70], NULL), (0, 3, [70], [1.0, 2.0, 4.0])) "
        "AS baskets(root, head, tail, worth))"
    )
    itemsets = pa.table({"root": [0, 0], "codes": [[0, 70], [1]], "count": [2, 2]})
    assert values(memory.store, baskets, itemsets).tolist() == [5, 2]
    assert values(memory.store, baskets, itemsets[:0]).tolist() == []


@pytest.mark.parametrize("code", [0, 1, 2, 3, 63, 64])
def test_an_answer_of_one_item(memory, code):
    itemsets = pa.table({"root": [0], "codes": [[code]], "count": [2]})
    baskets = packed([(0, {code: 1.5}), (0, {code: 2, 70: 9}), (0, {})])
    assert values(memory.store, baskets, itemsets).tolist() == [3.5]
