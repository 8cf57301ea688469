"""Values as text: item labels, basket ids and kept columns."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc


def label(value: object) -> str | None:
    """An item's label, or None for what is no item."""
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", str(value).strip()) or None


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_nested(kind) and hasattr(kind, "value_type")


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column as one array, with no copy if it is one already."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Each value as trimmed text, and NULL where it is blank."""
    values = whole(column)
    if pa.types.is_dictionary(values.type):
        if len(values.dictionary) > len(values):
            return as_text(values.dictionary.take(values.indices))
        return as_text(values.dictionary).take(values.indices)
    if pa.types.is_integer(values.type):
        return values.cast(pa.string())
    if pa.types.is_temporal(values.type) and not pa.types.is_duration(values.type):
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
        # A cast that fails is slow, so a few values go first.
        text[:16].cast(pa.int64())
        numbers = text.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    return numbers if numbers.cast(pa.string()).equals(text) else None
