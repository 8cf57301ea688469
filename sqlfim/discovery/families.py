"""Gathers associated pairs into families, so that five herb markers make one row and not ten."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from sqlfim.discovery.pairs import Pairs

#: An item is close to a member if their log lift is at least this share of the first pair's.
CLOSENESS = 0.5


def families(pairs: Pairs) -> dict[int, list[int]]:
    """Each family's codes, by the place of its first pair in `pairs`, which are the best first.

    The best pair whose items are in no family yet starts the next one.
    """
    partners = _Partners(pairs)
    found: dict[int, list[int]] = {}
    taken: set[int] = set()
    for place, pair in enumerate(zip(pairs.first.tolist(), pairs.second.tolist(), strict=True)):
        if taken.isdisjoint(pair):
            found[place] = _grown(pair, CLOSENESS * partners.log_lifts[place], partners, taken)
            taken.update(found[place])
    return found


def _grown(
    pair: tuple[int, int], least_log_lift: float, partners: "_Partners", taken: set[int]
) -> list[int]:
    """Of the free items that are close to most members, add the best, until there is none."""
    members: list[int] = []
    scores: dict[int, float] = defaultdict(float)
    close_members: Counter[int] = Counter()
    joining = list(pair)
    while joining:
        members += joining
        for member in joining:
            for item, log_lift, score in partners.of(member):
                scores[item] += score
                if log_lift >= least_log_lift and item not in taken:
                    close_members[item] += 1
        eligible = {item for item, close in close_members.items() if close > len(members) / 2}
        joining = sorted(eligible.difference(members), key=lambda item: (-scores[item], item))[:1]
    return sorted(members)


class _Partners:
    """The pairs that each item is in."""

    def __init__(self, pairs: Pairs) -> None:
        self.log_lifts, self.scores = np.log(pairs.lift), pairs.score
        # Each pair stands twice, once under each of its items.
        items = np.concatenate([pairs.first, pairs.second])
        order = np.argsort(items)
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(items))])
        self._others = np.concatenate([pairs.second, pairs.first])[order]
        self._places = np.tile(np.arange(len(pairs)), 2)[order]

    def of(self, item: int) -> Iterator[tuple[int, float, float]]:
        """The other item, the log lift and the score of each of an item's pairs."""
        own = slice(self._starts[item], self._starts[item + 1])
        places = self._places[own]
        columns = self._others[own], self.log_lifts[places], self.scores[places]
        return zip(*(column.tolist() for column in columns), strict=True)
