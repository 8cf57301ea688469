"""The two groups of baskets that a comparison is between."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pyarrow as pa

from sqlfim.errors import ParameterError, warn
from sqlfim.mining.selection import Selection
from sqlfim.store.conditions import evaluated, explaining, nearest_values, type_of
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store
from sqlfim.words import plural

#: What a message calls A or B.
_OPTION = "A group's condition"


@dataclass(frozen=True)
class Groups:
    """Group A and group B."""

    conditions: tuple[str, str]
    sizes: tuple[int, int]
    #: How many baskets are in both.
    shared: int
    #: The items that a basket of each holds, on average.
    mean_items: tuple[float, float]
    #: (root, head, tail, worth), where A is root 0 and B is root 1.
    baskets: Sql


@contextmanager
def chosen_groups(selection: Selection, a: str, b: str | None) -> Iterator[Groups]:
    """The baskets that pass each condition, for the block. Without `b`, B is those that fail `a`.

    Each condition is evaluated once, so even `random() < 0.5` gives two groups that hold still. The
    `selection` is of a whole dataset, and gives the levels.
    """
    store, dataset = selection.store, selection.dataset
    given = [a] if b is None else [a, b]
    for condition in given:
        _require_condition(store, dataset, condition)
    rows = evaluated(dataset, dataset.rows, given, _OPTION)
    query = step("discovery/grouped", rows=rows, b=Sql("NOT by_1" if b is None else "by_2"))
    with ExitStack() as stack:
        with explaining(dataset, _OPTION):
            grouped = stack.enter_context(store.scratch(selection.at_level(query)))
        (sizes,) = store.rows(step("discovery/group_sizes", grouped=grouped))
        size_a, size_b, shared, mean_a, mean_b = sizes
        for own, size in ((a, size_a), (b, size_b)):
            if not size:
                raise _empty_group(store, dataset, own or a, negated=own is None)
        if shared:
            warn(
                f"{plural(shared, 'basket')} {'is' if shared == 1 else 'are'} in both groups, and "
                "counted in each. That makes the groups look more alike."
            )
        conditions = a, f"NOT ({a})" if b is None else b
        baskets = step("discovery/group_roots", grouped=grouped)
        yield Groups(conditions, (size_a, size_b), shared, (mean_a, mean_b), baskets)


def _require_condition(store: Store, dataset: Dataset, text: str) -> None:
    """Refuse what is not true or false, nor a number such as 0 or 1."""
    kind = type_of(store, dataset, text, _OPTION)
    if not (pa.types.is_boolean(kind) or pa.types.is_integer(kind)):
        raise ParameterError(
            f"{_OPTION} is true or false for a basket, as in \"country = 'France'\", "
            f"and {text} is not."
        )


def _empty_group(store: Store, dataset: Dataset, condition: str, negated: bool) -> ParameterError:
    if negated:
        return ParameterError(f"No basket fails {condition}, so there is no group to compare with.")
    nearest = nearest_values(store, dataset, condition)
    return ParameterError(f"No basket passes {condition}. {nearest}".rstrip())
