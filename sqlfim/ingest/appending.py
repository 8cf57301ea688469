"""Makes an append read its source as the loads before it did, or refuses it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlfim.errors import ConflictError, SqlfimError
from sqlfim.ingest.known.snapshots import Snapshot
from sqlfim.ingest.options import ReadOptions, flags
from sqlfim.ingest.reading import Reading, read
from sqlfim.kinds import texts
from sqlfim.store.datasets import Dataset
from sqlfim.store.expressions import column_meant
from sqlfim.store.steps import step
from sqlfim.store.store import Store

#: A column of another name holds the same kind of item if this share of its entries are known.
KNOWN_SHARE = 0.5


def as_before(options: ReadOptions, old: Dataset | None) -> ReadOptions:
    """An append keeps the columns, reads the dates and folds case as the dataset always has."""
    if old is None:
        return options
    formats = texts(old.settings.get("time_format"), "--time-format")
    return replace(
        options,
        fold_case=options.fold_case or old.folds_case,
        keep=options.keep or tuple(name for name in old.kept if name != old.time_column),
        time=options.time or old.time_column,
        time_format=(*formats, *options.time_format),
    )


def read_as_before(
    store: Store, files: list[Snapshot], options: ReadOptions, old: Dataset | None
) -> Reading:
    """Files that have the dataset's columns of baskets and items are read by those."""
    columns = old.settings.get("columns") if old else None
    if columns and options.layout in (None, columns["layout"]):
        basket, item = (
            getattr(options, name) or tuple(columns[name]) for name in ("basket", "item")
        )
        with suppress(SqlfimError):
            alike = replace(options, layout=columns["layout"], basket=basket, item=item)
            return read(store, files, alike)
    return read(store, files, options)


def settings_after(old: Dataset | None, reading: Reading) -> dict[str, Any]:
    """The dataset's settings once it holds what was read."""
    plan = reading.plan
    settings = dict(old.settings if old else {}, fold_case=plan.fold_case, time=plan.time)
    settings["time_format"] = reading.times.formats or settings.get("time_format")
    if _names_its_items(reading):
        columns = {"layout": plan.layout, "basket": plan.basket, "item": plan.item}
        settings.setdefault("columns", columns)
    return settings


def refuse_other_items(store: Store, old: Dataset | None, new: Dataset, reading: Reading) -> None:
    """Refuse items from a column of another name, unless most of them are the dataset's own."""
    before = old.settings.get("columns", {}).get("item") if old else None
    given = reading.plan.item
    if not (old and before and _names_its_items(reading)):
        return
    if all(column_meant(name, before) for name in given):
        return
    added = step("ingest/entries", table=new.table, first=old.next_position, items=new.item_rows)
    ((entries, of_known_items),) = store.rows(added)
    if of_known_items < KNOWN_SHARE * entries:
        raise ConflictError(
            f"{old.name!r} was loaded with {flags({'item': before})}, and "
            f"{flags({'item': given})} holds other items, so nothing was added. Give the column "
            "that has the same kind of item, or rename this one if it does."
        )


def _names_its_items(reading: Reading) -> bool:
    has_header = reading.found.get("header", True)
    return bool(has_header and reading.plan.layout in ("long", "list") and reading.plan.item)
