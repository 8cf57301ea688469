"""The packed form of a basket: a 64-bit head of item codes under 64, and a list of the rest.

Codes are given by falling frequency, so dense data is nearly all head, and costs one word a basket.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

HEAD_BITS = 64
#: Stands among codes for an entry that is no item, and is not packed.
NO_ITEM = -1

#: An array of any type. Prefer one of the names below, which say what it holds.
Array = NDArray[Any]
#: Whole numbers of any width: codes, counts, or places in another array.
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
#: Words of 64 bits, each of which is a set: a head, a mask of its bits, or a part of a bitmap.
Words = NDArray[np.uint64]
#: Hashes of 64 bits, whose sums wrap around.
Keys = NDArray[np.uint64]


def flat(lists: pa.Array | pa.ChunkedArray) -> tuple[Array, Array]:
    """The lengths of some lists of numbers, and all of their values end to end."""
    if isinstance(lists, pa.ChunkedArray):
        lists = lists.combine_chunks()
    offsets = lists.offsets.to_numpy()
    values = lists.values.slice(offsets[0], offsets[-1] - offsets[0])
    return offsets[1:] - offsets[:-1], values.to_numpy(zero_copy_only=False)


def nested(lengths: Ints, values: Array | pa.Array) -> pa.ListArray:
    """The inverse of `flat`."""
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return pa.ListArray.from_arrays(offsets, values)


def gather(table: Array, indices: Ints) -> Array:
    """`table[indices]`, read-only, for indices in its range. NumPy would first widen each one."""
    values: Array = pc.take(table, indices.ravel(), boundscheck=False).to_numpy()
    return values.reshape(indices.shape)


def spans(starts: Ints, lengths: Ints) -> NDArray[np.int64]:
    """The ranges [start, start + length), end to end."""
    firsts = np.cumsum(lengths) - lengths
    shifts: Array = np.repeat(starts - firsts, lengths)
    return shifts + np.arange(len(shifts))


def sorted_lists(lengths: Ints, values: Ints, limit: int) -> tuple[Array, Array]:
    """The values of some lists, all under `limit`, sorted in each; and where one is repeated."""
    # With its list's number in the bits above each value, one sort puts every list in order.
    value_bits = limit.bit_length()
    kind: Any = np.uint32 if len(lengths) << value_bits < 2**32 else np.uint64
    keys = np.repeat(np.arange(len(lengths), dtype=kind) << value_bits, lengths)
    keys |= values.astype(kind, copy=False)
    keys.sort()
    in_order = (keys & (2**value_bits - 1)).astype(np.int32)
    return in_order, np.flatnonzero(keys[1:] == keys[:-1])


def bits(codes: Ints) -> Words:
    """The head bit of each code, or 0 for a code of the tail."""
    return np.uint64(1) << codes.astype(np.uint64)


def by_byte(heads: Words) -> NDArray[np.uint8]:
    """A row for each byte of the heads, from the lowest. A bit is far quicker to test there."""
    return np.ascontiguousarray(heads.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8).T)


def pack(codes: Array, offsets: Array, items: int) -> tuple[Array, Array, Array]:
    """Each basket's head and the length of its tail, and the tails end to end.

    The baskets' codes are end to end, in any order, and may repeat. All are under `items`, and
    some may be `NO_ITEM`.
    """
    offsets, sizes = offsets - offsets[0], np.diff(offsets)
    heads, filled = np.zeros(len(sizes), np.uint64), np.flatnonzero(sizes > 0)
    heads[filled] = np.bitwise_or.reduceat(bits(codes), offsets.take(filled))
    in_tail = np.flatnonzero(codes >= HEAD_BITS)
    # What is not in a head is in its tail, unless the basket has blanks or repeats in its head.
    lengths = sizes - np.bitwise_count(heads)
    if lengths.sum() > len(in_tail):
        lengths = np.diff(in_tail.searchsorted(offsets))
    tails, repeats = sorted_lists(lengths, codes.take(in_tail), items)
    if len(repeats):
        owners = np.cumsum(lengths).searchsorted(repeats, "right")
        np.subtract.at(lengths, owners, 1)
        tails = np.delete(tails, repeats)
    return heads, lengths, tails


def sums_by_item(codes: Array, offsets: Array, amounts: Array) -> Array:
    """What each basket's items are worth, end to end, and by rising code within a basket.

    The codes are as `pack` takes them.
    """
    baskets = np.repeat(np.arange(len(offsets) - 1, dtype=np.int64), np.diff(offsets))
    real = np.flatnonzero(codes >= 0)
    # One key holds the basket in its high half and the code in its low half.
    keys = (baskets << 32 | codes)[real]
    order = keys.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sums: Array = np.add.reduceat(amounts[real[order]], firsts)
    return sums
