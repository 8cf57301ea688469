"""Takes out of a dataset some baskets that are known only by what the source had for them.

A dataset does not record which file a basket came from, and only the writer knows how a basket
looks once it is stored: its codes, its typed columns and its sums of values. So each basket is
written once more, as a *probe*. SQL pairs each probe with an equal earlier basket, and both go.
"""

from collections.abc import Iterable

import pyarrow as pa

from sqlfim.ingest.writing import write
from sqlfim.store.basket_tables import kept_meanings
from sqlfim.store.datasets import Dataset
from sqlfim.store.forgetting import remove_baskets
from sqlfim.store.steps import step
from sqlfim.store.store import Store


def remove_equals(
    store: Store, dataset: Dataset, chunks: Iterable[pa.Table], before: int
) -> tuple[Dataset, float | None]:
    """For each of the chunks' baskets, remove an equal one from `before` a position, if any.

    Gives the dataset, and what the chunks' baskets are worth if they have values.
    """
    first_probe = dataset.next_position
    probed = write(
        store, dataset.name, chunks, append=True, fold_case=dataset.folds_case, ids_repeat=True
    )
    pairs = step(
        "ingest/probed",
        table=dataset.table,
        meanings=kept_meanings(probed.dataset.kept),
        before=before,
        first_probe=first_probe,
    )
    dataset = remove_baskets(store, probed.dataset, pairs)
    # Nobody has seen the probes, so their positions can be used again.
    return dataset.update(store, next_position=first_probe), probed.worth
