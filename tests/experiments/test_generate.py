import random
from collections import Counter

import pytest
from oracle import counts, random_baskets

import sqlfim


def baskets(db, name):
    query = "SELECT items FROM sqlfim.baskets WHERE dataset = $name ORDER BY basket::INT"
    return [tuple(items) for (items,) in db.sql(query, {"name": name}).fetchall()]


def test_quest_is_seeded_and_has_the_shape_asked_for(db):
    shape = {"items": 300, "length": 8, "patterns": 100, "max_length": 14}
    for name, seed in (("one", 1), ("again", 1), ("other", 2)):
        made = db.generate(5000, name, seed=seed, **shape)
        assert (made.baskets, made.longest_basket) == (5000, 14)
        assert 100 < made.items <= 300
    one = baskets(db, "one")
    assert one == baskets(db, "again") != baskets(db, "other")
    assert sum(map(len, one)) / 5000 == pytest.approx(8, abs=0.6)
    # Independent items would give no large itemset at this support.
    assert db.mine("one", min_support="1%").itemsets().max("size").fetchall()[0][0] >= 5


def test_scaling_keeps_every_support_and_shuffles_each_copy(db):
    db.load(random_baskets(random.Random(1), 95, items=90), name="small")
    assert db.generate(300, scale="small", seed=1).baskets == 380
    small, large = baskets(db, "small"), baskets(db, "small_large")
    copies = [large[first : first + 95] for first in range(0, 380, 95)]
    assert all(Counter(copy) == Counter(small) for copy in copies)
    assert len({tuple(copy) for copy in [small, *copies]}) == 5
    found = counts(db.mine("small", min_support=0.02).itemsets())
    assert counts(db.mine("small_large", min_support=0.02).itemsets()) == {
        items: 4 * n for items, n in found.items()
    }


@pytest.mark.parametrize("options", [{"items": 0}, {"length": 0.5}, {"scale": "x", "items": 5}])
def test_bad_shapes_are_refused(db, options):
    with pytest.raises(sqlfim.ParameterError):
        db.generate(10, **options)
