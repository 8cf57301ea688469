"""Takes baskets out of a dataset, and keeps its counts and its pool right."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import pyarrow as pa

from sqlfim.errors import ParameterError
from sqlfim.store.conditions import evaluated, explaining, nearest_values, passing, type_of
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store
from sqlfim.words import plural

#: DuckDB frees the space of deleted rows only a whole row group at a time. So a table is written
#: afresh once they take this share of it, which over time costs in step with what is removed.
MOST_DEAD_SHARE = 0.2
#: One mistyped year must not age every other basket. So up to this many of the latest baskets are
#: taken for strays if they follow a gap that is this many times the usual one.
MOST_STRAYS, UNUSUAL_FACTOR = 10, 10
#: A gap that is shorter than this, and than the age asked for, is an ordinary pause in trade.
LONGEST_PAUSE = timedelta(days=30)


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
    # SQL takes any number but 0 for true, so `--where 2024-01-31` would remove every basket.
    if type_of(store, dataset, where) != pa.bool_():
        raise ParameterError(
            f"--where is true or false for a basket, as in \"day < '2024-01-31'\", and {where} is "
            "not. Nothing was forgotten."
        )
    chosen = compose("SELECT position FROM $rows", rows=passing(dataset, dataset.rows, where))
    with store.transaction():
        with explaining(dataset):
            positions = store.arrow(chosen)
        if not len(positions):
            note = f"No basket passes --where. {nearest_values(store, dataset, where)}"
            return Forgotten(dataset, 0, (note.strip(),))
        return Forgotten(remove_baskets(store, dataset, positions), len(positions))


def forget_older(store: Store, dataset: Dataset, age: timedelta) -> Forgotten:
    """Remove the baskets that are more than `age` older than the latest, strays aside."""
    if dataset.time_column is None:
        raise ParameterError(
            f"{dataset.name!r} was loaded without --time, so it has no ages. Use --where."
        )
    timed = evaluated(dataset, dataset.rows, [dataset.time_column])
    survey = step(
        "store/latest_time",
        rows=timed,
        shortest_leap=min(age, LONGEST_PAUSE),
        most_strays=MOST_STRAYS,
        unusual_factor=UNUSUAL_FACTOR,
    )
    with store.transaction():
        ((untimed, latest, strays, first_stray),) = store.rows(survey)
        if latest is None:
            return Forgotten(dataset, 0, ("No basket has a time.",))
        positions = store.arrow(step("store/older_baskets", rows=timed, latest=latest, age=age))
        notes = [f"Baskets without a time, which stay: {untimed:,}"] if untimed else []
        if strays:
            notes.append(
                f"Counted back from {latest}, and not from the {plural(strays, 'basket')} of "
                f"{first_stray} or later, whose time may be mistyped. If it is right, choose the "
                "old baskets with --where."
            )
        return Forgotten(remove_baskets(store, dataset, positions), len(positions), tuple(notes))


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
