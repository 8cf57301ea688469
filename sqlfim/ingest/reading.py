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
from sqlfim.ingest.inference import plan_for
from sqlfim.ingest.labels import is_list, one_array
from sqlfim.ingest.layouts import items_of
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.regrouping import regrouped
from sqlfim.ingest.sources import files_of, open_file
from sqlfim.ingest.tables import Source, from_python
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.times import TIMESTAMP, Times, local_dates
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
        self._database, self._threads = store.path, store.threads
        with _refusing("the source"), translated():
            self.files = files_of(source, live) or []
            data = [] if self.files else [from_python(source, options, store.path)]
        self.live = any(file.live for file in self.files)
        self._unopened = list(self.files)
        first = next((found for found in chain(data, self._opened(options)) if found.names), None)
        with _refusing(first.title if first else ""):
            self.plan = plan_for(first, options) if first else options
        self.found = first.found if first else {}
        self._first, self._rest = first, self._unopened

    def __iter__(self) -> Iterator[pa.Table]:
        return self.chunks()

    def chunks(self, hopeful: bool = False) -> Iterator[pa.Table]:
        """From the top. If `hopeful` that long rows come grouped, it may raise `ScatteredError`."""
        self.tally.clear()
        files: Iterable[Iterator[pa.Table]] = map(self._rows, self._sources())
        if self.plan.layout != "long":
            baskets: Iterable[pa.Table] = map(self._row_baskets, chain.from_iterable(files))
        elif self.plan.ids_repeat:
            baskets = chain.from_iterable(self._grouped([rows], hopeful) for rows in files)
        else:
            baskets = self._grouped(files, hopeful)
        times: dict[str, tuple[Times, pa.DataType]] | None = None
        with _refusing("the source"):
            for chunk in filter(len, baskets):
                times = self._time_columns(chunk) if times is None else times
                yield self._finished(chunk, times)

    def _time_columns(self, first: pa.Table) -> dict[str, tuple[Times, pa.DataType]]:
        """The reader and the type of the `--time` column, and of kept dates."""
        plan = self.plan
        kinds = {
            name: TIMESTAMP if name == plan.time else local_dates(one_array(first[f"kept {name}"]))
            for name in plan.kept
        }
        return {
            name: (Times(name, plan.time_format), kind)
            for name, kind in kinds.items()
            if kind is not None
        }

    def _opened(self, options: ReadOptions) -> Iterator[Source]:
        while self._unopened:
            file = self._unopened.pop(0)
            with _refusing(file.title):
                source = open_file(file, options, self.tally, self._threads)
            yield source

    def _sources(self) -> Iterator[Source]:
        """Later files are read as the first is, though each has its own separator and title."""
        self._unopened = list(self._rest)
        header = self.plan.header if self.plan.layout == "lines" else self.found.get("header")
        later = self._opened(replace(self.plan, header=header))
        return (source for source in chain([self._first], later) if source and source.names)

    def _rows(self, source: Source) -> Iterator[pa.Table]:
        """A source's rows as `item`, the basket's key columns, and the kept columns."""
        with _refusing(source.title):
            plan = self.plan if source is self._first else plan_for(source, self.plan)
            items = items_of(source, plan, self.tally)
            names = [f"key {place}" for place in range(len(plan.basket))]
            names += [f"kept {name}" for name in self.plan.kept]

            def rows(batch: pa.Table) -> pa.Table:
                item = items(batch.select(plan.item_columns(batch.column_names)))
                columns = [batch[name] for name in (*plan.basket, *plan.kept)]
                table = pa.table([item, *columns], ["item", *names])
                return _one_item_a_row(table) if plan.layout == "long" else table

            quick = self.live or plan.layout in ("long", "lines")
            yield from mapped(
                rows, filter(len, source.batches(plan)), 1 if quick else self._threads
            )

    def _grouped(self, files: Iterable[Iterable[pa.Table]], hopeful: bool) -> Iterator[pa.Table]:
        keys = len(self.plan.basket)
        if not (hopeful or self.live):
            return regrouped(files, keys, self.tally, Spool(self._database), self._threads)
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

    def _finished(self, baskets: pa.Table, times: dict[str, tuple[Times, pa.DataType]]) -> pa.Table:
        columns = {
            name: baskets[name] for name in ("items", "basket") if name in baskets.schema.names
        }
        kept = {name: one_array(baskets[f"kept {name}"]) for name in self.plan.kept}
        for name, (reader, kind) in times.items():
            kept[name] = reader.read(kept[name]).cast(kind)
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
    lists = one_array(rows["item"])
    offsets = lists.offsets.to_numpy()
    lengths = np.diff(offsets) * lists.is_valid().to_numpy(False)
    sizes = np.maximum(lengths, 1)
    places = pa.array(spans(offsets[:-1], sizes), mask=np.repeat(lengths == 0, sizes))
    others = rows.drop_columns("item").take(np.repeat(np.arange(len(rows)), sizes))
    return others.add_column(0, "item", [lists.values.take(places)])


@contextmanager
def _refusing(title: str) -> Iterator[None]:
    """Raise what the libraries raise over a bad source as an `InputError`."""
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"Cannot read {title}: {cause.rstrip('.')}.") from error
