"""Projects baskets onto itemsets that end in the tail, moving their extensions into the head.

This is array assembly that DuckDB calls a vector at a time. In SQL it needs a join and a regrouping
of every pair in every tail, which takes about three times as long.
"""

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import Index, slot_keys, sum_before, sum_by
from sqlfim.packing import HEAD_BITS, Array, bits, flat, nested, spans


class Recoding:
    """New slots for `level`, the extensions of `prefixes`, and the rows that go with them.

    An extension from the head keeps its bit. Those from the tail take the bits left free, most
    frequent first, and stay in the tail only when the bits run out.
    """

    TYPES = (
        ["INTEGER", "UBIGINT", "INTEGER[]"],
        "STRUCT(prefix INTEGER, head UBIGINT, tail INTEGER[])[]",
    )

    def __init__(self, prefixes: Array, level: Array) -> None:
        self._kept = sum_by(bits(level["slot"]), level["prefix"], len(prefixes))
        from_tail = np.flatnonzero(level["slot"] >= HEAD_BITS)
        child, old = level["prefix"][from_tail], level["slot"][from_tail]
        new = self._free_slots(child, old)
        self.level = level.copy()
        self.level["slot"][from_tail] = new
        self._pairs = Index(slot_keys(child, old))
        self._slots, self._bits = new, bits(new)

        # The tail entries that matter: the prefixes' own items, and their extensions.
        children = np.unique(level["prefix"])
        own = slot_keys(prefixes["prefix"][children], prefixes["slot"][children])
        others = np.setdiff1d(slot_keys(prefixes["prefix"][child], old), own)
        self._entries = Index(np.concatenate([own, others]))
        self._child = np.concatenate([children, np.full(len(others), -1, np.int32)])

    def _free_slots(self, child: Array, old: Array) -> Array:
        owners, owner = np.unique(child, return_inverse=True)
        taken = np.unpackbits(self._kept[owners, None].view(np.uint8), axis=1, bitorder="little")
        free_first = np.argsort(taken, axis=1, kind="stable")
        rank = sum_before(np.ones_like(child), child)
        fits = rank < HEAD_BITS - np.bitwise_count(self._kept[child])
        return np.where(fits, free_first[owner, rank % HEAD_BITS], old).astype(np.int32)

    def project(self, prefix: pa.Array, head: pa.Array, tail: pa.Array) -> pa.Array:
        """For each row, a new row for every child in it that has two extensions there, or more."""
        lengths, slots = flat(tail)
        row = np.repeat(np.arange(len(lengths)), lengths)
        at, entry = self._entries.find(slot_keys(prefix.to_numpy(), 0).take(row) + slots)
        row, slots, child = row.take(at), slots.take(at), self._child.take(entry)
        lengths = np.bincount(row, minlength=len(lengths))

        at = np.flatnonzero(child >= 0)
        row, child = row.take(at), child.take(at)
        heads = head.to_numpy().take(row) & self._kept.take(child)
        start = (np.cumsum(lengths) - lengths).take(row)
        owner = np.repeat(np.arange(len(at)), at - start)
        earlier = slots.take(spans(start, at - start))
        hits, pair = self._pairs.find(slot_keys(child, 0).take(owner) + earlier)
        owner, moved = owner.take(hits), self._bits.take(pair)
        np.add.at(heads, owner, moved)

        stays = np.flatnonzero(moved == 0)
        tail_lengths = np.bincount(owner.take(stays), minlength=len(at))
        useful = np.flatnonzero(np.bitwise_count(heads) + tail_lengths > 1)
        tails = nested(tail_lengths, self._slots.take(pair.take(stays))).take(useful)
        projected = pa.StructArray.from_arrays(
            [child.take(useful), heads.take(useful), tails], ["prefix", "head", "tail"]
        )
        return nested(np.bincount(row.take(useful), minlength=len(lengths)), projected)
