"""Running counts at a few points of a stream's past, which thin out with age.

A *mark* is the tick at which some batch ended. An itemset's count in any span that starts at a
mark is then the difference of two of its totals, whatever the batches' sizes.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sqlfim.packing import Array
from sqlfim.streaming.state import Series


@dataclass
class Marks:
    """It changes the `ticks` and the `totals` that it is given, which are a window's state."""

    #: The marks, oldest first, and each member's running count at each.
    ticks: list[int]
    totals: Series
    #: The lengths of the spans that they must serve.
    shortest: float
    longest: float

    @property
    def now(self) -> int:
        return self.ticks[-1]

    def add(self, now: int, counts: Array) -> None:
        """Mark the end of a batch, and drop the marks that are too close together for their age."""
        *older, last = self.ticks
        self.totals[now] = self.totals[last] + counts
        kept = [now, last]
        for place, mark in reversed([*enumerate(older)]):
            age = now - kept[-1]
            gap_without_it = kept[-1] - older[place - 1] if place else math.inf
            if age < self.longest and gap_without_it > max(age, self.shortest) / 2:
                kept.append(mark)
            else:
                self.totals.drop(mark)
        self.ticks[:] = reversed(kept)

    def back(self, lengths: Array | int) -> Array:
        """The latest mark that is at least each length ago, or else the oldest."""
        ticks = np.array(self.ticks)
        return ticks[np.maximum(ticks.searchsorted(self.now - lengths, "right") - 1, 0)]

    def since(self, marks: Array) -> Array:
        """A vector of counts for each mark. They are NaN for a member whose history is shorter."""
        return np.asarray(self.totals[self.now] - np.array([self.totals[mark] for mark in marks]))

    def fill(self, joined: Array, marks: Array, counts: Iterable[Array]) -> None:
        """Give new members a history, from their `counts` between each of `marks` and the next."""
        totals = np.cumsum([np.zeros(joined.sum()), *counts], axis=0)
        for mark, total in zip(marks, totals, strict=True):
            self.totals.fill(mark, joined, total)

    def correct(self, changes: Array) -> None:
        """Apply a vector of changes for each mark, to the counts since the mark before it."""
        for mark, change in zip(self.ticks, np.cumsum(changes, axis=0), strict=True):
            if change.any():
                self.totals[mark] = self.totals[mark] + change
