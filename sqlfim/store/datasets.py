"""A dataset's catalog row, and the relations that belong to it."""

from dataclasses import dataclass, field
from typing import Any, Self

from sqlfim.errors import ConflictError, NotFoundError, ParameterError
from sqlfim.kinds import text
from sqlfim.store import basket_tables
from sqlfim.store.catalog import Record
from sqlfim.store.pool import Pool
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store


@dataclass(frozen=True)
class Dataset(Record):
    """A named collection of baskets."""

    TABLE = "datasets"
    JSON = ("kept", "settings", "link", "recipe")

    dataset_id: int
    name: str
    baskets: int = 0
    items: int = 0
    longest_basket: int = 0
    kept: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    link: dict[str, Any] | None = field(default=None, repr=False)
    pool_rate: float = field(default=0.0, repr=False)
    #: These rise whenever its baskets change, and whenever its categories do.
    version: int = field(default=0, repr=False)
    annotations: int = field(default=0, repr=False)
    has_values: bool = False
    #: Where the next basket goes. A forgotten basket's position is never used again.
    next_position: int = field(default=0, repr=False)
    #: How its loads filtered, valued, named and cut the rows, so that an append does the same.
    recipe: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def named(cls, store: Store, name: str | None) -> Self:
        """The dataset of that name, or the file's only one."""
        known = {dataset.name: dataset for dataset in cls.all(store)}
        name = None if name is None else text(name, "--dataset")
        if name in known:
            return known[name]
        if name is not None:
            raise NotFoundError.among("dataset", name, known)
        if not known:
            raise NotFoundError("There is no dataset yet: start with `sqlfim load`.")
        if len(known) > 1:
            raise ParameterError(f"Choose a --dataset: {', '.join(map(repr, known))}.")
        return known.popitem()[1]

    @classmethod
    def claim(
        cls, store: Store, name: str, replace: bool, has_text_ids: bool = False, **values: Any
    ) -> Self:
        """A new, empty dataset. A name that is taken is refused, unless it is to be replaced."""
        for old in cls.all(store, name=name):
            if not replace:
                raise ConflictError(
                    f"There is already a dataset {name!r}: choose another --name, or --replace it."
                )
            old.drop(store)
        dataset = cls.create(store, name=name, **values)
        store.run(basket_tables.empty_baskets(dataset.dataset_id, dataset.kept, has_text_ids))
        _publish_baskets(store)
        return dataset

    @property
    def folds_case(self) -> bool:
        """Whether labels that differ only in case are one item."""
        return bool(self.settings.get("fold_case"))

    @property
    def time_column(self) -> str | None:
        """The kept column that `--time` named."""
        return self.settings.get("time")

    @property
    def table(self) -> Sql:
        """The table of its baskets: see sql/store/create_baskets.sql."""
        return basket_tables.baskets_table(self.dataset_id)

    @property
    def pool(self) -> Pool:
        return Pool(self.dataset_id, self.version, self.pool_rate)

    @property
    def pool_rows(self) -> Sql:
        """If it has a `pool_rate`, its pooled `rows`, each with a `ticket`, stored by ticket."""
        return basket_tables.pool_table(self.dataset_id)

    @property
    def tables(self) -> list[Sql]:
        """The tables that hold its baskets."""
        return [self.table, self.pool_rows] if self.pool_rate else [self.table]

    @property
    def rows(self) -> Sql:
        """Its baskets, as (position, head, tail, kept, worth)."""
        return step("store/baskets", table=self.table)

    @property
    def item_rows(self) -> Sql:
        """Its items, as (code, label, count). One whose baskets are forgotten has a count of 0."""
        return step("store/items", dataset_id=self.dataset_id)

    @property
    def name_rows(self) -> Sql:
        """The items that have names, as (label, name)."""
        return step("store/item_names", dataset_id=self.dataset_id)

    @property
    def named_items(self) -> Sql:
        """All of its items, as (label, name or NULL)."""
        return step("store/named_items", dataset_id=self.dataset_id, names=self.name_rows)

    @property
    def category_rows(self) -> Sql:
        """The items that have categories, as (label, level, category)."""
        return step("store/item_categories", dataset_id=self.dataset_id)

    def levels(self, store: Store) -> list[str]:
        """The levels at which its items have categories, the finest first."""
        found = store.rows(step("store/levels", categories=self.category_rows))
        return [level for (level,) in found]

    def retyped(self, store: Store, kept: dict[str, str]) -> Self:
        """Give its kept columns types that hold more."""
        if kept == self.kept:
            return self
        values = (
            (basket_tables.kept_text if kind == "VARCHAR" else basket_tables.kept_value)(
                self.kept, name
            )
            for name, kind in kept.items()
        )
        struct = basket_tables.kept_struct(kept, values)
        for table in self.tables:
            store.run(step("store/rewrite", table=table, kept=struct))
        dataset = self.update(store, kept=kept)
        _publish_baskets(store)
        return dataset

    def grown(
        self, store: Store, baskets: int, longest_basket: int, items: Any, **changes: Any
    ) -> Self:
        """Record that it now has `baskets` in all, in the transaction that inserted the new ones.

        `items` is a relation or Arrow table of (code, label, count) in the new baskets alone.
        """
        added = range(self.next_position, self.next_position + baskets - self.baskets)
        store.run(step("store/save_items", dataset_id=self.dataset_id, items=items))
        return self.update(
            store,
            baskets=baskets,
            next_position=added.stop,
            version=self.version + 1,
            items=store.value(step("store/held_items", dataset_id=self.dataset_id)),
            longest_basket=max(self.longest_basket, longest_basket),
            pool_rate=self.pool.after_append(store, added, baskets),
            **changes,
        )

    def drop(self, store: Store) -> None:
        """Remove it. Its runs stay."""
        with store.transaction():
            self.delete(store, "items", "item_names", "item_categories", "known_files")
            _publish_baskets(store)
            for table in self.tables:
                store.run(compose("DROP TABLE $table", table=table))


def _publish_baskets(store: Store) -> None:
    """Make the view of all baskets again, since it names each dataset's table."""
    datasets = ((each.dataset_id, each.name, each.kept) for each in Dataset.all(store))
    store.run(basket_tables.all_baskets(datasets))
