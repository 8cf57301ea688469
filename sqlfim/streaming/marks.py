"""Running counts at a few points of a stream's past, which thin out with age.

Any window that starts at a mark is then the difference of two vectors, whatever the batches' sizes.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sqlfim.packing import Array
from sqlfim.streaming.tracked import Tracked


@dataclass
class Marks:
    tracked: Tracked
    #: How many baskets had come by each mark, oldest first.
    ticks: list[int]
    #: The lengths of the windows that they must serve.
    shortest: float
    longest: float

    @property
    def now(self) -> int:
        return self.ticks[-1]

    def add(self, now: int, counts: Array) -> None:
        """Mark the end of a batch, and drop the marks that are too close together for their age."""
        *older, last = self.ticks
        self.tracked.vectors[f"total {now}"] = self._totals(last) + counts
        kept = [now, last]
        for mark, before in zip(older[::-1], [*older[-2::-1], -math.inf], strict=False):
            age = now - kept[-1]
            if age < self.longest and kept[-1] - before > max(age, self.shortest) / 2:
                kept.append(mark)
            else:
                self.tracked.vectors.pop(f"total {mark}", None)
        self.ticks = kept[::-1]

    def back(self, lengths: Array) -> Array:
        """The latest mark that is at least each length ago, or else the oldest."""
        ticks = np.array(self.ticks)
        return ticks[np.maximum(ticks.searchsorted(self.now - lengths, "right") - 1, 0)]

    def since(self, marks: Array) -> Array:
        """A row of counts for each mark. They are NaN for a member whose history is shorter."""
        return np.asarray(self._totals(self.now) - np.array([self._totals(m) for m in marks]))

    def fill(self, members: Array, marks: Array, counts: Iterable[Array]) -> None:
        """Give new members a history, from their `counts` between each of `marks` and the next."""
        totals = np.cumsum([np.zeros(members.sum()), *counts], axis=0)
        for mark, total in zip(marks, totals, strict=True):
            vector = self.tracked.vectors[f"total {mark}"] = self._totals(mark).copy()
            vector[members] = total

    def _totals(self, mark: int) -> Array:
        return self.tracked[f"total {mark}"]
