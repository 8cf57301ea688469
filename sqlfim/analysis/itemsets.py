"""Lists a result's itemsets: all, or the closed ones, the maximal ones or the generators."""

from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyRelation

from sqlfim.analysis.family import Family, keyed
from sqlfim.analysis.result import detached
from sqlfim.errors import ConflictError, ParameterError, SqlfimError
from sqlfim.mining.condensed import condense
from sqlfim.parameters import Only
from sqlfim.store.steps import Sql, compose, joined, number, step

if TYPE_CHECKING:
    import pandas as pd


def itemsets(
    family: Family,
    kind: str | None = None,
    contains: tuple[str, ...] = (),
    sizes: tuple[int | None, int | None] = (None, None),
    segment: str | None = None,
) -> DuckDBPyRelation:
    """The filters apply last, so `kind` always refers to the whole family."""
    family.check_items(contains)
    listing = family.within(family.listing, segment)
    wanted = [compose("size >= $least", least=number(sizes[0] or 1))]
    if sizes[1]:
        wanted.append(compose("size <= $most", most=number(sizes[1])))
    if contains:
        wanted.append(compose("list_has_all(items, $items)", items=list(contains)))
    query = step(
        "analysis/itemsets",
        listing=listing if kind in (None, family.only) else _condensed(family, listing, str(kind)),
        wanted=joined(" AND ", wanted),
        frequency=Sql("support" if family.estimated else "count"),
    )
    if query.tables:
        return detached(family.store, family.store.arrow(query))
    return family.store.relation(query)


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
        itemsets = step("analysis/as_codes", listing=listing)
        return condense(store, itemsets, Only(kind)).drop_columns("codes")
    with keyed(store, family.stored_counts()) as (table, _):
        fixed = list(family.included)
        return store.arrow(step("analysis/generators", keyed=table, listing=listing, fixed=fixed))
