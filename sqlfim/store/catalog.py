"""Catalog rows as frozen records: each dataclass mirrors one table in `sqlfim_store`."""

import json
from dataclasses import fields, replace
from functools import cache
from typing import Any, ClassVar, Self

from sqlalchemy import ColumnClause, TableClause, column, func, select, table

from sqlfim.store.store import Store


class Record:
    """A row of the table `TABLE`. Its first field is its id, and `JSON` fields are kept as text."""

    TABLE: ClassVar[str]
    JSON: ClassVar[tuple[str, ...]] = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def all(cls, store: Store, **equal: Any) -> list[Self]:
        """The rows whose columns have the given values, oldest first."""
        rows = cls._table()
        found = store.catalog(select(rows).filter_by(**equal).order_by(rows.c[0]))
        return [cls(**cls._convert(json.loads, dict(row))) for row in found]

    @classmethod
    def create(cls, store: Store, **values: Any) -> Self:
        """Add a row. Its id comes from a sequence, so it is never one that was used before."""
        key = fields(cls)[0].name
        (next_id,) = store.catalog(select(func.nextval(f"sqlfim_store.{key}s").label(key)))
        record = cls(**dict(next_id), **values)
        store.catalog(cls._table().insert().values(cls._convert(json.dumps, vars(record))))
        return record

    def update(self, store: Store, **changes: Any) -> Self:
        statement = self._table().update().filter_by(**self._key())
        store.catalog(statement.values(self._convert(json.dumps, changes)))
        return replace(self, **changes)

    def delete(self, store: Store, *owned: str) -> None:
        """Remove the row, and the rows that carry its id in the `owned` tables."""
        with store.transaction():
            for name in (*owned, self.TABLE):
                rows = table(name, *map(column, self._key()), schema="sqlfim_store")
                store.catalog(rows.delete().filter_by(**self._key()))

    @classmethod
    @cache  # SQLAlchemy knows a statement that it has compiled only if its table is the same object
    def _table(cls) -> TableClause:
        columns: list[ColumnClause[Any]] = [column(field.name) for field in fields(cls)]
        return table(cls.TABLE, *columns, schema="sqlfim_store")

    def _key(self) -> dict[str, int]:
        key = fields(self)[0].name
        return {key: getattr(self, key)}

    @classmethod
    def _convert(cls, convert: Any, values: dict[str, Any]) -> dict[str, Any]:
        return {
            name: convert(value) if name in cls.JSON and value is not None else value
            for name, value in values.items()
        }
