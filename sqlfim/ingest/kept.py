"""Kept columns as they are stored: text, with the SQL type that every value fits."""

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError
from sqlfim.ingest.labels import all_are, as_integers, as_text
from sqlfim.packing import nested

_DATE = r"\d{4}-\d\d-\d\d"
#: No leading zeros and no exponents, as codes have, and no more digits than a double holds.
_DECIMAL = r"-?(0|[1-9]\d{0,14})(\.\d+)?"
_WIDER = {frozenset({"BIGINT", "DOUBLE"}): "DOUBLE", frozenset({"DATE", "TIMESTAMP"}): "TIMESTAMP"}


class KeptColumns:
    """`types` is each column's SQL type, widened as more values come."""

    def __init__(self, types: dict[str, str] | None = None) -> None:
        self._types: dict[str, str | None] | None = None if types is None else {**types}

    @property
    def types(self) -> dict[str, str]:
        return {name: kind or "VARCHAR" for name, kind in (self._types or {}).items()}

    def stored(self, chunk: pa.Table) -> pa.Array:
        """A list of text for each basket, or NULL if nothing is kept."""
        fields = chunk["kept"].combine_chunks() if "kept" in chunk.schema.names else None
        names = [field.name for field in fields.type] if fields is not None else []
        if self._types is None:
            self._types = dict.fromkeys(names)
        if set(names) != set(self._types):
            wanted = ", ".join(map(repr, self._types)) or "no columns"
            raise ConflictError(f"The dataset keeps {wanted}: --keep the same, or use --replace.")
        if fields is None:
            return pa.nulls(len(chunk), pa.list_(pa.string()))
        texts = [self._text(name, fields.field(name), self._types) for name in self._types]
        by_basket = np.arange(len(names) * len(chunk)).reshape(len(names), -1).T.ravel()
        return nested(np.full(len(chunk), len(names)), pa.concat_arrays(texts).take(by_basket))

    @staticmethod
    def _text(name: str, values: pa.Array, types: dict[str, str | None]) -> pa.Array:
        kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
        if pa.types.is_timestamp(kind):
            values = values.cast(kind).cast(pa.timestamp("us"), safe=False)
        text, old = as_text(values), types[name]
        if old != "VARCHAR" and text.null_count < len(text):
            new = _sql_type(kind, text.drop_null())
            types[name] = (
                new if old in (None, new) else _WIDER.get(frozenset({old, new}), "VARCHAR")
            )
        return text


def _sql_type(kind: pa.DataType, text: pa.Array) -> str:
    if pa.types.is_timestamp(kind):
        return "TIMESTAMP"
    if pa.types.is_floating(kind):
        return "DOUBLE"
    if as_integers(text) is not None:
        return "BIGINT"
    if all_are(text, _DECIMAL):
        return "DOUBLE"
    if all_are(text, "(?i)true|false"):
        return "BOOLEAN"
    try:
        text[:16].cast(pa.timestamp("us"))  # a cast is slow to fail, so a few values go first
        text.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return "VARCHAR"
    if all_are(text, _DATE):
        return "DATE"
    return "TIMESTAMP" if all_are(text, _DATE + r"([ T]\d\d:\d\d.*)?") else "VARCHAR"
