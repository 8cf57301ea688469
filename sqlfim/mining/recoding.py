"""Projects baskets onto itemsets that end in the tail, moving their extensions into the head.

This is array assembly that DuckDB calls a vector at a time, and it counts nothing. In SQL it needs
a join and a regrouping of every pair in every tail, which takes over twice as long.
"""

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import Index, sum_before, sum_by
from sqlfim.packing import HEAD_BITS, Array, bits, flat, nested


class Recoding:
    """New slots for `level`, the extensions of `prefixes`, and the rows that go with them.

    An extension from the head keeps its bit. Those from the tail take the bits left free, most
    frequent first, and stay in the tail only when the bits run out.
    """

    def __init__(self, prefixes: Array, level: Array) -> None:
        self._children, child = np.unique(level["prefix"], return_inverse=True)
        self._kept = sum_by(bits(level["slot"]), child, len(self._children))
        from_tail = np.flatnonzero(level["slot"] >= HEAD_BITS)
        child, old = child[from_tail], level["slot"][from_tail]
        self._slots = self._free_slots(child, old)
        self._bits = np.append(np.uint64(0), bits(self._slots))  # the first is for a missing pair
        self._wide = bool((self._slots >= HEAD_BITS).any())
        self.level = level.copy()
        self.level["slot"][from_tail] = self._slots

        # An entry of a tail has a place: its row's prefix and its slot, as one number.
        own = prefixes[self._children]
        self._width = int(own["slot"].max(initial=0)) + 1
        self._prefixes = int(own["prefix"].max(initial=-1)) + 1
        first = own["prefix"].astype(np.int64) * self._width
        places = (self._prefixes + 1) * self._width
        extensions, extension = np.unique(first[child] + old, return_inverse=True)
        self._find_child = Index(first + own["slot"], places).find
        self._find_extension = Index(extensions, places).find
        self._stride = len(extensions) | 1
        self._find_pair = Index(child * self._stride + extension, len(own) * self._stride).find

    @property
    def types(self) -> tuple[list[str], str]:
        """What `project` takes and gives, in SQL."""
        tail = ", tail INTEGER[]" if self._wide else ""
        return ["INTEGER", "UBIGINT", "INTEGER[]"], f"STRUCT(prefix INTEGER, head UBIGINT{tail})[]"

    def project(self, prefix: pa.Array, head: pa.Array, tail: pa.Array) -> pa.Array:
        """A new row for each child in each of these rows that has a pair of extensions there."""
        lengths, slots = flat(tail)
        row = np.repeat(np.arange(len(lengths)), lengths)
        first = np.minimum(prefix.to_numpy(), self._prefixes).astype(np.int64) * self._width
        places = first.take(row) + slots
        children, extensions = self._find_child(places), self._find_extension(places)
        is_extension = extensions >= 0
        passed = np.append(0, np.cumsum(is_extension))
        extensions = extensions.compress(is_extension).astype(np.intp)

        # Each child meets the extensions before it. Those that meet the most come first, so the
        # k-th meetings of all are one slice.
        at = np.flatnonzero(children >= 0)
        start = passed.take(np.cumsum(lengths) - lengths).take(row.take(at))
        meetings = passed.take(at) - start
        order = meetings.astype(np.min_scalar_type(len(extensions))).argsort(kind="stable")[::-1]
        at, start = at.take(order), start.take(order)
        child = children.take(at).astype(np.intp)
        heads = head.to_numpy().take(row.take(at)) & self._kept.take(child)
        base, staying = child * self._stride, []
        for k, many in enumerate((len(at) - np.cumsum(np.bincount(meetings))[:-1]).tolist()):
            pair = self._find_pair(base[:many] + extensions[k:].take(start[:many]))
            moved = self._bits.take(pair + 1)
            heads[:many] |= moved
            if self._wide:
                owner = np.flatnonzero((pair >= 0) & (moved == 0))
                staying.append(owner << 32 | self._slots.take(pair.take(owner)))

        sizes = np.bitwise_count(heads)
        if self._wide:
            stays = np.sort(np.concatenate([np.zeros(0, np.int64), *staying]))
            tail_lengths = np.bincount(stays >> 32, minlength=len(at))
            sizes = sizes + tail_lengths
        useful = np.flatnonzero(sizes > 1)
        columns = {"prefix": self._children.take(child.take(useful)), "head": heads.take(useful)}
        if self._wide:
            columns["tail"] = nested(tail_lengths, stays.astype(np.int32)).take(useful)
        # The lists are unnested at once, so the first may as well hold everything.
        offsets = np.full(len(lengths) + 1, len(useful), np.int32)
        offsets[0] = 0
        rows = pa.StructArray.from_arrays(columns.values(), list(columns))
        return pa.ListArray.from_arrays(offsets, rows)

    def _free_slots(self, child: Array, old: Array) -> Array:
        taken = np.unpackbits(self._kept[:, None].view(np.uint8), axis=1, bitorder="little")
        free_first = np.argsort(taken, axis=1, kind="stable")
        rank = sum_before(np.ones_like(child), child)
        fits = rank < HEAD_BITS - np.bitwise_count(self._kept[child])
        return np.where(fits, free_first[child, rank % HEAD_BITS], old).astype(np.int32)
