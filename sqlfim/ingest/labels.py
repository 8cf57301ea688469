"""Values as text: item labels, basket ids and kept columns."""

import re
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.packing import Array, nested
from sqlfim.store.items import tidy

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
_TRIED_FIRST = 16


def label(value: object) -> str | None:
    """An item's label, or None for what is no item."""
    if type(value) in (str, int):  # by far the commonest, so they are spared the tests below
        return tidy(str(value)) or None
    if value is None or type(value).__name__ == "NAType" or value != value:  # pandas.NA, NaN
        return None
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    elif isinstance(value, Decimal):
        value = _plain_decimal(value)
    elif isinstance(value, bytes):
        value = _spelled_bytes(value)
    return tidy(str(value)) or None


def _plain_decimal(value: Decimal) -> str:
    """With no exponent, and none of the zeros that only its column's scale adds."""
    digits = f"{value:f}" if value else "0"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _spelled_bytes(value: bytes) -> str:
    r"""As the text that they plainly are, or else with escapes such as `\x00`, so none merge."""
    with suppress(UnicodeDecodeError):
        text = value.decode()
        if text.isprintable() and text == tidy(text) and "\\" not in text:
            return text
    return re.sub(rb"[^!-\[\]-~]", lambda byte: b"\\x%02X" % ord(byte[0]), value).decode()


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_nested(kind) and hasattr(kind, "value_type")


def one_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column as one array, with no copy if it is one already."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def value_type(values: pa.Array) -> pa.DataType:
    """The type of an array's values, whether or not they are held in a dictionary."""
    return values.type.value_type if pa.types.is_dictionary(values.type) else values.type


def decoded(values: pa.Array) -> pa.Array:
    """The values themselves, where they are held in a dictionary."""
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


def hashable(values: pa.Array) -> pa.Array:
    """The values, or their text if they are of a type that Arrow cannot hash, such as UUID."""
    return as_text(values) if isinstance(values.type, pa.BaseExtensionType) else values


def widened(values: pa.Array) -> pa.Array:
    """Short floats as the doubles that they print as: a 32-bit 4.99 is 4.99, not 4.9899998."""
    if values.type == pa.float16():
        values = values.cast(pa.float32())
    return values.cast(pa.string()).cast(pa.float64()) if values.type == pa.float32() else values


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
        distinct = widened(values).dictionary_encode()
        labels = pa.array(map(label, distinct.dictionary.to_pylist()), pa.string())
        return labels.take(distinct.indices)
    text = pc.utf8_trim_whitespace(values.cast(pa.string()))
    filled = pc.binary_length(text).cast(pa.bool_())
    return text if filled.false_count == 0 else pc.if_else(filled, text, None)


def as_labels(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Each value as `label` spells it."""
    values = widened(decoded(one_array(column)))
    return pa.array(map(label, values.to_pylist()), pa.string())


def as_integers(text: pa.Array) -> pa.Array | None:
    """The text as integers, if each is spelled as an integer is printed: not 007, not +7."""
    try:
        numbers = cast_or_fail_fast(text, pa.int64())
    except pa.ArrowInvalid:
        return None
    # Only text that starts with a sign or a zero can be another spelling of its number.
    suspects = np.flatnonzero(first_bytes(text) <= ord("0"))
    as_printed = numbers.take(suspects).cast(pa.string())
    return numbers if as_printed.equals(text.take(suspects)) else None


def cast_or_fail_fast(text: pa.Array, kind: pa.DataType) -> pa.Array:
    """Arrow is slow to fail a cast, since it tries every value. So a few values go first."""
    text[:_TRIED_FIRST].cast(kind)
    return text.cast(kind)


def first_bytes(text: pa.Array) -> Array:
    """The first byte of each string, or 0 if it has none."""
    _, offsets, data = text.buffers()
    if not data:
        return np.zeros(len(text), np.uint8)
    starts = np.frombuffer(offsets, np.int32)[text.offset : text.offset + len(text) + 1]
    first: Array = np.frombuffer(data, np.uint8).take(starts[:-1], mode="clip")
    is_filled = starts[1:] > starts[:-1]
    return np.where(is_filled, first, 0)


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
