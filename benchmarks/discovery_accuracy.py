"""Measures `findings` and `compare` on generated baskets whose associations are known.

    python benchmarks/discovery_accuracy.py             data sets of 50,000 baskets
    python benchmarks/discovery_accuracy.py --large     also five of a million

Each basket draws a size, and then that many products by their popularity alone. So any two products
meet in large baskets, but none has to do with another. What is to be found is planted afterwards.
"""

import argparse
import warnings
from collections import Counter

import numpy as np
import pyarrow as pa
from harness import heading, row

import sqlfim

warnings.filterwarnings("ignore", "Repeated items")

#: For each shape: its products, how steeply their sales fall with rank, and its baskets' sizes.
SHAPES = {
    "shop": (2_000, 1.0, lambda rng, n: rng.geometric(1 / 9, n)),
    "kiosk": (170, 0.9, lambda rng, n: rng.geometric(1 / 3, n)),
    "wholesale": (4_000, 0.6, lambda rng, n: np.ceil(rng.lognormal(2, 1.1, n)).astype(int)),
    "even sales": (500, 0.0, lambda rng, n: rng.geometric(1 / 6, n)),
    "two crowds": (1_000, 0.8, lambda rng, n: 1 + rng.poisson(rng.choice([2, 2, 2, 30], n))),
}
#: Planted products are neither best sellers nor rare: their ranks lie in this range.
PLANTED_RANKS = (10, 160)


class Shop:
    """Rows of (basket, item), which start with no association."""

    def __init__(self, shape, baskets, seed):
        self.baskets, self.rng = baskets, np.random.default_rng(seed)
        products, steepness, sizes = SHAPES[shape]
        sales = np.arange(1, products + 1) ** -steepness
        self.basket = np.repeat(np.arange(baskets), sizes(self.rng, baskets))
        self.item = self.rng.choice(products, len(self.basket), p=sales / sales.sum())

    def choose(self, sizes):
        """Groups of products, of these sizes, that share none."""
        products = self.rng.choice(np.arange(*PLANTED_RANKS), sum(sizes), replace=False)
        return np.split(products, np.cumsum(sizes)[:-1])

    def plant(self, group, share, kept=1.0, among=None):
        """Add a group to a share of the baskets. Each product goes in with the chance `kept`."""
        among = np.arange(self.baskets) if among is None else among
        chosen = among[self.rng.random(len(among)) < share]
        for product in group:
            holders = chosen[self.rng.random(len(chosen)) < kept]
            self.basket = np.append(self.basket, holders)
            self.item = np.append(self.item, np.full(len(holders), product))

    def part(self, pair):
        """Of the baskets that hold both of a pair, seven in ten give up one of the two."""
        both = np.intersect1d(*(self.basket[self.item == product] for product in pair))
        parted = both[self.rng.random(len(both)) < 0.7]
        lost = np.full(self.baskets, -1)
        lost[parted] = self.rng.choice(pair, len(parted))
        staying = self.item != lost[self.basket]
        self.basket, self.item = self.basket[staying], self.item[staying]

    def load(self, db):
        order = np.argsort(self.basket, kind="stable")
        basket, item = self.basket[order], self.item[order]
        rows = pa.table({"basket": basket, "item": item, "half": basket % 2})
        db.load(rows, name="shop", basket="basket", item="item", keep="half", replace=True)


def listed(rows):
    return {frozenset(map(int, items)) for (items,) in rows.select("items").fetchall()}


def sets(groups):
    return {frozenset(group.tolist()) for group in groups}


def nothing_planted(db, shop):
    shop.load(db)
    return {
        "with a finding": len(db.findings()) > 0,
        "with a substitute": len(db.findings(substitutes=True)) > 0,
        "with a difference": len(db.compare("half = 0", max_size=3)) > 0,
    }


def planted_groups(db, shop):
    groups = shop.choose(shop.rng.integers(2, 5, 20))
    for group in groups:
        shop.plant(group, share=shop.rng.uniform(0.005, 0.02), kept=0.8)
    shop.load(db)
    planted, found = sets(groups), listed(db.findings())
    return {
        "planted": len(planted),
        "found exactly": len(found & planted),
        "other rows": len(found - planted),
        "false substitutes": len(db.findings(substitutes=True)),
    }


def planted_substitutes(db, shop):
    pairs = shop.choose([2] * 8)
    for pair in pairs:
        shop.part(pair)
    shop.load(db)
    planted, found = sets(pairs), listed(db.findings(substitutes=True))
    return {"planted": 8, "found": len(found & planted), "other rows": len(found - planted)}


def planted_differences(db, shop):
    """Each group is added to one half, so its parts differ too. Any other row is a stray."""
    groups = shop.choose([1, 1, 2, 2, 3, 3])
    for half, group in enumerate(groups):
        shop.plant(group, share=0.03, among=np.arange(half % 2, shop.baskets, 2))
    shop.load(db)
    planted, found = sets(groups), listed(db.compare("half = 0", max_size=4))
    every = db.compare("half = 0", max_size=4, all=True)
    significant = listed(every.filter(f"p_value < {0.05 / len(every)}"))

    def strays(itemsets):
        return sum(not any(items <= group for group in planted) for items in itemsets)

    return {
        "planted": len(planted),
        "listed": len(found & planted),
        "listed only in parts": sum(
            len(group) > 1 and all(group - {product} in found for product in group)
            for group in planted - found
        ),
        "strays": strays(found),
        "strays by significance alone": strays(significant),
    }


def measure(db, trial, baskets, seeds):
    """A row of totals for each shape."""
    print(f"\n{trial.__name__.replace('_', ' ').capitalize()}, in {baskets:,} baskets")
    for place, shape in enumerate(SHAPES):
        totals = Counter()
        for seed in seeds:
            totals.update({"data sets": 1} | trial(db, Shop(shape, baskets, [seed, place])))
        if not place:
            heading("shape", *totals)
        row(shape, *map(int, totals.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=4, help="data sets of each shape")
    parser.add_argument("--large", action="store_true")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.seeds)
    with sqlfim.connect() as db:
        for trial in (nothing_planted, planted_groups, planted_differences):
            measure(db, trial, 50_000, seeds)
        for trial in (nothing_planted, planted_substitutes) if options.large else ():
            measure(db, trial, 1_000_000, seeds[:1])


if __name__ == "__main__":
    main()
