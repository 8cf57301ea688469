"""Lists a result's itemsets: all, or the closed ones, the maximal ones or the generators."""

from typing import TYPE_CHECKING

import pyarrow as pa

from sqlfim.analysis.family import Family, keyed
from sqlfim.analysis.questions import ItemsetOrder, ItemsetQuestion
from sqlfim.analysis.result import Result, result
from sqlfim.errors import ConflictError, ParameterError, SqlfimError
from sqlfim.mining.condensed import condense
from sqlfim.parameters import Only
from sqlfim.store.steps import Sql, compose, joined, step

if TYPE_CHECKING:
    import pandas as pd

#: The condition that each of these options sets, if it is given.
_FILTERS = {
    "min_size": "size >= $given",
    "max_size": "size <= $given",
    "contains": "list_has_all(items, $given)",
    "contains_any": "list_has_any(items, $given)",
}


def itemsets_of(family: Family, question: ItemsetQuestion, limit: int | None = None) -> Result:
    """The filters apply last, so closed, maximal and generators refer to the whole family."""
    question = family.in_labels(question)
    family.check_sort(question.sort)
    listing = family.within(family.listing, question.segment)
    kind = question.kind
    filters = [
        compose(condition, given=list(given) if isinstance(given, tuple) else given)
        for name, condition in _FILTERS.items()
        if (given := getattr(question, name))
    ]
    # Estimated counts are out of windows of different sizes, so only their supports compare.
    frequency = ItemsetOrder.support if family.estimated else ItemsetOrder.count
    query = step(
        "analysis/itemsets",
        listing=listing if kind in (None, family.only) else _condensed(family, listing, str(kind)),
        wanted=joined(" AND ", [Sql("true"), *filters]),
        sort=Sql(frequency if question.sort == ItemsetOrder.count else question.sort),
        frequency=Sql(frequency),
    )
    return result(family.store, query, limit=limit)


def for_mlxtend(family: Family, segment: str | None) -> "pd.DataFrame":
    """One segment's itemsets with all of their subsets, since mlxtend looks each of those up."""
    try:
        import pandas as pd
    except ImportError as error:
        raise SqlfimError("to_mlxtend() needs pandas: pip install pandas.") from error
    family.check_counted("to_mlxtend()")
    if segment is None and len(family.roots) > 1:
        raise ParameterError("mlxtend knows no segments: choose one, as to_mlxtend(segment=...).")
    counts = family.within(family.counts(), segment)
    rows = family.store.rows(step("analysis/supports", counts=counts, roots=family.roots))
    pairs = [(support, frozenset(items)) for support, items in rows]
    return pd.DataFrame(pairs, columns=["support", "itemsets"])


def _condensed(family: Family, listing: Sql, kind: str) -> pa.Table:
    store = family.store
    if kind != Only.maximal:
        family.check_counted(f"--{kind}")
        if family.only:
            raise ConflictError(
                f"--{kind} needs itemsets that this run did not keep: mine without --only."
            )
    if kind != "generators":
        # The miner's step knows an itemset as `codes`, and takes labels just as well.
        rows = compose("(SELECT *, items AS codes FROM $listing)", listing=listing)
        return condense(store, rows, Only(kind)).drop_columns("codes")
    with keyed(store, family.stored_counts()) as itemsets:
        included = list(family.included)
        return store.arrow(
            step("analysis/generators", keyed=itemsets.table, listing=listing, included=included)
        )
