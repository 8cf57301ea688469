"""Takes baskets out of a dataset, and keeps its counts and its pool right."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlfim.errors import ConflictError, ParameterError
from sqlfim.store.conditions import evaluated, explaining, nearest_values, passing
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store
from sqlfim.words import plural

#: DuckDB frees the space of deleted rows only a whole row group at a time. So a table is written
#: afresh once they take this share of it, which over time costs in step with what is removed.
MOST_DEAD_SHARE = 0.2
#: One mistyped year must not empty a dataset. The latest times are taken for strays if counting
#: back from them leaves under this share of it, and they are this few or lie in the future.
STRAY_SHARE, STRAY_BASKETS = 0.01, 10


@dataclass(frozen=True, repr=False)
class Forgotten:
    """`removed` baskets are gone, and `dataset` is what is left."""

    dataset: Dataset
    removed: int
    #: What the user should know besides, such as why nothing was removed.
    notes: tuple[str, ...] = ()

    @property
    def baskets(self) -> int:
        return self.dataset.baskets

    def __repr__(self) -> str:
        left = f"{plural(self.baskets, 'basket')} of {plural(self.dataset.items, 'item')}"
        done = f"Forgot {plural(self.removed, 'basket')}. {self.dataset.name!r} has {left}."
        return "\n".join([done, *self.notes])


def forget_where(store: Store, dataset: Dataset, where: str) -> Forgotten:
    """Remove the baskets that pass a condition."""
    chosen = compose("SELECT position FROM $rows", rows=passing(dataset, dataset.rows, where))
    with store.transaction():
        with explaining(dataset):
            positions = store.arrow(chosen)
        if not len(positions):
            note = f"No basket passes --where. {nearest_values(store, dataset, where)}"
            return Forgotten(dataset, 0, (note.strip(),))
        return Forgotten(remove_baskets(store, dataset, positions), len(positions))


def forget_older(store: Store, dataset: Dataset, age: timedelta) -> Forgotten:
    """Remove the baskets that are more than `age` older than the latest."""
    if dataset.time_column is None:
        raise ParameterError(
            f"{dataset.name!r} was loaded without --time, so it has no ages. Use --where."
        )
    timed = evaluated(dataset, dataset.rows, [dataset.time_column])
    with store.transaction():
        ((untimed, latest, is_future),) = store.rows(step("store/latest_time", rows=timed))
        if latest is None:
            return Forgotten(dataset, 0, ("No basket has a time.",))
        positions = store.arrow(step("store/older_baskets", rows=timed, latest=latest, age=age))
        left = dataset.baskets - untimed - len(positions)
        if left < STRAY_SHARE * dataset.baskets and (is_future or left <= STRAY_BASKETS):
            raise ConflictError(
                f"Counting back from {latest} would leave only {plural(left, 'basket')} of "
                f"{dataset.baskets:,}, so nothing was forgotten. If that time is mistyped, forget "
                "its basket first. If it is right, choose the old baskets with --where."
            )
        notes = (f"Baskets without a time, which stay: {untimed:,}",) if untimed else ()
        return Forgotten(remove_baskets(store, dataset, positions), len(positions), notes)


def remove_baskets(store: Store, dataset: Dataset, positions: Any) -> Dataset:
    """Remove the baskets that a step or an Arrow table lists in its column `position`.

    An item keeps its code, even if no basket holds it any longer.
    """
    key, table = {"dataset_id": dataset.dataset_id}, dataset.table
    listed = compose("SELECT position FROM $positions", positions=positions)
    with store.transaction(), store.scratch(listed) as chosen:
        store.run(step("store/uncount_items", **key, table=table, chosen=chosen))
        for holder in dataset.tables:
            _delete(store, holder, chosen)
        ((baskets, longest),) = store.rows(step("store/basket_totals", table=table))
        if baskets == dataset.baskets:
            return dataset
        return dataset.update(
            store,
            baskets=baskets,
            longest_basket=longest,
            items=store.value(step("store/held_items", **key)),
            version=dataset.version + 1,
            pool_rate=dataset.pool.after_removal(store, dataset.next_position, baskets),
        )


def _delete(store: Store, table: Sql, chosen: Sql) -> None:
    store.run(step("store/delete_baskets", table=table, chosen=chosen))
    if store.value(step("store/dead_share", table=table, name=table.text)) > MOST_DEAD_SHARE:
        store.run(step("store/rewrite", table=table, kept=Sql("kept")))
