"""`Database.load` and `Database.annotate`."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from sqlfim.errors import ParameterError, warn
from sqlfim.ingest.options import (
    AnnotateOptions,
    DatasetOptions,
    LoadOptions,
    ReadOptions,
)
from sqlfim.kinds import Columns
from sqlfim.remote.urls import is_url
from sqlfim.store.datasets import Dataset
from sqlfim.store.faults import translated
from sqlfim.store.store import Store

if TYPE_CHECKING:
    from sqlfim.ingest.annotating import Annotated
    from sqlfim.ingest.summary import Loaded


class Loading:
    """The part of `Database` that reads sources into datasets."""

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
        ids_repeat: bool | None = None,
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
        name, table = target.name, target.table
        url = _url_in(source)
        self._check_source(source, target)
        if name is None:
            name = (table or "baskets") if url else _name_of(source)
            # Appending to a dataset named after the new file would quietly start a second one.
            if append and not Dataset.all(self.store, name=name) and Dataset.all(self.store):
                name = _only_dataset(self.store)
        source = self._fetched(source, target)
        for old in Dataset.all(self.store, name=name) if append else ():
            options = dataclasses.replace(options, earlier=old.recipe)
        loaded = load(
            self.store, source, name, options, append=append, replace=replace, again=again
        )
        _warn_of(loaded.notes)
        return loaded

    def annotate(
        self,
        source: Any = None,
        dataset: str | None = None,
        *,
        item: str | int | None = None,
        item_name: str | int | None = None,
        category: Columns | None = None,
        query: str | None = None,
        table: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        skip: int | None = None,
        sheet: str | None = None,
    ) -> "Annotated":
        """Give a dataset's items names and categories, from any source that `load` reads.

        They replace the names that it has, and its categories at the same levels.
        """
        from sqlfim.ingest.annotating import annotate

        asked, text = AnnotateOptions.among(locals()), ReadOptions.among(locals())
        target = LoadOptions.among(locals())
        self._check_source(source, target)
        chosen = Dataset.named(self.store, dataset)
        annotated = annotate(self.store, chosen, self._fetched(source, target), asked, text)
        _warn_of(annotated.notes)
        return annotated

    @staticmethod
    def _check_source(source: Any, target: LoadOptions) -> None:
        if not _url_in(source) and (target.table or (source is None) == (target.query is None)):
            raise ParameterError("Give a source, or a --query, or a URL with --table or --query.")

    def _fetched(self, source: Any, target: LoadOptions) -> Any:
        """The rows of a URL or of a query. Any other source is as it was."""
        if url := _url_in(source):
            from sqlfim.remote.copying import copied

            return copied(url, table=target.table, query=target.query)
        if target.query is None:
            return source
        with translated():
            statements = self.store.duckdb.extract_statements(target.query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise ParameterError("--query takes one SELECT statement.")
            return self.store.duckdb.sql(target.query)


def _warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warn(note)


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
