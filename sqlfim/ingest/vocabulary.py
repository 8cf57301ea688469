"""Gives each item a code, and packs baskets of labels into heads and tails."""

from collections.abc import Iterable, Mapping
from itertools import islice, pairwise, repeat
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError, LimitError
from sqlfim.ingest.labels import hashable, label, one_array, widened
from sqlfim.packing import HEAD_BITS, NO_ITEM, Array, by_byte, gather, nested, pack, sums_by_item
from sqlfim.store.items import tidy

MAX_BASKET_LENGTH = 100_000
#: Integers under this are looked up in an array, and not hashed.
SMALL_INTEGERS = 1 << 24
#: Entries packed at a time, so that the arrays in between stay in the processor's cache.
PIECE = 1 << 17
#: Arrow looks up text about this many times as fast as Python, but must hash all known text anew.
ARROW_LEAD = 4

_UNSEEN = NO_ITEM - 1


class Vocabulary:
    """The items met so far. `labels[code]` is a label, and `counts[code]` its packed baskets.

    The new items of each chunk get the next codes, by falling frequency. With `fold_case`, labels
    that differ only in case are one item, under the spelling that was commonest when it was met.
    """

    def __init__(self, labels: Iterable[str] = (), fold_case: bool = False) -> None:
        self.labels = list(labels)
        self.counts = np.zeros(len(self.labels), np.int64)
        self.longest_basket = 0
        self.empty_baskets = 0
        self.repeats = 0
        self.folded: set[str] = set()
        self._key = str.casefold if fold_case else str
        self._codes: dict[str, int] = {}
        self._learn(dict(enumerate(self.labels)))
        #: The code of each value as the source spelled it, before it was trimmed or folded.
        self._spellings: dict[Any, int] = {}
        #: The same as arrays, with `_UNSEEN` after the last code.
        self._as_arrays = pa.array([], pa.string()), np.array([_UNSEEN], np.int32)
        self._by_integer = np.empty(0, np.int32)
        #: The last dictionary that was met, and the code of each of its values.
        self._by_index: tuple[pa.Array, Array] = (pa.nulls(0), self._by_integer)

    @classmethod
    def partial(cls, size: int, known: Mapping[int, str], fold_case: bool) -> Self:
        """One of `size` items, which needs the labels of just those that may be met, by code."""
        vocabulary = cls((), fold_case)
        vocabulary.labels, vocabulary.counts = [""] * size, np.zeros(size, np.int64)
        for code, text in known.items():
            vocabulary.labels[code] = text
        vocabulary._learn(known)
        return vocabulary

    def items(self) -> pa.Table:
        """(code, label, count) for the items that were packed, as `Dataset.grown` takes them."""
        codes = np.flatnonzero(self.counts).astype(np.int32)
        labels = pa.array(map(self.labels.__getitem__, codes.tolist()), pa.string())
        return pa.table({"code": codes, "label": labels, "count": self.counts[codes]})

    def spelling(self, text: str) -> str:
        """The label under which an item is known here, or else the text itself."""
        code = self._codes.get(self._key(text))
        return text if code is None else self.labels[code]

    def pack(self, baskets: pa.Array | pa.ChunkedArray, worth: pa.Array | None = None) -> pa.Table:
        """(head, tail) for each of some lists of labels.

        With a list of numbers beside each list, also `worth`: their sums, an item at a time.
        """
        lists = one_array(baskets)
        offsets = lists.offsets.to_numpy()
        codes = self.encode(lists.values[offsets[0] : offsets[-1]])
        offsets = offsets - offsets[0]
        cuts = np.searchsorted(offsets, np.arange(PIECE, len(codes), PIECE)).tolist()
        pieces = [
            pack(codes[offsets[start] : offsets[end]], offsets[start : end + 1], len(self.labels))
            for start, end in pairwise([0, *cuts, len(lists)])
        ]
        heads, lengths, tails = map(np.concatenate, zip(*pieces, strict=True))
        self._count(heads, lengths, tails, int(np.count_nonzero(codes >= 0)))
        packed = {"head": heads, "tail": nested(lengths, tails)}
        if worth is not None:
            sums = sums_by_item(codes, offsets, worth.flatten().fill_null(0).to_numpy())
            packed["worth"] = nested(np.bitwise_count(heads) + lengths, sums)
        return pa.table(packed)

    def encode(self, values: pa.Array) -> Array:
        """The code of each label, or -1 where it is blank."""
        if pa.types.is_nested(values.type):
            raise InputError(f"An item is text or a number, not {values.type}.")
        if values.null_count == len(values):
            return np.full(len(values), NO_ITEM, np.int32)
        if values.null_count:
            codes = np.full(len(values), NO_ITEM, np.int32)
            codes[values.is_valid().to_numpy(False)] = self.encode(values.drop_null())
            return codes
        if pa.types.is_integer(values.type):
            numbers = values.to_numpy()
            if numbers.min() >= 0 and (size := int(numbers.max()) + 1) <= SMALL_INTEGERS:
                self._by_integer = _extended(self._by_integer, size, _UNSEEN)
                return self._look_up(self._by_integer, numbers, None)
        values = hashable(values).dictionary_encode()
        if not values.dictionary.equals(self._by_index[0]):
            self._by_index = values.dictionary, self._recalled(values.dictionary)
        return self._look_up(self._by_index[1], values.indices.to_numpy(), values.dictionary)

    def _learn(self, known: Mapping[int, str]) -> None:
        self._codes = {self._key(text): code for code, text in known.items()}
        for code, text in known.items():
            if not text.isascii():  # a label of format 1 may still hold a no-break space
                self._codes.setdefault(self._key(tidy(text)), code)

    def _recalled(self, spellings: pa.Array) -> Array:
        """The code of each of some distinct values, or `_UNSEEN` if it was never spelled so."""
        if spellings.type != pa.string() or len(self._spellings) > ARROW_LEAD * len(spellings):
            known = map(self._spellings.get, _listed(spellings), repeat(_UNSEEN))
            return np.fromiter(known, np.int32)
        texts, codes = self._as_arrays
        if new := dict(islice(self._spellings.items(), len(texts), None)):
            added = pa.array([text if isinstance(text, str) else None for text in new], pa.string())
            texts = pa.concat_arrays([texts, added])
            codes = np.append(codes[:-1], np.array([*new.values(), _UNSEEN], np.int32))
            self._as_arrays = texts, codes
        places = pc.index_in(spellings, texts, skip_nulls=True)
        found: Array = codes.take(places.fill_null(-1).to_numpy())
        return found

    def _look_up(self, table: Array, indices: Array, dictionary: pa.Array | None) -> Array:
        """`table[indices]`, having filled in the labels that are used for the first time."""
        codes = gather(table, indices)
        if codes.min() > _UNSEEN:
            return codes
        new, counts = np.unique(indices[codes == _UNSEEN], return_counts=True)
        new = new[np.argsort(-counts, kind="stable")]
        spellings = new.tolist() if dictionary is None else _listed(dictionary.take(new))
        table[new] = found = [self._code(spelling) for spelling in spellings]
        if dictionary is not None:
            self._spellings.update(zip(spellings, found, strict=True))
        return gather(table, indices)

    def _code(self, spelling: object) -> int:
        text = label(spelling)
        if text is None:
            return NO_ITEM
        code = self._codes.setdefault(self._key(text), len(self.labels))
        if code == len(self.labels):
            self.labels.append(text)
        elif text != tidy(self.labels[code]):
            self.folded.add(text)
        return code

    def _count(self, heads: Array, lengths: Array, tails: Array, entries: int) -> None:
        """Add some packed baskets, which were made of `entries` labels, to the totals."""
        sizes = np.bitwise_count(heads) + lengths
        longest = int(sizes.max(initial=0))
        if longest > MAX_BASKET_LENGTH:
            raise LimitError(
                f"A basket has {longest:,} items, and the limit is {MAX_BASKET_LENGTH:,}: "
                "check --layout and --basket."
            )
        self.longest_basket = max(self.longest_basket, longest)
        self.empty_baskets += len(sizes) - int(np.count_nonzero(sizes))
        self.repeats += int(entries - sizes.sum())
        counts = np.bincount(tails, minlength=max(len(self.labels), HEAD_BITS))
        # For each code of the head, whether each basket has its bit.
        held = (byte & 1 << bit for byte in by_byte(heads) for bit in range(8))
        counts[:HEAD_BITS] = list(map(np.count_nonzero, held))
        counts[: len(self.counts)] += self.counts
        self.counts = counts[: len(self.labels)]


def _extended(table: Array, size: int, fill: int) -> Array:
    """The table with room for `size` entries. It at least doubles, so that growing is linear."""
    if size <= len(table):
        return table
    return np.concatenate([table, np.full(max(size - len(table), len(table)), fill, table.dtype)])


def _listed(values: pa.Array) -> list[Any]:
    # True == 1 as a dictionary key, but they are two labels.
    spellings: list[Any] = widened(values).to_pylist()
    return list(map(label, spellings)) if values.type == pa.bool_() else spellings
