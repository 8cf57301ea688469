import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from oracle import brute_force, counts, random_baskets, shared

from sqlfim.mining.counter import count
from sqlfim.mining.labels import labelled
from sqlfim.mining.miner import mine
from sqlfim.mining.narrowing import narrowed
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import compose

FIMI = [
    ("retail", 0.005, 580, 717_785),
    ("retail", 0.0045, 703, 769_348),
    ("retail", 0.0005, 19_242, 2_568_840),
    ("mushroom", 0.4, 565, 2_252_092),
    ("mushroom", 0.2, 53_583, 98_797_340),
    ("mushroom", 0.1, 574_431, 578_184_444),
    ("connect", 0.9, 27_127, 1_688_170_491),
    ("connect", 0.8, 533_975, 30_159_601_779),
    ("chess", 0.8, 8_227, 22_118_301),
    ("chess", 0.6, 254_944, 537_258_268),
    ("T10I4D100K", 0.01, 385, 807_396),
    ("T10I4D100K", 0.001, 27_532, 6_659_711),
]


def sparse_baskets(rng):
    """Hundreds of items, so that most are in the tail, with patterns among the rare ones."""
    items = range(rng.choice([70, 150, 400]))
    patterns = [rng.sample(items, rng.randint(2, 5)) for _ in range(30)]
    return [
        [item for item in rng.choice(patterns) if rng.random() < 0.8]
        + rng.sample(items, rng.randint(0, 4))
        for _ in range(400)
    ]


@pytest.mark.parametrize(("name", "support", "itemsets", "total"), FIMI)
def test_fimi_answers(db, name, support, itemsets, total):
    db.load(shared(f"fimi/{name}.dat.gz"))
    found = db.mine(min_support=support).itemsets()
    assert found.aggregate("count(*), sum(count)").fetchall() == [(itemsets, total)]


def test_groceries(db):
    db.load(shared("files/groceries.csv"))
    assert len(db.mine(min_support="1%").itemsets()) == 333


#: Settings that take a few baskets through the steps for large data, and a step that shows it.
WAYS = {
    "as it is": ({}, "project_heads"),
    "in slices": (
        {"planner.ROWS_PER_SLICE": 400, "planner.CELLS_PER_SLICE": 1000},
        "project_heads",
    ),
    "heads apart": ({"planner.SPARSE_HEAD_BITS": 0}, "merge_masked_heads"),
    "bitmaps": (
        {
            "planner.BITMAP_ROWS": 1,
            "planner.BITMAP_ROWS_PER_PREFIX": 0,
            "planner.BITMAP_ENTRIES": 1,
            "planner.BITS_PER_PAIR": 5000,
            "chunks.BITS_PER_BATCH": 1,
            "transposing.BITS_AT_ONCE": 1 << 16,
            "bitmaps.BITMAPS_PER_BATCH": 37,
            "bitmaps.CANDIDATES_PER_QUERY": 301,
            "planner.OWN_ROWS_CANDIDATES": 10,
            "planner.OWN_ROWS_CHUNKS": 0,
            "blocks.ROWS_PER_BATCH": 150,
            "blocks.ENTRIES_PER_BLOCK": 200,
            "blocks.LONG_ROW": 5,
        },
        "count_bitmaps",
    ),
}
WAYS["narrowed bitmaps"] = (
    WAYS["bitmaps"][0]
    | {
        "planner.OWN_ROWS_CANDIDATES": 10**9,
        "planner._narrowing_pays": lambda rows, level, *_: level.prefix % 3 != 1,
        "narrowing.BITS_PER_PIECE": 1,
    },
    "count_bitmaps",
)


