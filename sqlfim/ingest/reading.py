"""The one pipeline from a source to chunks of whole baskets."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError
from sqlfim.ingest import grouping
from sqlfim.ingest.details import Details, planned
from sqlfim.ingest.formulas import Formulas
from sqlfim.ingest.labels import as_text, is_list, one_array
from sqlfim.ingest.layouts import items_of
from sqlfim.ingest.names import resolve
from sqlfim.ingest.objects import from_python
from sqlfim.ingest.options import DatasetOptions, ReadOptions
from sqlfim.ingest.products import Products
from sqlfim.ingest.regrouping import regrouped
from sqlfim.ingest.sources import files_of, open_file
from sqlfim.ingest.tables import WORTH, Source
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.times import TimeColumns
from sqlfim.packing import spans
from sqlfim.store.faults import translated
from sqlfim.store.flow import Spool, mapped
from sqlfim.store.store import Store


def read(store: Store, source: Any, options: ReadOptions, *, live: bool = False) -> "Reading":
    """Open a source, and settle how to read it. Iterating then needs nothing of `store`.

    With `live`, a pipe is read as its lines arrive, and a long basket in it is a run of rows with
    one id. Any other source gives a basket for each id, in the order of first appearance.
    """
    return Reading(store, source, options, live)


class Reading:
    """Iterates over chunks. `plan` is the options with what was inferred filled in."""

    def __init__(self, store: Store, source: Any, options: ReadOptions, live: bool) -> None:
        self.tally = Tally()
        #: Once rows are read, the type of the one `--basket` column, if the source has types.
        self.id_type: pa.DataType | None = None
        self._database, self._threads = store.path, store.threads
        with refusing("the source"), translated():
            self.files = files_of(source, live) or []
            data = [] if self.files else [from_python(source, options, store.path)]
        self.live = any(file.live for file in self.files)
        self._unopened = list(self.files)
        first = next((found for found in chain(data, self._opened(options)) if found.names), None)
        self._first, self._rest = first, self._unopened
        self._plan = DatasetOptions(**vars(options))
        with refusing(first.title if first else ""):
            self._plan = planned(first, options) if first else self._plan
        self.plan = replace(options, **{name: getattr(self._plan, name) for name in vars(options)})
        self.found = first.found if first else {}
        self.details = Details(self._plan)
        formats = options.time_format if first else ()
        self.times = TimeColumns(self.plan.time, first.names if first else (), formats)
        self._formulas = Formulas(self.times)
        if first:
            self.details.choose_edges(first, self._columns, self.tally)

    def __iter__(self) -> Iterator[pa.Table]:
        return self.chunks()

    def chunks(self, hopeful: bool = False) -> Iterator[pa.Table]:
        """From the top. If `hopeful` that long rows come grouped, it may raise `ScatteredError`."""
        self.tally.clear()
        self.details.products = Products()
        files: Iterable[Iterator[pa.Table]] = map(self._rows, self._sources())
        if self.plan.layout != "long":
            baskets: Iterable[pa.Table] = map(self._row_baskets, chain.from_iterable(files))
        elif self.plan.ids_repeat:
            baskets = chain.from_iterable(self._grouped([rows], hopeful) for rows in files)
        else:
            baskets = self._grouped(files, hopeful)
        with refusing("the source"):
            yield from map(self._finished, filter(len, baskets))

    def _opened(self, options: ReadOptions) -> Iterator[Source]:
        while self._unopened:
            file = self._unopened.pop(0)
            with refusing(file.title):
                source = open_file(file, options, self.tally, self._threads)
            yield source

    def _sources(self) -> Iterator[Source]:
        """Later files are read as the first is, though each has its own separator and title."""
        self._unopened = list(self._rest)
        header = self.plan.header if self.plan.layout == "lines" else self.found.get("header")
        later = self._opened(replace(self.plan, header=header))
        return (source for source in chain([self._first], later) if source and source.names)

    def _plan_of(self, source: Source) -> DatasetOptions:
        return self._plan if source is self._first else planned(source, self._plan)

    def _columns(self, wanted: list[str]) -> Iterator[pa.Table]:
        """A few columns of all the rows that pass `--where`, for a look ahead of the load."""
        for source in self._sources():
            with refusing(source.title):
                items = tuple(resolve(name, source.names) for name in wanted)
                plan = replace(self._plan_of(source), item=items, basket=(), keep=())
                yield from self._batches(source, plan)

    def _batches(self, source: Source, plan: DatasetOptions) -> Iterator[pa.Table]:
        """The rows that pass `--where`, with their `--value`."""
        where = self._formulas.on(source, plan.where, "--where")
        value = self._formulas.on(source, plan.value, "--value")
        seen = 0
        for batch in filter(len, source.batches(plan)):
            if where or value:
                row_numbers = pa.array(seen + 1 + np.arange(len(batch)))
                seen += len(batch)
            if where:
                passes = where.holds(batch, row_numbers)
                self.tally.add("left_out", passes.false_count, plan.where or "")
                batch, row_numbers = batch.filter(passes), row_numbers.filter(passes)
            if value and len(batch):
                amounts = value.amounts(batch, row_numbers)
                self.tally.add("no_value", amounts.null_count)
                batch = batch.append_column(WORTH, [amounts])
            if len(batch):
                yield batch

    def _rows(self, source: Source) -> Iterator[pa.Table]:
        """A source's rows as `item`, the basket's key columns, the kept columns, and `worth`."""
        with refusing(source.title):
            plan = self._plan_of(source)
            items = items_of(source, plan, self.tally)
            names = [f"key {place}" for place in range(len(plan.basket))]
            names += [f"kept {name}" for name in self.plan.kept]

            def rows(batch: pa.Table) -> pa.Table:
                columns = [name for name in batch.column_names if name != WORTH]
                cells = batch.select(plan.item_columns(columns))
                if plan.layout == "categorical":
                    cells = self._counting_blanks(self.details.in_ranges(cells))
                item = items(cells)
                self.details.describe(item, batch, plan)
                if len(plan.basket) == 1 and "separator" not in source.found:
                    self.id_type = batch[plan.basket[0]].type
                others = [batch[name] for name in (*plan.basket, *plan.kept)]
                table = pa.table([item, *others], ["item", *names])
                if WORTH in batch.column_names:
                    table = table.append_column("worth", batch[WORTH])
                return _one_item_a_row(table) if plan.layout == "long" else table

            quick = self.live or plan.layout in ("long", "lines")
            yield from mapped(rows, self._batches(source, plan), 1 if quick else self._threads)

    def _counting_blanks(self, cells: pa.Table) -> pa.Table:
        """The same cells, in dictionaries, where blanks are quick to count."""
        columns = {name: one_array(cells[name]) for name in cells.column_names}
        for name, column in columns.items():
            if not pa.types.is_nested(column.type):
                columns[name] = coded = column.dictionary_encode()
                if coded.null_count or as_text(coded.dictionary).null_count:
                    self.tally.add("blank_cells", as_text(coded).null_count, repr(name))
        return pa.table(columns)

    def _grouped(self, files: Iterable[Iterable[pa.Table]], hopeful: bool) -> Iterator[pa.Table]:
        keys = len(self.plan.basket)
        if not (hopeful or self.live):
            return regrouped(
                files,
                keys,
                self.tally,
                Spool(self._database),
                self._threads,
                ask_of_repeats=self.plan.ids_repeat is None,
            )
        runs = grouping.runs(chain.from_iterable(files), keys, self.tally)
        return runs if self.live else grouping.distinct(runs)

    def _row_baskets(self, rows: pa.Table) -> pa.Table:
        keys = len(self.plan.basket)
        baskets = rows.select(range(1 + keys, rows.num_columns)).add_column(
            0, "items", rows["item"]
        )
        if not keys:
            return baskets
        ids = grouping.basket_ids(rows.columns[1 : 1 + keys])
        baskets = baskets.append_column("basket", [ids])
        if ids.null_count:  # a row with neither id nor item, such as a row of units, is no basket
            real = pc.or_(ids.is_valid(), pc.greater(pc.list_value_length(rows["item"]), 0))
            baskets = baskets.filter(real)
            self.tally.add("no_id", len(rows) - len(baskets))
        return baskets

    def _finished(self, baskets: pa.Table) -> pa.Table:
        present = (name for name in ("items", "basket", "worth") if name in baskets.schema.names)
        columns = {name: baskets[name] for name in present}
        kept = self.times.read(
            {name: one_array(baskets[f"kept {name}"]) for name in self.plan.kept}
        )
        if self.plan.time:
            columns["time"] = kept[self.plan.time]
            self.tally.add("no_time", columns["time"].null_count)
        if kept:
            columns["kept"] = pa.StructArray.from_arrays(list(kept.values()), list(kept))
        return pa.table(columns)


def _one_item_a_row(rows: pa.Table) -> pa.Table:
    """Where a long row has several items, a row for each. A row that has none stays."""
    if not is_list(rows["item"].type):
        return rows
    if "worth" in rows.column_names:
        raise InputError("A row with a --value holds one item, not a list.")
    lists = one_array(rows["item"])
    offsets = lists.offsets.to_numpy()
    lengths = np.diff(offsets) * lists.is_valid().to_numpy(False)
    sizes = np.maximum(lengths, 1)
    places = pa.array(spans(offsets[:-1], sizes), mask=np.repeat(lengths == 0, sizes))
    others = rows.drop_columns("item").take(np.repeat(np.arange(len(rows)), sizes))
    return others.add_column(0, "item", [lists.values.take(places)])


@contextmanager
def refusing(title: str) -> Iterator[None]:
    """Raise what the libraries raise over a bad source as an `InputError`."""
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"Cannot read {title}: {cause.rstrip('.')}.") from error
