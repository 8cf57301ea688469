"""The page of a comparison."""

import re

from duckdb import DuckDBPyRelation

from sqlfim.discovery.comparing import Comparison
from sqlfim.report.contents import Contents, Cover, Listing
from sqlfim.report.pages import html_of

MOST_DIFFERENCES = 50_000

#: The reader of a page cannot follow this.
_ADVICE = " --all lists them all."
_ONE_VALUE = re.compile(r"\s*(?P<column>\w+)\s*=\s*'(?P<value>[^']+)'\s*")


def comparison_page(comparison: Comparison, rows: DuckDBPyRelation) -> str:
    """The page of `rows`, which are the comparison's own or some of them."""
    listed = rows.limit(MOST_DIFFERENCES).to_arrow_table()
    names = {
        label: name
        for row in listed.select(["items", "names"]).to_pylist()
        for label, name in zip(row["items"], row["names"] or (), strict=False)
    }
    total = len(comparison.rows)
    notes = [f"The page has {len(listed):,} of the {total:,} rows."] if len(listed) < total else []
    groups, *method = comparison.overview.removesuffix(_ADVICE).split("\n")
    differences = Listing(listed.drop_columns("names"), total, " ".join(method), [*method, *notes])
    a, b = (
        {"name": name, "baskets": baskets}
        for name, baskets in zip(_names(*comparison.conditions), comparison.baskets, strict=True)
    )
    cover = Cover(
        kind="Comparison of two groups of baskets",
        title=comparison.dataset,
        scope=[groups],
        trust="The figures are exact: every row was counted in all the baskets of both groups.",
        method=method,
    )
    return html_of(Contents(cover, names, comparison={"a": a, "b": b, "differences": differences}))


def _names(a: str, b: str) -> tuple[str, str]:
    """What the page calls the groups: two values of one column, or else their conditions."""
    one, other = _ONE_VALUE.fullmatch(a), _ONE_VALUE.fullmatch(b)
    if one and other and one["column"] == other["column"]:
        return one["value"], other["value"]
    return a, b
