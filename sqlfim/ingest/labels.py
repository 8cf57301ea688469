"""Values as text: item labels, basket ids and kept columns."""

import unicodedata
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.packing import Array, nested

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def label(value: object) -> str | None:
    """An item's label, or None for what is no item."""
    if value is None or type(value).__name__ == "NAType" or value != value:  # pandas.NA, NaN
        return None
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    elif isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", str(value).strip()) or None


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_nested(kind) and hasattr(kind, "value_type")


def one_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column as one array, with no copy if it is one already."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Each value as trimmed text, and NULL where it is blank."""
    values = one_array(column)
    if pa.types.is_dictionary(values.type):
        if len(values.dictionary) > len(values):
            return as_text(values.dictionary.take(values.indices))
        return as_text(values.dictionary).take(values.indices)
    if pa.types.is_integer(values.type) or values.type in (pa.bool_(), pa.null()):
        return values.cast(pa.string())
    if pa.types.is_temporal(values.type) and not pa.types.is_duration(values.type):
        if pa.types.is_timestamp(values.type):
            with suppress(pa.ArrowInvalid):  # whole seconds have no zeros to cut
                return values.cast(pa.timestamp("s", values.type.tz)).cast(pa.string())
        return pc.replace_substring_regex(values.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
    if not is_text(values.type):
        if pa.types.is_nested(values.type) or isinstance(values.type, pa.BaseExtensionType):
            return pa.array(map(label, values.to_pylist()), pa.string())
        distinct = values.dictionary_encode()
        labels = pa.array(map(label, distinct.dictionary.to_pylist()), pa.string())
        return labels.take(distinct.indices)
    text = pc.utf8_trim_whitespace(values.cast(pa.string()))
    filled = pc.binary_length(text).cast(pa.bool_())
    return text if filled.false_count == 0 else pc.if_else(filled, text, None)


def as_integers(text: pa.Array) -> pa.Array | None:
    """The text as integers, if each is spelled as an integer is printed: not 007, not +7."""
    try:
        text[:16].cast(pa.int64())  # a cast is slow to fail, so a few values go first
        numbers = text.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    odd = np.flatnonzero(first_bytes(text) <= ord("0"))
    return numbers if numbers.take(odd).cast(pa.string()).equals(text.take(odd)) else None


def first_bytes(text: pa.Array) -> Array:
    """The first byte of each string, or 0 if it has none."""
    _, offsets, data = text.buffers()
    if not data:
        return np.zeros(len(text), np.uint8)
    starts = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    first: Array = np.frombuffer(data, np.uint8).take(starts[:-1], mode="clip")
    return first * (starts[1:] > starts[:-1])


def as_array(values: list[Any]) -> pa.Array:
    """Python values as an array. Those of mixed types become their labels."""
    with suppress(pa.ArrowException, OverflowError, TypeError):
        array = pa.array(values)
        if not pa.types.is_floating(array.type):  # which may hide a True, or round an integer
            return array
    if any(isinstance(value, COLLECTIONS) for value in values):
        return as_lists([v if isinstance(v, COLLECTIONS) else [v] for v in values])
    return pa.array(map(label, values), pa.string())


def as_lists(baskets: list[Any]) -> pa.Array:
    """Python collections as an array of lists."""
    values = as_array(list(chain.from_iterable(baskets)))
    return nested(np.fromiter(map(len, baskets), np.int32), one_array(values))


def all_are(text: pa.Array, pattern: str) -> bool:
    """Whether there are values, and each matches the pattern from end to end."""
    return bool(pc.all(pc.match_substring_regex(text.unique(), f"^({pattern})$")).as_py())
