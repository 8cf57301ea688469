"""Exact runs by sampling and counting in parts, on a table that needs no server."""

import random

import pyarrow as pa
import pytest
from oracle import brute_force, counts, random_baskets

import sqlfim
from sqlfim.remote import links
from sqlfim.remote.counting import added
from sqlfim.remote.table import Census, RemoteTable

URL = "postgresql://ann@127.0.0.1/never_opened"


class Listed(RemoteTable):
    stamp = "still"

    def __init__(self, store, baskets, part, biased):
        self.store, self.baskets, self.part, self.biased = store, baskets, part, biased
        self.passes = 0

    def census(self):
        spellings = sorted({item for basket in self.baskets for item in basket})
        return Census(len(self.baskets), max(map(len, self.baskets)), pa.array(spellings))

    def draw(self, rate, seed):
        rng, total = random.Random(seed), len(self.baskets)
        drawn = [at for at in range(total) if (at / total if self.biased else rng.random()) < rate]
        yield pa.table({"position": drawn, "items": [self.baskets[at] for at in drawn]})

    def count(self, job):
        self.passes += 1
        lists = pa.array(self.baskets)
        chunks = (lists[at : at + self.part] for at in range(0, len(lists), self.part))
        return added(self.store, job.parts(self.store, chunks))

    def close(self):
        pass


@pytest.fixture
def link(db, monkeypatch):
    def link(baskets, part=1000, biased=False):
        table = Listed(db.store, baskets, part, biased)
        monkeypatch.setattr(links, "_open", lambda *_: table)
        db.link(URL, "linked", table="t", item="items")
        return table

    return link


BASKETS = random_baskets(random.Random(5), baskets=3000, items=80)


@pytest.mark.parametrize(
    "question",
    [
        {"min_support": "2%"},
        {"min_count": 9, "max_size": 2},
        {"top_k": 40},
        {"top_k": 15, "min_size": 3},
        {"min_count": 30, "only": "closed"},
        {"min_count": 30, "only": "maximal"},
        {"min_count": 15, "include": "i1", "exclude": "i2"},
        {"min_support": 0.9},
    ],
    ids=str,
)
def test_every_question_has_its_local_answer(db, link, question):
    table = link(BASKETS)
    db.load(BASKETS, name="local")
    linked, local = (db.mine(name, **question) for name in ("linked", "local"))
    assert table.passes and counts(linked.itemsets()) == counts(local.itemsets())
    assert linked.record.note == local.record.note
    assert len(linked.rules()) == len(local.rules())


def test_a_fair_sample_takes_one_pass(db, link):
    table = link(BASKETS)
    db.mine(min_support="5%")
    assert table.passes == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_misleading_sample_of_sorted_baskets_only_takes_more_passes(db, link, seed):
    baskets = sorted(random_baskets(random.Random(seed), baskets=2500), key=sorted, reverse=True)
    table = link(baskets, part=900, biased=True)
    assert counts(db.mine(min_count=80).itemsets()) == brute_force(baskets, 80)
    assert table.passes > 1


@pytest.mark.parametrize("spread, frequent", [(39, False), (40, True)])
def test_an_item_that_most_parts_are_silent_on_is_counted_in_full(db, link, spread, frequent):
    # The sample has no x. One part lists its 160, and the other two have too few to list.
    parts = [[["x"]] * n + [["a"]] * (1000 - n) for n in (0, 20, spread - 20, 160)]
    link([basket for part in parts for basket in part], biased=True)
    found = counts(db.mine(min_count=200).itemsets())
    assert found.get(("x",)) == (200 if frequent else None)


def test_too_many_itemsets_are_refused(db, link):
    link([list("abcdefghijklmnopqrstuvwxyz")] * 2000)
    with pytest.raises(sqlfim.LimitError, match="--max-itemsets"):
        db.mine(min_support=0.5)


@pytest.mark.parametrize("method", ["vista", "relaxed", "certified"])
def test_every_sampling_method_runs_and_verifies(db, link, method):
    baskets = BASKETS * 8
    link(baskets, part=10_000)
    run = db.mine(min_support=0.25, epsilon=0.5, method=method, seed=1, verify=True)
    assert run.method == method and counts(run.itemsets()) == brute_force(baskets, 6000)
