"""The miner and the counter under every mix of constraints, against brute force."""

import random
from dataclasses import replace
from itertools import combinations

import pyarrow as pa
import pytest
from oracle import brute_force

from sqlfim.mining.condensed import condense
from sqlfim.mining.counter import count
from sqlfim.mining.miner import mine
from sqlfim.mining.search import Scope
from sqlfim.parameters import Only
from sqlfim.store.steps import compose

ROOTS = 2


def packed(roots):
    """Each root's baskets, which are sets of codes, as the miner takes them."""
    baskets = [(root, basket) for root, own in enumerate(roots) for basket in own]
    heads = [sum(1 << code for code in basket if code < 64) for _, basket in baskets]
    tails = [sorted(code for code in basket if code >= 64) for _, basket in baskets]
    columns = {
        "root": [root for root, _ in baskets],
        "head": pa.array(heads, pa.uint64()),
        "tail": pa.array(tails, pa.list_(pa.int32())),
    }
    return compose("$baskets", baskets=pa.table(columns))


def shop(rng):
    """Products with their aisles and departments, which are perfect extensions of them."""
    codes = rng.sample(range(rng.choice([20, 90])), 15)
    products, aisles, departments = codes[:9], codes[9:13], codes[13:]
    department = {aisle: rng.choice(departments) for aisle in aisles}
    lineages = [(p, aisle := rng.choice(aisles), department[aisle]) for p in products]
    apart = {pair for lineage in lineages[1:] for pair in combinations(lineage, 2)}
    roots = [
        [set().union(*rng.sample(lineages, rng.randint(0, 4))) for _ in range(rng.choice([3, 25]))]
        for _ in range(ROOTS)
    ]
    return roots, codes, tuple(apart)


def expected(baskets, min_count, scope):
    every = {
        frozenset(map(int, items)): n
        for items, n in brute_force(baskets, min_count, scope.max_size).items()
    }
    found = {
        items: n
        for items, n in every.items()
        if items >= set(scope.included)
        and items.isdisjoint(scope.excluded)
        and not any(items.issuperset(pair) for pair in scope.apart)
    }
    if scope.top_k is None:
        return found
    ranked = sorted((n for items, n in found.items() if len(items) >= scope.min_size), reverse=True)
    best = ranked[: scope.top_k]
    return {items: n for items, n in found.items() if best and n >= best[-1]}


def of_root(table, root):
    rows = [row for row in table.to_pylist() if row["root"] == root]
    found = {frozenset(row["codes"]): row["count"] for row in rows}
    assert len(found) == len(rows), "an itemset is listed twice"
    return found


@pytest.fixture
def either_way(seed, monkeypatch):
    """With even seeds the heads are searched before the tails, as those of dense data are."""
    if seed % 2 == 0:
        monkeypatch.setattr("sqlfim.mining.planner.SPARSE_HEAD_BITS", 0)


@pytest.mark.parametrize("seed", range(30))
def test_constraints_agree_with_brute_force(memory, seed, either_way):
    rng = random.Random(seed)
    roots, codes, apart = shop(rng)
    scope = Scope(
        max_size=rng.choice([None, None, 2, 3]),
        included=tuple(rng.sample(codes[5:], rng.choice([0, 0, 1, 2]))),
        excluded=tuple(rng.sample(codes[:5], rng.randint(0, 1))),
        apart=apart if seed % 5 else (),
        top_k=rng.choice([None, 1, 7, 1000]),
        min_size=rng.randint(1, 4),
    )
    min_count = rng.randint(1, 2)
    mined = mine(memory.store, packed(roots), list(map(len, roots)), min_count, scope).complete()
    for root, baskets in enumerate(roots):
        assert of_root(mined, root) == expected(baskets, min_count, scope)


@pytest.mark.parametrize("only", Only)
@pytest.mark.parametrize("seed", range(9))
def test_closed_and_maximal_agree_with_brute_force(memory, seed, only, either_way):
    roots, codes, apart = shop(random.Random(seed))
    scope = Scope(
        apart=apart if seed % 3 == 0 else (),
        included=(codes[-1],) if seed % 4 == 0 else (),
        condensed=True,
        maximal=only == Only.maximal,
    )
    mined = mine(memory.store, packed(roots), list(map(len, roots)), 2, scope).complete()
    condensed = condense(memory.store, mined, only)
    for root, baskets in enumerate(roots):
        found = expected(baskets, 2, scope)
        assert of_root(condensed, root) == {
            items: n
            for items, n in found.items()
            if not any(
                items < more and (only == Only.maximal or n == m) for more, m in found.items()
            )
        }


