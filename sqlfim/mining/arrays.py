"""Small tools for arrays whose entries come in groups."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sqlfim.packing import Ints

Number = TypeVar("Number", bound=np.number[Any])


def sum_before(values: NDArray[Number], groups: Ints) -> NDArray[Number]:
    """For each value, the sum of the earlier ones in its group. Groups are consecutive."""
    before = np.cumsum(values, dtype=values.dtype) - values
    return before - before.take(group_starts(groups))


def group_starts(groups: Ints) -> Ints:
    """For each entry, the place of the first one in its group. Groups are consecutive."""
    starts = np.arange(len(groups))
    starts[1:] *= groups[1:] != groups[:-1]
    return np.maximum.accumulate(starts)


def sum_by(values: NDArray[Number], groups: Ints, size: int) -> NDArray[Number]:
    """The sum of the values in each of `size` groups. For distinct bits, that is their union."""
    sums = np.zeros(size, values.dtype)
    np.add.at(sums, groups, values)
    return sums


def order_by(*keys: Ints) -> Ints:
    """The places in the order of the first key, then of the second, and so on. None is under 0."""
    return np.lexsort([shortest(key) for key in reversed(keys)])


def shortest(values: Ints) -> Ints:
    """Numbers from 0 up, in their shortest type. NumPy sorts those of 16 bits by counting them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def slices(costs: Ints, budget: int) -> Iterator[slice]:
    """Consecutive slices whose costs each come to about `budget`."""
    budgets_spent = (np.cumsum(costs) - costs) // budget
    starts = np.flatnonzero(np.diff(budgets_spent, prepend=-1))
    return starmap(slice, pairwise([*starts.tolist(), len(costs)]))


class Column(Generic[Number]):
    """An array that grows at its end, as a list does."""

    def __init__(self, kind: type[Number]) -> None:
        self._room = np.zeros(0, kind)
        self.values: NDArray[Number] = self._room

    def extend(self, values: ArrayLike) -> None:
        start, end = len(self.values), len(self.values) + np.size(values)
        if end > len(self._room):
            self._room = np.empty(2 * end, self._room.dtype)
            self._room[:start] = self.values
        self._room[start:end] = values
        self.values = self._room[:end]
