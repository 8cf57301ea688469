"""What a page holds of a stream."""

from datetime import datetime
from typing import Any, Protocol

import pyarrow as pa

from sqlfim.analysis.family import Family
from sqlfim.analysis.result import Result
from sqlfim.errors import ConflictError, LimitError, NotFoundError
from sqlfim.report.contents import Contents, Cover, Listing, Part
from sqlfim.report.covers import settings_in_words, size_limit
from sqlfim.report.listings import Listings
from sqlfim.report.options import ReportQuestion
from sqlfim.store.steps import step
from sqlfim.words import percent, plural

MOST_TRENDS = 5_000
#: The page has the history of this many rising itemsets, as many fading ones, and as many items.
MOST_HISTORIES = 200

_NO_FINDINGS = (
    "This page has no findings, which need a loaded dataset. "
    "A stream shows what is rising and fading instead."
)


class Streamed(Protocol):
    """What a page asks of a stream."""

    name: str
    min_support: float

    @property
    def extent(self) -> tuple[int | None, datetime | None, datetime | None]: ...
    def summary(self) -> str: ...
    def settings(self) -> dict[str, object]: ...
    def trends(self) -> Result: ...
    def history(self, *, itemsets: Any = None) -> Result: ...


def stream_contents(stream: Streamed, family: Family, question: ReportQuestion) -> Contents:
    if question.segment:
        raise NotFoundError("A stream has no segments: leave out --segment.")
    listings = Listings(family, [0])
    items, combinations = listings.items()[0], listings.combinations()[0]
    rules, rule_totals = listings.rules(question.min_confidence)
    baskets, _, _ = stream.extent
    missing = Listing.missing(_NO_FINDINGS)
    trends = _trends(stream)
    return Contents(
        cover=_cover(stream, family.estimated),
        names={},
        parts=[
            Part(None, baskets, items, combinations, rules[0], rule_totals[0], missing, missing)
        ],
        estimated=family.estimated,
        stream={"trends": trends} | _history(stream, family, items, trends),
    )


def _trends(stream: Streamed) -> Listing:
    try:
        found = stream.trends()
    except (ConflictError, LimitError) as error:
        return Listing.missing(f"Trends cannot be shown. {error}")
    trends = found.select("items, trend, support, earlier_support").to_arrow_table()
    rows = pa.concat_tables(_first_of_each(trends, MOST_TRENDS // 2))
    notes = [found.summary()] if found.summary() else []
    if len(rows) < len(trends):
        notes.append(f"The page has room for the {len(rows):,} largest of {len(trends):,} changes.")
    return Listing(rows, len(trends), found.summary() or "Nothing is rising or fading.", notes)


def _first_of_each(trends: pa.Table, many: int) -> list[pa.Table]:
    """The first that are rising, and the first that are fading."""
    kinds = trends["trend"].to_numpy()
    return [trends.filter(kinds == kind).slice(0, many) for kind in ("rising", "fading")]


def _history(stream: Streamed, family: Family, items: Listing, trends: Listing) -> dict[str, Any]:
    """The periods' `batches` and `times`, and the `history` of supports in them."""
    followed = [items.rows.slice(0, MOST_HISTORIES)] if items.total else []
    followed += _first_of_each(trends.rows, MOST_HISTORIES) if trends.total else []
    itemsets = {tuple(labels) for rows in followed for labels in rows["items"].to_pylist()}
    if not itemsets:
        return {"history": Listing.missing("There is no common item to follow.")}
    history = stream.history(itemsets=sorted(itemsets)).to_arrow_table()
    periods = family.store.arrow(step("report/periods", history=history))
    series = family.store.arrow(step("report/series", history=history))
    times = periods["time"].to_pylist()
    # Baskets may arrive out of order, and a line must not run backwards.
    in_order = None not in times and times == sorted(times)
    return {
        "batches": periods["batch"].to_pylist(),
        "times": times if in_order else None,
        "history": Listing.whole(series, "The stream has kept no baskets."),
    }


def _cover(stream: Streamed, estimated: bool) -> Cover:
    baskets, since, until = stream.extent
    common = f"count as common if they are in at least {percent(stream.min_support, 6)}"
    if estimated or baskets is None:
        scope = f"Items and combinations {common} of the latest baskets."
        trust = (
            "The figures are estimates. Each comes from as many of the latest baskets as suit "
            "that item or combination."
        )
    else:
        period = f", from {_moment(since)} to {_moment(until)}" if since and until else ""
        window = f"The window holds the latest {plural(baskets, 'basket')}{period}."
        scope = f"{window} Items and combinations {common} of them."
        trust = "The figures are exact for the baskets in the window."
    settings = stream.settings()
    if max_size := settings.get("max_size"):
        scope += f" {size_limit(max_size)}"
    return Cover(
        kind="Stream of baskets",
        title=stream.name,
        scope=[scope],
        trust=trust,
        method=stream.summary().split("\n"),
        settings=settings_in_words(settings),
    )


def _moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y %H:%M}".removesuffix(" 00:00")