@pytest.fixture(params=WAYS)
def every_way(request, db, monkeypatch):
    settings, expected = WAYS[request.param]
    for name, value in settings.items():
        monkeypatch.setattr(f"sqlfim.mining.{name}", value)
    steps = set()
    db.store.trace = lambda traced: steps.add(traced.step)
    yield
    assert f"mining/{expected}" in steps


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_brute_force(db, seed, every_way):
    rng = random.Random(seed)
    baskets = sparse_baskets(rng) if seed % 2 else random_baskets(rng, longest=10)
    baskets += [basket for basket in baskets[:20] for _ in range(rng.randrange(40))]
    db.load(baskets, name="baskets")
    for max_size in (None, rng.randint(1, 4)):
        min_count = rng.randint(1, 4)
        run = db.mine(min_count=min_count, max_size=max_size)
        assert counts(run.itemsets()) == brute_force(baskets, min_count, max_size)


@pytest.mark.parametrize("every_way", ["bitmaps"], indirect=True)
def test_a_prefix_with_many_candidates_gets_rows_of_its_own(db, every_way):
    rng = random.Random(4)
    baskets = [rng.sample(range(70), 6) + rng.sample(range(70, 82), 4) for _ in range(300)]
    baskets += [basket for basket in baskets[:9] for _ in range(rng.randrange(9))]
    db.load(baskets, name="baskets")
    steps, trace = set(), db.store.trace
    db.store.trace = lambda traced: (steps.add(traced.step), trace(traced))
    assert counts(db.mine(min_count=2).itemsets()) == brute_force(baskets, 2)
    assert "mining/merge_weighted_heads" in steps


@pytest.mark.parametrize("items", [362, 363])
def test_cells_on_either_side_of_the_short_type(db, items):
    rng = random.Random(items)
    baskets = [rng.sample(range(items), 30) for _ in range(400)]
    db.load(baskets, name="baskets")
    assert counts(db.mine(min_count=3, max_size=2).itemsets()) == brute_force(baskets, 3, 2)


def test_rare_pairs_of_many_items_are_sieved(db):
    rng = random.Random(2)
    baskets = [rng.sample(range(1500), 4) for _ in range(4000)]
    baskets += [basket[:3] for basket in baskets[:60] for _ in range(rng.randrange(9))]
    db.load(baskets, name="sparse")
    steps = []
    db.store.trace = lambda traced: steps.append(traced.step)
    assert counts(db.mine(min_count=6).itemsets()) == brute_force(baskets, 6)
    assert steps.count("mining/count_pairs") == 2


