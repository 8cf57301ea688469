"""What a window remembers between batches, and how that goes to its tables and comes back.

Each kind of window declares a `State`. Every name in it is that of a table or a column in
`sqlfim_store` (see migrations/format2/3_streams.sql), and it has three shapes:

    a plain field    a column of the stream's one row in `TABLE`
    `per_member()`   a column of `MEMBER_TABLE`, which has a row for each tracked itemset
    `series(...)`    a table with a row for each tracked itemset under each of some keys
"""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from sqlfim.packing import Array
from sqlfim.store.steps import compose, identifier, joined
from sqlfim.store.store import Store
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.tracked import Renewal, Tracked


@dataclass(frozen=True)
class Turnover:
    """How the members have changed since the last commit."""

    #: The present members' ids, whether each of them is new, and the ids of those that have left.
    ids: Array
    joined: Array
    left: Array

    @classmethod
    def between(cls, stored_ids: Array, ids: Array) -> Self:
        return cls(ids, ids > stored_ids.max(initial=-1), stored_ids[~np.isin(stored_ids, ids)])


@dataclass
class Series:
    """A vector under each key, stored as rows of (member, `key`, `value`).

    A member whose number is `missing` has no row. A commit writes only what has changed: the keys
    that were set, and the members that have joined.
    """

    table: str
    key: str
    value: str
    missing: float

    def __post_init__(self) -> None:
        self._vectors: dict[int, Array] = {}
        self._members = 0
        self._stored_keys: set[int] = set()
        self._unchanged_keys: set[int] = set()

    def __getitem__(self, key: int) -> Array:
        return self._vectors[key] if key in self._vectors else np.full(self._members, self.missing)

    def __setitem__(self, key: int, vector: Array) -> None:
        self._vectors[int(key)] = vector
        self._unchanged_keys.discard(key)

    def drop(self, key: int) -> None:
        self._vectors.pop(key, None)
        self._unchanged_keys.discard(key)

    def fill(self, key: int, joined: Array, values: Array) -> None:
        """Give values to members that have just `joined`."""
        self._vectors.setdefault(int(key), self[key])[joined] = values

    def follow(self, renewal: Renewal) -> None:
        self._members = len(renewal.family)
        self._vectors = {k: renewal.carried(v, self.missing) for k, v in self._vectors.items()}

    def load(self, store: Store, record: StreamRecord, tracked: Tracked) -> None:
        rows = record.select(store, self.table)
        ids, values = rows["member"].to_numpy(), rows[self.value].to_numpy()
        keys, which = np.unique(rows[self.key].to_numpy(), return_inverse=True)
        vectors = np.full((len(keys), len(tracked)), self.missing)
        vectors[which, tracked.ids.searchsorted(ids)] = values
        self._members, self._vectors = len(tracked), dict(zip(keys.tolist(), vectors, strict=True))
        self._mark_stored()

    def save(self, store: Store, record: StreamRecord, turnover: Turnover) -> None:
        record.remove_among(
            store, self.table, self.key, [*self._stored_keys - self._unchanged_keys]
        )
        if self._unchanged_keys:
            record.remove_among(store, self.table, "member", turnover.left)
        parts = []
        for key, vector in self._vectors.items():
            unsaved = turnover.joined if key in self._unchanged_keys else slice(None)
            ids, values = turnover.ids[unsaved], vector[unsaved]
            if not (present := ~np.isnan(values) & (values != self.missing)).all():
                ids, values = ids[present], values[present]
            parts.append((ids, np.full(len(ids), key), values))
        if parts:
            columns = [*map(np.concatenate, zip(*parts, strict=True))]
            record.insert(store, self.table, pa.table(columns, ["member", self.key, self.value]))
        self._mark_stored()

    def _mark_stored(self) -> None:
        self._stored_keys, self._unchanged_keys = set(self._vectors), set(self._vectors)


def per_member() -> Any:
    """A field that is a vector. It is NaN for a member that has just joined, and stored as NULL."""
    return field(default_factory=lambda: np.empty(0), metadata={"shape": "per_member"})


def series(table: str, *, key: str, value: str, missing: float = np.nan) -> Any:
    """A field that is a `Series`."""
    return field(
        default_factory=lambda: Series(table, key, value, missing), metadata={"shape": "series"}
    )


@dataclass(slots=True)
class State:
    """The base of the windows' states. Their slots make a misspelt name an error."""

    TABLE: ClassVar[str]
    MEMBER_TABLE: ClassVar[str]

    @classmethod
    def load(cls, store: Store, record: StreamRecord, tracked: Tracked) -> Self:
        own_rows = record.select(store, cls.TABLE).to_pylist(maps_as_pydicts="strict")
        state = cls(**own_rows[0]) if own_rows else cls()
        if vectors := state._shaped("per_member"):
            rows = record.select(store, cls.MEMBER_TABLE)
            ids = rows["member"].to_numpy()
            for name in vectors:
                setattr(state, name, tracked.vector(ids, rows[name].to_numpy()))
        for each in state._shaped("series").values():
            each.load(store, record, tracked)
        return state

    def save(self, store: Store, record: StreamRecord, turnover: Turnover) -> None:
        """Write it, with the batches that come after those of the `record`."""
        plain = self._shaped(None)
        if not record.batches:
            record.insert(store, self.TABLE, pa.table({name: [None] for name in plain}))
        assignments = (
            compose("$column = $value", column=identifier(name), value=value)
            for name, value in plain.items()
        )
        record.set(store, self.TABLE, joined(", ", assignments))
        if vectors := self._shaped("per_member"):
            columns = {name: pa.array(each, from_pandas=True) for name, each in vectors.items()}
            record.replace(store, self.MEMBER_TABLE, pa.table({"member": turnover.ids, **columns}))
        for each in self._shaped("series").values():
            each.save(store, record, turnover)

    def follow(self, renewal: Renewal) -> None:
        """Carry each member's numbers over to its place in a new family."""
        for name, vector in self._shaped("per_member").items():
            setattr(self, name, renewal.carried(vector))
        for each in self._shaped("series").values():
            each.follow(renewal)

    def _shaped(self, shape: str | None) -> dict[str, Any]:
        chosen = (each.name for each in fields(self) if each.metadata.get("shape") == shape)
        return {name: getattr(self, name) for name in chosen}
