"""`Database.load`."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from sqlfim.errors import ParameterError, warn
from sqlfim.ingest.options import DatasetOptions, LoadOptions
from sqlfim.kinds import Columns
from sqlfim.remote.urls import is_url
from sqlfim.store.datasets import Dataset
from sqlfim.store.faults import translated
from sqlfim.store.store import Store

if TYPE_CHECKING:
    from sqlfim.ingest.summary import Loaded


class Loading:
    """The part of `Database` that takes baskets in."""

    store: Store

    def load(
        self,
        source: Any = None,
        name: str | None = None,
        *,
        query: str | None = None,
        table: str | None = None,
        append: bool = False,
        replace: bool = False,
        again: bool = False,
        layout: str | None = None,
        basket: Columns | None = None,
        item: Columns | None = None,
        ignore: Columns | None = None,
        time: str | None = None,
        time_format: Columns | None = None,
        keep: Columns | None = None,
        where: str | None = None,
        value: str | None = None,
        item_name: str | None = None,
        category: Columns | None = None,
        bin: Columns | Mapping[str, Iterable[float] | None] | None = None,
        no_bin: bool = False,
        fold_case: bool = False,
        ids_repeat: bool = False,
        encoding: str | None = None,
        separator: str | None = None,
        list_separator: str | None = None,
        header: bool | None = None,
        skip: int | None = None,
        sheet: str | None = None,
    ) -> "Loaded":
        """Store a source's baskets as a dataset, all or nothing. Print the result for a summary.

        `source` is a path, a glob or a list of them; a list of baskets or of records; a pandas,
        Polars or Arrow table; a DuckDB relation; or a SQLAlchemy URL, with `table` or `query`. Or
        give only a `query` on this database. The layout and the columns are inferred where there
        is no real doubt. Each of the summary's notes is also given as a `DataWarning`.
        """
        from sqlfim.ingest.loading import load

        options, target = DatasetOptions.among(locals()), LoadOptions.among(locals())
        name, query, table = target.name, target.query, target.table
        url = _url_in(source)
        if url is None and (table or (source is None) == (query is None)):
            raise ParameterError("Give a source, or a --query, or a URL with --table or --query.")
        if name is None:
            name = (table or "baskets") if url else _name_of(source)
            # Appending to a dataset named after the new file would quietly start a second one.
            if append and not Dataset.all(self.store, name=name) and Dataset.all(self.store):
                name = _only_dataset(self.store)
        if url:
            from sqlfim.remote.copying import copied

            source = copied(url, table=table, query=query)
        elif query is not None:
            source = self._selected(query)
        for old in Dataset.all(self.store, name=name) if append else ():
            options = dataclasses.replace(options, earlier=old.recipe)
        loaded = load(
            self.store, source, name, options, append=append, replace=replace, again=again
        )
        for note in loaded.notes:
            warn(note)
        return loaded

    def _selected(self, query: str) -> duckdb.DuckDBPyRelation:
        with translated():
            kinds = [statement.type for statement in self.store.duckdb.extract_statements(query)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise ParameterError("--query takes one SELECT statement.")
            return self.store.duckdb.sql(query)


def _url_in(source: Any) -> str | None:
    only = source[0] if isinstance(source, list) and len(source) == 1 else source
    return only if isinstance(only, str) and is_url(only) else None


def _name_of(source: Any) -> str:
    """A file's name without its endings, or what a glob's files have in common."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    if not isinstance(first, str | PathLike) or first == "-":
        return "baskets"
    path = Path(first)
    stem = Path(re.sub(r"(?i)\.(gz|bz2|zst)$", "", path.name)).stem
    if re.search(r"[*?]", str(path)):
        stem = re.split(r"[*?\[]", stem)[0].rstrip("-_. ") or path.parent.name.strip("*")
    return stem or "baskets"


def _only_dataset(store: Store) -> str:
    first, *others = names = [dataset.name for dataset in Dataset.all(store)]
    if others:
        raise ParameterError(f"Choose the --name to append to: {', '.join(map(repr, names))}.")
    return first
