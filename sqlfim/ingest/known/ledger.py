"""What a dataset or a stream has taken from files: its rows in `sqlfim_store.known_files`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal, Self

import pyarrow as pa

from sqlfim.ingest.known.snapshots import Snapshot, Stamp, digest_of
from sqlfim.ingest.options import ReadOptions
from sqlfim.store.steps import Sql, compose, identifier, step
from sqlfim.store.store import Store

#: How many earlier states of a growing file are remembered, so that a copy of one is known.
STATES_KEPT = 100


@dataclass(frozen=True)
class Known:
    """One state of a file, under one name. The table's definition says what each field is."""

    file_id: int | None = None
    path: str | None = None
    sheet: str | None = None
    separator: str | None = None
    bytes: int = 0
    digest: str | None = None
    opening_digest: str | None = None
    opening_bytes: int = 0
    inode: int | None = None
    disk_bytes: int | None = None
    changed_ns: int | None = None
    finished: bool = True
    baskets: int = 0
    baskets_digest: int = 0
    last_basket: str | None = None

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.inode, self.disk_bytes, self.changed_ns)

    def seen_as(self, file: Snapshot) -> Self:
        """The same file, with the name and the content that it has now."""
        return replace(
            self,
            path=str(file.path) if file.path else None,
            separator=self.separator or file.separator,
            bytes=file.length,
            digest=file.digest,
            opening_digest=digest_of(opening := file.opening[: file.length]),
            opening_bytes=len(opening),
            **file.stamp._asdict(),
        )


@dataclass(frozen=True)
class Ledger:
    store: Store
    owner: Literal["dataset_id", "stream_id"]
    owner_id: int
    #: How the files that it gains are being read.
    options: ReadOptions | None = None

    def rows(self, condition: str = "true", **values: Any) -> list[Known]:
        """In the order in which the files came, and each file's states from the shortest."""
        found = self.store.arrow(self._step("known_files", condition=compose(condition, **values)))
        present = ({k: v for k, v in row.items() if v is not None} for row in found.to_pylist())
        return [Known(**row) for row in present]

    def add(self, rows: Iterable[Known]) -> list[Known]:
        """Store some rows, and give them back, each with a `file_id` if it had none."""
        rows = list(rows)
        if not rows:
            return rows
        with self.store.transaction():
            has_old_files = any(row.file_id for row in rows)
            # New ids come first, since the rows that are dropped may have the highest so far.
            if not all(row.file_id for row in rows):
                ids = count(self.store.value(step("ingest/last_file_id")) + 1)
                rows = [row if row.file_id else self._as_new(row, next(ids)) for row in rows]
            if has_old_files:
                dropped = self._step("drop_known_files", rows=_table(rows), states_kept=STATES_KEPT)
                self.store.run(dropped)
            self.store.run(self._step("add_known_files", rows=_table(rows)))
        return rows

    def _as_new(self, row: Known, file_id: int) -> Known:
        given = self.options or ReadOptions.of()
        separator = given.separator or row.separator
        return replace(row, file_id=file_id, sheet=given.sheet, separator=separator)

    def _step(self, name: str, **arguments: Any) -> Sql:
        owner = {"owner": identifier(self.owner), "owner_id": self.owner_id}
        return step(f"ingest/{name}", **owner, **arguments)


def of_sheet(known: Iterable[Known], sheet: str | None) -> list[Known]:
    """The rows that bear on reading a `sheet`, since a workbook's other sheets are other data."""
    return [row for row in known if sheet is None or row.sheet in (None, sheet)]


def _table(rows: list[Known]) -> pa.Table:
    columns = {name: [getattr(row, name) for row in rows] for name in vars(rows[0])}
    return pa.table({**columns, "baskets_digest": pa.array(columns["baskets_digest"], pa.uint64())})