@pytest.mark.parametrize("in_many_batches", [False, True])
def test_many_dense_items_are_counted_by_bitmaps(db, monkeypatch, in_many_batches):
    if in_many_batches:
        monkeypatch.setattr("sqlfim.mining.chunks.BITS_PER_BATCH", 1)
    rng = np.random.default_rng(3)
    flags = rng.random((9000, 150)) < rng.uniform(0.25, 0.4, 150)
    stores = np.minimum(np.arange(9000) // 3000, 1)
    flags[-1], stores[-1] = False, 2  # a last segment with nothing to extend
    baskets = [[f"{item:03}" for item in np.flatnonzero(row)] for row in flags]
    db.load(pa.table({"items": baskets, "store": stores}), name="survey", keep="store")
    steps = set()
    db.store.trace = lambda traced: steps.add(traced.step)
    run = db.mine(min_support=0.13, by="store")
    assert "mining/count_pairs" not in steps
    for store in (0, 1):
        rows = flags[stores == store].astype(float)
        together = np.triu(rows.T @ rows)
        assert counts(run.itemsets(segment=str(store))) == {
            tuple(f"{item:03}" for item in sorted({a, b})): together[a, b]
            for a, b in np.argwhere(100 * together >= 13 * len(rows))
        }


def test_an_interrupt_among_the_batches_leaves_the_database_usable(db, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    db.generate(300_000)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as caught:
        patch.setattr("sqlfim.mining.blocks.ROWS_PER_BATCH", 1000)
        patch.setattr("sqlfim.mining.blocks.Blocks._blocks", interrupt)
        db.mine(min_support=0.02)
    assert db.mine(min_support=0.02).status == "finished"
    assert caught.traceback  # held until now, as a notebook holds it


def test_prefixes_wider_than_a_head(db, every_way):
    """The rarest items have 150 frequent extensions each, at two levels in turn."""
    rng = random.Random(1)
    baskets = [[item] for item in range(150) for _ in range(300)]
    baskets += [["x", "y", *rng.sample(range(150), 3)] for _ in range(250)]
    baskets += [[rare, *rng.sample(range(150), 2)] for rare in "xy" for _ in range(5)]
    db.load(baskets, name="wide")
    assert counts(db.mine(min_count=1).itemsets()) == brute_force(baskets, 1)


def test_items_that_become_frequent_after_the_first_load(db):
    rng = random.Random(2)
    first, later = [[item] for item in range(100)], random_baskets(rng, 200)
    db.load(first, name="drift")
    db.load(later, name="drift", append=True)
    assert counts(db.mine(min_count=3).itemsets()) == brute_force(first + later, 3)


def by_root(db, table):
    labels = db.store.arrow(Dataset.named(db.store, None).item_rows)["label"]
    items = map(tuple, labelled(table["codes"], labels).to_pylist())
    keys = zip(table["root"].to_pylist(), items, strict=True)
    return dict(zip(keys, table["count"].to_pylist(), strict=True))


@pytest.mark.parametrize("seed", range(2))
def test_many_roots_mined_and_counted(db, seed, every_way):
    baskets = sparse_baskets(random.Random(seed))
    db.load(baskets, name="baskets")
    rows = Dataset.named(db.store, None).rows
    rooted = compose("(SELECT position % 4 AS root, head, tail FROM $rows)", rows=rows)
    every = {
        (root, items): n
        for root in range(4)
        for items, n in brute_force(baskets[root::4], 1).items()
    }
    min_counts = [2, 3, 2, 4]

    mined = mine(db.store, rooted, [100] * 4, min_counts).complete()
    assert by_root(db, mined) == {key: n for key, n in every.items() if n >= min_counts[key[0]]}

    family = mined.filter(pa.compute.field("root") == 0)
    members = {items for _, items in by_root(db, family)}
    counted = by_root(db, count(db.store, rooted, family["codes"], 4))
    assert counted == {key: n for key, n in every.items() if key[1] in members}

    with_border = by_root(db, count(db.store, rooted, family["codes"], 4, border_from=2))
    border = {
        (root, items): n
        for (root, items), n in every.items()
        if n >= 2 and all(items[:i] + items[i + 1 :] in members | {()} for i in range(len(items)))
    }
    assert (counted | border).items() <= with_border.items() <= every.items()
    assert Counter(key[1] in members for key in border)[False] > 0


def test_rare_prefixes_of_dense_rows_get_narrowed_bitmaps(db, monkeypatch):
    """Each row comes up to three times, so the merged heads are in chunks of two weights."""
    rng = np.random.default_rng(8)
    flags = rng.random((30_000, 40)) < rng.uniform(0.1, 0.3, 40)
    flags = flags.repeat(rng.integers(1, 4, len(flags)), axis=0)
    db.load([np.flatnonzero(row) + 100 for row in flags], name="survey")
    narrowed_levels = []

    def watched(rows, level):
        narrowed_levels.append(level)
        return narrowed(rows, level)

    monkeypatch.setattr("sqlfim.mining.planner.narrowed", watched)
    monkeypatch.setattr("sqlfim.mining.planner.NARROWING_PREFIX", 0)
    found = counts(db.mine(min_count=900, max_size=3).itemsets(min_size=3))
    assert narrowed_levels
    expected = {}
    for first in range(40):
        later = flags[flags[:, first], first + 1 :].astype(float)
        together = np.triu(later.T @ later, 1)
        for b, c in np.argwhere(together >= 900):
            expected[str(100 + first), str(101 + first + b), str(101 + first + c)] = together[b, c]
    assert len(expected) > 100
    assert found == expected
