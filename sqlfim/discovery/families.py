"""Gathers associated pairs into families, so that five herb markers make one row and not ten."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from sqlfim.discovery.pairs import Pairs

#: An item is close to a member if their pair has this share of the first pair's score, or more.
CLOSENESS = 1 / 8


def families(pairs: Pairs, apart: Iterable[tuple[int, int]] = ()) -> dict[int, list[int]]:
    """Each family's codes, by the place of its first pair in `pairs`, which are the best first.

    The best pair whose items are in no family yet starts the next one. No family holds two items
    that are to be kept `apart`, such as a product and its own aisle.
    """
    partners = _Partners(pairs, apart)
    found: dict[int, list[int]] = {}
    taken: set[int] = set()
    for place, pair in enumerate(zip(pairs.first.tolist(), pairs.second.tolist(), strict=True)):
        if taken.isdisjoint(pair):
            found[place] = _grown(pair, CLOSENESS * partners.scores[place], partners, taken)
            taken.update(found[place])
    return found


def _grown(
    pair: tuple[int, int], least_score: float, partners: "_Partners", taken: set[int]
) -> list[int]:
    """Of the free items that are close to most members, add the best, until there is none."""
    members: list[int] = []
    scores: dict[int, float] = defaultdict(float)
    close_members: Counter[int] = Counter()
    barred: set[int] = set()
    joining = list(pair)
    while joining:
        members += joining
        for member in joining:
            barred |= {member, *partners.relatives[member]}
            for item, score in partners.of(member):
                scores[item] += score
                if score >= least_score and item not in taken:
                    close_members[item] += 1
        eligible = {item for item, close in close_members.items() if close > len(members) / 2}
        joining = sorted(eligible - barred, key=lambda item: (-scores[item], item))[:1]
    return sorted(members)


class _Partners:
    """The pairs that each item is in, and the `relatives` that it is kept apart from."""

    def __init__(self, pairs: Pairs, apart: Iterable[tuple[int, int]]) -> None:
        self.relatives = defaultdict(list)
        for one, other in apart:
            self.relatives[one].append(other)
            self.relatives[other].append(one)
        self.scores = pairs.score
        # Each pair stands twice, once under each of its items.
        items = np.concatenate([pairs.first, pairs.second])
        order = np.argsort(items)
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(items))])
        self._others = np.concatenate([pairs.second, pairs.first])[order]
        self._scores = np.tile(self.scores, 2)[order]

    def of(self, item: int) -> Iterator[tuple[int, float]]:
        """The other item and the score of each of an item's pairs."""
        own = slice(self._starts[item], self._starts[item + 1])
        return zip(self._others[own].tolist(), self._scores[own].tolist(), strict=True)
