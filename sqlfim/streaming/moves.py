"""When each basket comes into a window of fixed length, and when it goes out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from sqlfim.packing import Array
from sqlfim.streaming.window import Batches


@dataclass(frozen=True)
class Moves:
    """The moves of some `rows` during some batches, which are known by their places from 0."""

    rows: pa.Table
    batches: int
    #: A row is in the window after the batches from `enter` up to, but not including, `leave`.
    enter: Array
    leave: Array
    #: Whether it was in the window before the first.
    was_in: Array

    @classmethod
    def of(cls, rows: pa.Table, batches: Batches, length: int, *, afresh: bool = False) -> Self:
        """`afresh`, the window starts empty, and the first batch brings all that it holds."""
        arrival, ticks = rows["batch"].to_numpy() - batches.first, rows["tick"].to_numpy()
        start, ends = batches.clocks[0], batches.clocks[1:]
        # A basket whose time is ahead of the clock enters when the clock reaches it.
        enter = np.maximum(arrival, np.searchsorted(ends, ticks))
        leave = np.maximum(enter, np.searchsorted(ends - length, ticks))
        was_in = np.zeros(len(rows), bool) if afresh else (arrival < 0) & (ticks <= start)
        return cls(rows, len(batches), enter, leave, was_in)

    @property
    def coming(self) -> Array:
        return np.flatnonzero(~self.was_in & (self.enter < self.leave))

    @property
    def going(self) -> Array:
        ever_in = self.was_in | (self.enter < self.leave)
        return np.flatnonzero(ever_in & (self.leave < self.batches))

    @property
    def growth(self) -> Array:
        """By how many baskets the window has grown after each batch."""
        came = np.bincount(self.enter[self.coming], minlength=self.batches)
        went = np.bincount(self.leave[self.going], minlength=self.batches)
        return np.cumsum(came - went)
