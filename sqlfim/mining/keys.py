"""An itemset's key: a hash that does not depend on the order in which its items were added."""

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import sum_by
from sqlfim.packing import Ints, Keys, flat

#: A round multiplies by 2^64 over the golden ratio, and folds the high bits into the low ones.
_ROUNDS, _MULTIPLIER, _FOLD = 3, np.uint64(0x9E3779B97F4A7C15), np.uint64(29)


def scatter(codes: Ints) -> Keys:
    """A hash of each code. An itemset's key is the sum of its items' hashes."""
    mixed = codes.astype(np.uint64) + np.uint64(1)  # or code 0 would add nothing to a key
    for _ in range(_ROUNDS):
        mixed *= _MULTIPLIER
        mixed ^= mixed >> _FOLD
    return mixed


def keys_of(itemsets: pa.Array | pa.ChunkedArray) -> Keys:
    """The key of each list of codes."""
    lengths, codes = flat(itemsets)
    return sum_by(scatter(codes), np.repeat(np.arange(len(lengths)), lengths), len(lengths))
