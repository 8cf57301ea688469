"""What a load takes from the rows besides their items: values, names, categories and ranges."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from sqlfim.errors import ConflictError, ParameterError
from sqlfim.ingest import ranges
from sqlfim.ingest.inference import plan_for
from sqlfim.ingest.labels import one_array
from sqlfim.ingest.names import resolve
from sqlfim.ingest.options import DatasetOptions, ReadOptions
from sqlfim.ingest.products import Products
from sqlfim.ingest.tables import Source
from sqlfim.ingest.tally import Tally
from sqlfim.store.expressions import column_meant


def planned(source: Source, options: ReadOptions) -> DatasetOptions:
    """The options in full for one source: inferred, remembered, and spelled as the source does."""
    if not isinstance(options, DatasetOptions):
        options = DatasetOptions(**vars(options), no_bin=True)
    options = _with_columns_of(source.names, options)
    by_row = bool(options.value or options.item_name or options.category)
    has_ranges = options.bin or (options.earlier or {}).get("edges")
    layout = options.layout or ("long" if by_row else "categorical" if has_ranges else None)
    # Inference must not take a column of prices, names or categories for the items.
    named = {resolve(name, source.names) for name in options.named}
    spoken_for = [name for name in options.detail_columns(source.names) if name not in named]
    common = {name: getattr(options, name) for name in ReadOptions.declared()}
    common |= {"layout": layout, "ignore": (*options.ignore, *spoken_for)}
    inferred = plan_for(source, ReadOptions(**common))
    ignore = tuple(name for name in inferred.ignore if name not in spoken_for)
    plan = replace(options, **vars(replace(inferred, ignore=ignore)))
    if by_row and (plan.layout != "long" or len(plan.item) != 1):
        raise ParameterError(
            "--value, --item-name and --category need a row for each item of a basket: "
            "--layout long, with one --item. `sqlfim annotate` adds names and categories to any "
            "dataset."
        )
    if plan.bin and plan.layout != "categorical":
        raise ParameterError("--bin is for --layout categorical, whose items are column=value.")
    return plan


def _with_columns_of(names: Sequence[str], options: DatasetOptions) -> DatasetOptions:
    """An append does as the loads before it did, but needs no column of names or categories."""
    earlier = options.earlier or {}

    def found(given: Iterable[str | None], remembered: Iterable[str | None]) -> tuple[str, ...]:
        columns = [resolve(name, names) for name in given if name]
        still_there = (column_meant(name, names) for name in remembered if name)
        return tuple(dict.fromkeys(columns or filter(None, still_there)))

    return replace(
        options,
        where=options.where or earlier.get("where"),
        value=options.value or earlier.get("value"),
        item_name=next(iter(found([options.item_name], [earlier.get("item_name")])), None),
        category=found(options.category, earlier.get("category", ())),
    )


class Details:
    """What one reading has found out. `edges` has those of each column that is cut into ranges."""

    def __init__(self, plan: DatasetOptions) -> None:
        self._plan = plan
        self.products = Products()
        self.edges: dict[str, list[float]] = {}

    @property
    def recipe(self) -> dict[str, Any]:
        """What a later append must do alike."""
        plan = self._plan
        used = {name: getattr(plan, name) for name in ("where", "value", "item_name", "category")}
        used |= {"edges": self.edges, "is_categorical": plan.layout == "categorical"}
        return {**(plan.earlier or {}), **{name: value for name, value in used.items() if value}}

    def describe(self, items: pa.Array, rows: pa.Table, plan: DatasetOptions) -> None:
        """Note the names and the categories that some rows give their items."""
        if plan.item_name or plan.category:
            self.products.add(items, rows, plan.item_name, plan.category)

    def choose_edges(
        self, first: Source, rows: Callable[[list[str]], Iterable[pa.Table]], tally: Tally
    ) -> None:
        """Settle the ranges. `rows(columns)` reads those columns of the whole source."""
        plan = self._plan
        if plan.layout != "categorical":
            return
        columns = plan.item_columns(first.names)
        asked = ranges.asked_for(plan.bin, first.names)
        if other := asked.keys() - columns:
            raise ParameterError(f"--bin cuts a column of items, and {min(other)!r} is not one.")
        if plan.earlier is not None:
            self.edges = _edges_as_before(asked, plan.earlier.get("edges", {}))
            return
        counted = [name for name in columns if name in asked and not asked[name]]
        if not plan.no_bin:
            counted += [n for n in columns if n not in asked and _may_be_a_measure(first, n)]
        censuses = {name: ranges.Census() for name in counted}
        for batch in rows(counted) if counted else ():
            for name, census in censuses.items():
                census.add(one_array(batch[column_meant(name, batch.column_names)]))
        for name in columns:
            if name in asked:
                self.edges[name] = asked[name] or censuses[name].edges()
            elif name in censuses and censuses[name].is_a_measure:
                self.edges[name] = censuses[name].edges()
                listed = ", ".join(censuses[name].filled_ranges(self.edges[name]))
                tally.say(f"{name!r} is cut into ranges, unless you give --no-bin: {listed}.")

    def in_ranges(self, cells: pa.Table) -> pa.Table:
        """A categorical table's columns of items, with ranges in place of their numbers."""
        for column, edges in self.edges.items():
            if name := column_meant(column, cells.column_names):
                cut = ranges.cut(one_array(cells[name]), edges, name)
                cells = cells.set_column(cells.column_names.index(name), name, cut)
        return cells


def _may_be_a_measure(source: Source, name: str) -> bool:
    """By its name and its first rows. Only such columns are read an extra time, to be counted."""
    first_rows = ranges.Census()
    cells = [cell if isinstance(cell, str | None) else "a list" for cell in source.sample[name]]
    first_rows.add(pa.array(cells, pa.string()))
    return first_rows.is_numeric and not ranges.is_named_like_a_code(name)


def _edges_as_before(
    asked: dict[str, list[float] | None], earlier: dict[str, list[float]]
) -> dict[str, list[float]]:
    for name, edges in asked.items():
        before = column_meant(name, earlier)
        if before is None or edges not in (None, earlier[before]):
            has = ", ".join(ranges.range_names(earlier[before])) if before else "no ranges"
            raise ConflictError(
                f"An append cuts columns as the dataset does, which has {has} for {name!r}. "
                "Leave out --bin, or use --replace."
            )
    return dict(earlier)
