"""The two groups of baskets that a comparison is between."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from sqlfim.errors import NotFoundError, ParameterError
from sqlfim.store.conditions import evaluated, explaining, nearest_values
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


@dataclass(frozen=True)
class Groups:
    """Group A and group B."""

    conditions: tuple[str, str]
    sizes: tuple[int, int]
    #: How many baskets are in both.
    shared: int
    #: (root, head, tail, worth), where A is root 0 and B is root 1.
    baskets: Sql


@contextmanager
def chosen_groups(store: Store, dataset: Dataset, a: str, b: str | None) -> Iterator[Groups]:
    """The baskets that pass each condition, for the block. Without `b`, B is those that fail `a`.

    Each condition is evaluated once, so even `random() < 0.5` gives two groups that hold still.
    """
    if dataset.link:
        raise ParameterError(
            f"A comparison needs a loaded dataset, and {dataset.name!r} is a link, which reads "
            "only basket ids and items. Copy the table with `sqlfim load`, and --keep the columns "
            "to compare by."
        )
    rows = evaluated(dataset, dataset.rows, [a] if b is None else [a, b], "A group's condition")
    query = step("discovery/grouped", rows=rows, b=Sql("NOT by_1" if b is None else "by_2"))
    with ExitStack() as stack:
        with explaining(dataset, "A group's condition"):
            grouped = stack.enter_context(store.scratch(query))
        ((size_a, size_b, shared),) = store.rows(step("discovery/group_sizes", grouped=grouped))
        conditions = a, f"NOT ({a})" if b is None else b
        for condition, size in zip(conditions, (size_a, size_b), strict=True):
            if not size:
                nearest = nearest_values(store, dataset, condition)
                raise NotFoundError(f"No basket passes {condition}. {nearest}".rstrip())
        baskets = step("discovery/group_roots", grouped=grouped)
        yield Groups(conditions, (size_a, size_b), shared, baskets)