def test_a_long_basket_with_one_pair_apart_has_two_maximal_itemsets(memory):
    scope = Scope(apart=((3, 70),), condensed=True, max_itemsets=1000)
    mined = mine(memory.store, packed([[set(range(80))]]), 1, 1, scope).complete()
    everything = frozenset(range(80))
    assert of_root(condense(memory.store, mined, Only.maximal), 0) == {
        everything - {3}: 1,
        everything - {70}: 1,
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_border_keeps_pairs_apart(memory, seed):
    roots, _, apart = shop(random.Random(seed))
    scope = Scope(apart=apart)
    family = set(expected(roots[0], 3, scope))
    codes = pa.array(map(sorted, family), pa.list_(pa.int32()))
    counted = count(memory.store, packed(roots), codes, ROOTS, border_from=1, scope=scope)
    for root, baskets in enumerate(roots):
        every = expected(baskets, 1, scope)
        members_and_border = {
            items: n
            for items, n in every.items()
            if len(items) == 1 or all(items - {item} in family for item in items)
        }
        assert members_and_border.items() <= of_root(counted, root).items() <= every.items()


def test_items_that_are_settled_in_the_head_still_extend_those_of_the_tail(memory):
    head = set(range(10))
    baskets = [head | {70}] * 2 + [head - {code} for code in head] + [{70}]
    scope = Scope(condensed=True, maximal=True)
    mined = mine(memory.store, packed([baskets]), len(baskets), 2, scope).complete()
    assert of_root(condense(memory.store, mined, Only.maximal), 0) == {frozenset(head | {70}): 2}


def test_looking_ahead_finds_a_maximal_itemset_without_its_subsets(memory):
    """Each of the 2^40 subsets is closed."""
    everything = set(range(40))
    baskets = [everything, everything] + [everything - {code} for code in everything]
    scope = Scope(condensed=True, maximal=True, max_itemsets=100)
    mined = mine(memory.store, packed([baskets]), len(baskets), 2, scope).complete()
    assert of_root(mined, 0) == {frozenset(everything): 2}


@pytest.mark.parametrize(("min_count", "limit", "queries"), [(5, 1000, 0), (30, 4000, 5)])
def test_too_many_short_itemsets_are_refused_before_longer_ones_are_counted(
    memory, monkeypatch, min_count, limit, queries
):
    rng = random.Random(0)
    baskets = [set(rng.sample(range(30), 15)) for _ in range(400)]
    steps = []
    monkeypatch.setattr("sqlfim.mining.planner.ROWS_PER_SLICE", 20_000)
    monkeypatch.setattr(memory.store, "trace", lambda traced: steps.append(traced.step))
    mined = mine(memory.store, packed([baskets]), 400, min_count, Scope(max_itemsets=limit))
    assert mined.skipped.all()
    assert steps.count("mining/project_heads") <= queries


@pytest.mark.parametrize("seed", range(6))
def test_an_answer_of_exactly_the_limit_is_not_refused(memory, seed):
    """Every set of so many items is a basket, which is where the lower bound is tightest."""
    rng = random.Random(seed)
    baskets = [set(items) for items in combinations(range(9), rng.randint(2, 8))]
    min_count, scope = rng.choice([1, 2, 6]), Scope(max_size=rng.choice([None, 2, 3]))
    found = expected(baskets, min_count, scope)
    for limit in (len(found), len(found) - 1):
        limited = replace(scope, max_itemsets=limit)
        mined = mine(memory.store, packed([baskets]), len(baskets), min_count, limited)
        assert of_root(mined.itemsets, 0) == (found if limit == len(found) else {})


def test_items_that_only_seem_to_make_too_many_itemsets_are_mined_to_the_end(memory):
    """Independent items as common as these would make 120 frequent triples."""
    baskets = [set(range(5))] * 8 + [set(range(5, 10))] * 8
    scope = Scope(max_itemsets=100)
    mined = mine(memory.store, packed([baskets]), 16, 2, scope).complete()
    assert of_root(mined, 0) == expected(baskets, 2, scope)
