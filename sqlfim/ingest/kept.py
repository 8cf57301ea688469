"""Finds the SQL type of each kept column: the narrowest that all of its values fit."""

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import ConflictError
from sqlfim.ingest.cells import as_flags, as_iso_times, distinct_text
from sqlfim.ingest.labels import all_are, as_integers, as_text, decoded, value_type, widened
from sqlfim.ingest.tally import Tally
from sqlfim.store import basket_tables
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import step
from sqlfim.store.store import Store

_ARROW_TYPES = {
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "BOOLEAN": pa.bool_(),
    "DATE": pa.date32(),
    "TIMESTAMP": pa.timestamp("us"),
    "VARCHAR": pa.string(),
}
_SQL_TYPES = {kind: name for name, kind in _ARROW_TYPES.items()}
#: The type that holds the values of two others. For any other two, it is text.
_WIDER = {frozenset({"BIGINT", "DOUBLE"}): "DOUBLE", frozenset({"DATE", "TIMESTAMP"}): "TIMESTAMP"}
#: No leading zeros and no exponents, as codes have, and no more digits than a double holds.
_DECIMAL = r"-?(0|[1-9]\d{0,14})(\.\d+)?"
#: A double holds every integer up to this one, and would merge some larger ones.
_LARGEST_EXACT = 2**53


class KeptColumns:
    """Sees the new values of the kept columns, and then gives them their types."""

    def __init__(self, old: Dataset | None, time: str | None) -> None:
        self._old, self._time = old, time
        self._names = list(old.kept) if old else None
        self._seen: dict[str, set[str]] = {}
        self._has_long_integers: set[str] = set()

    @property
    def are_settled(self) -> bool:
        """Whether no more values can change a type: text holds anything, and a time is a time."""
        texts = {name for name, kinds in self._seen.items() if "VARCHAR" in kinds}
        return all(name == self._time or name in texts for name in self._names or ())

    def take(self, chunk: pa.Table) -> pa.Array | None:
        """A chunk's kept columns, if it has any. Text stays as it is spelled, for now."""
        fields = chunk["kept"].combine_chunks() if "kept" in chunk.schema.names else None
        names = [] if fields is None else [field.name for field in fields.type]
        if self._names is None:
            self._names = names
        if set(names) != set(self._names):
            wanted = ", ".join(map(repr, self._names)) or "no columns"
            raise ConflictError(f"The dataset keeps {wanted}: --keep the same, or use --replace.")
        if fields is None:
            return None
        columns = [self._noted(name, _standard(fields.field(name))) for name in self._names]
        return pa.StructArray.from_arrays(columns, self._names)

    def types(self, store: Store, tally: Tally) -> dict[str, str]:
        """Each column's type, for the old values and the new together."""
        return {name: self._type(store, name, tally) for name in self._names or ()}

    def _noted(self, name: str, values: pa.Array) -> pa.Array:
        typed = _parsed(values.dictionary) if pa.types.is_dictionary(values.type) else values
        # A `--time` column is one of times even while it is blank.
        if typed.null_count < len(typed) or pa.types.is_timestamp(values.type):
            self._seen.setdefault(name, set()).add(_SQL_TYPES[typed.type])
            if typed.type == pa.int64() and _are_long(*pc.min_max(typed).as_py().values()):
                self._has_long_integers.add(name)
        return values

    def _type(self, store: Store, name: str, tally: Tally) -> str:
        seen, is_long = self._seen.get(name, set()), name in self._has_long_integers
        before = self._old.kept[name] if self._old else None
        if self._old and before and seen - {before}:
            column = basket_tables.kept_value(self._old.kept, name)
            (ends,) = store.rows(step("store/value_range", rows=self._old.rows, column=column))
            if None in ends:  # blanks alone never fixed its type
                before = None
            is_long |= before == "BIGINT" and _are_long(*map(int, ends))
        kinds = seen | {before} if before else seen
        kind = min(kinds) if len(kinds) == 1 else _WIDER.get(frozenset(kinds), "VARCHAR")
        kind = "VARCHAR" if kind == "DOUBLE" and is_long else kind
        if kind == "VARCHAR" and before not in (None, kind):
            tally.say(f"The kept column {name!r} was {before}. It now holds text, and is VARCHAR.")
        return kind


def typed_as(types: dict[str, str], kept: pa.Array) -> pa.Array:
    """What `take` gave, as the struct that is stored."""
    columns = [_cast(kept.field(name), _ARROW_TYPES[kind]) for name, kind in types.items()]
    return pa.StructArray.from_arrays(columns, list(basket_tables.field_names(types).values()))


def _standard(values: pa.Array) -> pa.Array:
    """In one of the stored types, or else as a dictionary of text. Times become UTC."""
    kind = value_type(values)
    if pa.types.is_timestamp(kind):
        return decoded(values).cast(pa.timestamp("us"), safe=False)
    if pa.types.is_date(kind):
        return decoded(values).cast(pa.date32(), safe=False)
    if pa.types.is_floating(kind):
        numbers = widened(decoded(values))
        return pc.if_else(pc.is_nan(numbers), None, numbers)
    if pa.types.is_signed_integer(kind):
        return decoded(values).cast(pa.int64())
    text, places = distinct_text(values if kind == pa.string() else as_text(values))
    return pa.DictionaryArray.from_arrays(places, text)


def _parsed(text: pa.Array) -> pa.Array:
    """Text in the type that all of it spells, or else as it is."""
    if (integers := as_integers(text)) is not None:
        return integers
    if all_are(text, _DECIMAL):
        return text.cast(pa.float64())
    readings = (read(text) for read in (as_flags, as_iso_times))
    return next((typed for typed in readings if typed is not None), text)


def _cast(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        return as_text(values)
    if pa.types.is_dictionary(values.type):
        values = _parsed(values.dictionary).take(values.indices)
    return pa.nulls(len(values), kind) if values.null_count == len(values) else values.cast(kind)


def _are_long(least: int, greatest: int) -> bool:
    return max(-least, greatest) > _LARGEST_EXACT
