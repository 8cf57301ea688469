"""Baskets as `--level` sees them: with categories beside their items, or in place of them."""

from collections import Counter
from itertools import permutations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import ConflictError, NotFoundError
from sqlfim.packing import HEAD_BITS, NO_ITEM, Array, flat, nested, pack, spans, sums_by_item
from sqlfim.parameters import ITEM_LEVEL
from sqlfim.store.datasets import Dataset
from sqlfim.store.expressions import column_meant
from sqlfim.store.steps import step
from sqlfim.store.store import Store

#: The SQL types that `Hierarchy.recode` takes and gives.
TAKES = ["UBIGINT", "INTEGER[]", "DOUBLE[]"]
GIVES = "STRUCT(head UBIGINT, tail INTEGER[], worth DOUBLE[])"


def levels_meant(store: Store, dataset: Dataset, typed: tuple[str, ...]) -> tuple[str, ...]:
    """The levels that a user typed, as the dataset spells them."""
    known = [ITEM_LEVEL, *dataset.levels(store)]

    def meant(wanted: str) -> str:
        if level := column_meant(wanted, known):
            return level
        raise NotFoundError(
            f"There is no level {wanted!r}: {dataset.name!r} has {', '.join(map(repr, known))}. "
            "`sqlfim annotate --category` adds one."
        )

    return tuple(sorted(set(map(meant, typed))))


class Hierarchy:
    """The items of some levels, with codes of their own."""

    def __init__(self, store: Store, dataset: Dataset, levels: tuple[str, ...]) -> None:
        found = store.arrow(
            step(
                "selection/level_items",
                items=dataset.item_rows,
                categories=dataset.category_rows,
                levels=list(levels),
            )
        )
        _require_distinct(found["label"])
        codes = np.arange(len(found), dtype=np.int32)
        #: (code, label, level, category, count). An item has no category, and a category no count.
        self.items = found.drop_columns("members").add_column(0, "code", [codes])

        sizes, members = flat(found["members"])
        level = pc.index_in(found["level"], pa.array(levels)).to_numpy()
        dataset_codes = store.value(step("store/count", rows=dataset.item_rows))
        #: For each of the dataset's codes, its code at each level, or `NO_ITEM`.
        self._codes = np.full((dataset_codes, len(levels)), NO_ITEM, np.int32)
        self._codes[members, np.repeat(level, sizes)] = np.repeat(codes, sizes)

    def with_ancestors(self) -> tuple[tuple[int, int], ...]:
        """Each item or category, paired with each category that holds all of it."""
        pairs = []
        for lower, upper in permutations(self._codes.T, 2):
            links = np.unique(np.column_stack([lower, upper])[lower != NO_ITEM], axis=0)
            child, parent = links.T
            only_parent = np.bincount(child)[child] == 1
            pairs += links[only_parent & (parent != NO_ITEM)].tolist()
        return tuple((child, parent) for child, parent in pairs)

    def recode(self, head: pa.Array, tail: pa.Array, worth: pa.Array) -> pa.Array:
        """Packed baskets, packed again in the new codes. A category is worth what its items are."""
        sizes, old = _unpacked(head, tail)
        levels = self._codes.shape[1]
        new = self._codes.take(old, axis=0).ravel()
        offsets = levels * np.append(0, np.cumsum(sizes))
        heads, tail_sizes, tails = pack(new, offsets, len(self.items))

        worths = pa.nulls(len(sizes), pa.list_(pa.float64()))
        if (amounts := _amounts(worth, sizes)) is not None:
            sums = sums_by_item(new, offsets, amounts.repeat(levels))
            worths = nested(np.bitwise_count(heads) + tail_sizes, sums)
        columns = [heads, nested(tail_sizes, tails), worths]
        return pa.StructArray.from_arrays(columns, ["head", "tail", "worth"])


def _amounts(worth: pa.Array, sizes: Array) -> Array | None:
    """The values of all the baskets' items, end to end, or None if there are none at all."""
    lengths, given = flat(worth)
    if not len(given):
        return None
    # A basket may have no values, and an item's value may be blank: both count as 0.
    amounts = np.zeros(sizes.sum())
    amounts[np.repeat(lengths > 0, sizes)] = np.nan_to_num(given)
    return amounts


def _unpacked(head: pa.Array, tail: pa.Array) -> tuple[Array, Array]:
    """The sizes of some packed baskets, and their rising codes end to end."""
    heads = np.ascontiguousarray(head, "<u8")
    held = np.unpackbits(heads.view(np.uint8), bitorder="little").view(bool)
    tail_sizes, tail_codes = flat(tail)
    sizes = np.bitwise_count(heads).astype(np.int64) + tail_sizes
    in_tail = np.zeros(sizes.sum(), bool)
    in_tail[spans(np.cumsum(sizes) - tail_sizes, tail_sizes)] = True
    codes = np.empty(len(in_tail), np.int32)
    codes[in_tail], codes[~in_tail] = tail_codes, np.flatnonzero(held) % HEAD_BITS
    return sizes, codes


def _require_distinct(labels: pa.ChunkedArray) -> None:
    if pc.count_distinct(labels).as_py() < len(labels):
        ((twice, _),) = Counter(labels.to_pylist()).most_common(1)
        raise ConflictError(
            f"{twice!r} is a label at two of these levels. Mine them one at a time, or annotate "
            "from a column with another name."
        )
