"""Looks up whole arrays of numbers at once, which NumPy alone can do only by bisection."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sqlfim.packing import Ints, gather

MISSING = -1
#: Stands in a bucket that several keys share.
_SHARED = -2
#: With this many buckets for each key, few are shared.
_BUCKETS_PER_KEY, _MOST_BUCKETS = 16, 2**24
#: Larger than any code, so that pairs stay distinct; and odd, so that they differ in the low bits.
_PAIR_STRIDE = 2**31 + 40_503


def pair_keys(firsts: Ints, seconds: Ints) -> Ints:
    """One number for each pair, such as a prefix and a slot."""
    return firsts.astype(np.int64) * _PAIR_STRIDE + seconds


class Index:
    """Finds numbers among distinct keys: by their low bits, or by bisection where those collide."""

    def __init__(self, keys: Ints) -> None:
        self._keys, self._order = keys, np.argsort(keys)
        self._sorted = keys[self._order]
        self._low_bits = 2 ** min(_BUCKETS_PER_KEY * len(keys), _MOST_BUCKETS - 1).bit_length() - 1
        buckets, places = self._buckets(keys), np.arange(len(keys))
        self._table = np.full(self._low_bits + 1, MISSING, np.min_scalar_type(_SHARED - len(keys)))
        self._table[buckets] = places
        overwritten = self._table[buckets] != places
        self._table[buckets[overwritten]] = _SHARED

    def find(self, wanted: Ints) -> Ints:
        """The place of each of `wanted` among the keys, or `MISSING`."""
        found = self._table.take(self._buckets(wanted))
        shared = np.flatnonzero(found == _SHARED)
        found[shared] = self._order.take(self._sorted.searchsorted(wanted[shared]), mode="clip")
        guessed = np.flatnonzero(found != MISSING)
        wrong = self._keys.take(found.take(guessed)) != wanted.take(guessed)
        found[guessed[wrong]] = MISSING
        return found

    def _buckets(self, keys: Ints) -> Ints:
        return (keys & self._low_bits).astype(np.intp, copy=False)


def mapping(keys: Ints, values: Ints, missing: int, limit: int) -> Callable[[Ints], Ints]:
    """A function from numbers under `limit` to their values, or to `missing` if they are no key."""
    if limit <= _MOST_BUCKETS:
        table = np.full(limit, missing, values.dtype)
        table[keys] = values
        return partial(gather, table)
    index = Index(keys)
    values = np.append(values, values.dtype.type(missing))  # `MISSING` takes the last
    return lambda wanted: values.take(index.find(wanted.ravel())).reshape(wanted.shape)
