"""`Database.link`."""

from collections.abc import Iterable
from typing import Any

from sqlfim.remote.options import LinkOptions
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store


class Linking:
    """The part of `Database` that makes datasets whose baskets stay where they are."""

    store: Store

    def link(
        self,
        source: Any,
        name: str | None = None,
        *,
        table: str | None = None,
        basket: str | Iterable[str] | None = None,
        item: str | None = None,
        replace: bool = False,
    ) -> Dataset:
        """Register a table in PostgreSQL or Spark as a dataset, which `mine` then reads in place.

        `source` is a Spark DataFrame, or a URL with its `table`. `item` is a column of arrays, or
        in a long table a column of single items, whose baskets the `basket` columns identify.
        """
        from sqlfim.remote import links

        asked = LinkOptions.among(locals())
        return links.create(self.store, source, asked)
