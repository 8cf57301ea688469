"""A result as HTML: the report, with its data and scripts inside, and a notebook's card."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from importlib.resources import files
from typing import Any

from duckdb import DuckDBPyRelation
from jinja2 import Environment, PackageLoader, StrictUndefined

from sqlfim.analysis.family import Family
from sqlfim.analysis.itemsets import itemsets
from sqlfim.analysis.questions import RuleQuestion
from sqlfim.analysis.rules import rules_of
from sqlfim.analysis.tables import table
from sqlfim.errors import ConflictError, LimitError
from sqlfim.kinds import Share
from sqlfim.store.steps import step

# These keep the page small and quick, whatever the size of the result.
MAX_ITEMSETS, MAX_RULES, BARS, TRENDS, TREND_POINTS = 50_000, 2_000, 12, 8, 400
_LIMITS = ("max_itemsets", "keep_events")  # settings that do not shape the answer

_templates = Environment(
    loader=PackageLoader("sqlfim.report", "page"), autoescape=True, undefined=StrictUndefined
)


@dataclass(frozen=True)
class Subject:
    """What a report says of a run or a stream, beside its itemsets."""

    title: str
    kind: str
    #: Its last line is the guarantee.
    summary: str
    settings: dict[str, Any]
    #: (segment, baskets, itemsets, skipped) of a run with `--by`.
    segments: list[tuple[Any, ...]] = field(default_factory=list)
    iterations: DuckDBPyRelation | None = None
    history: DuckDBPyRelation | None = None


def page(subject: Subject, family: Family, question: RuleQuestion, segment: str | None) -> str:
    notes = []
    if subject.segments:
        segments = sorted(subject.segments, key=lambda row: (row[3], -row[1]))
        segment = (segments[0][0] or "") if segment is None else segment
        baskets = {name or "": baskets for name, baskets, *_ in segments}.get(str(segment))
        settings = subject.settings | {"baskets": baskets}
        subject = replace(subject, segments=segments, settings=settings)
        notes.append(f"All but one of the {len(segments):,} segments: --segment chooses which.")
    listed = itemsets(family, segment=segment).select("items, count, support, size")
    try:
        rules, total = _rules(family, question, segment, notes)
    except (ConflictError, LimitError) as error:
        rules, total = [], 0
        notes.append(f"All rules. {error}")
    data = {
        "items": _records(listed.filter("size = 1").limit(BARS)),
        "itemsets": _records(listed.filter("size > 1").limit(BARS)),
        "rules": rules,
        "iterations": [] if subject.iterations is None else _records(subject.iterations),
        "trends": [] if subject.history is None else _trends(family, subject.history),
    }
    *summary, guarantee = subject.summary.split("\n")
    return _templates.get_template("report.html").render(
        subject=subject,
        settings={
            name: _setting(name, value)
            for name, value in subject.settings.items()
            if value is not None and value is not False and name not in _LIMITS
        },
        segment=segment,
        summary=summary,
        guarantee=guarantee,
        itemsets=len(listed),
        rules=total,
        confidence=_percent(question.min_confidence),
        notes=notes,
        data=data,
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8"),
    )


def card(summary: str, listing: Callable[[], DuckDBPyRelation]) -> str:
    """The summary and the first itemsets, as a notebook shows them."""
    try:
        first = table(listing(), 10)
    except ConflictError:  # the summary says why there are none
        first = None
    return _templates.get_template("card.html").render(summary=summary.split("\n"), table=first)


def _rules(
    family: Family, question: RuleQuestion, segment: str | None, notes: list[str]
) -> tuple[list[dict[str, Any]], int]:
    """The rules to show, and how many there were. What is left out goes in the `notes`."""
    counts = family.within(family.counts(), segment)
    notes.append("Rules with several items on the right: the rules command lists those too.")
    if (many := family.store.value(step("store/count", rows=counts))) > MAX_ITEMSETS:
        counts = step("analysis/most_frequent", counts=counts, limit=MAX_ITEMSETS)
        notes.append(f"Rules from beyond the {MAX_ITEMSETS:,} most frequent of {many:,} itemsets.")
    rules = rules_of(family, counts, question)
    if (total := len(rules)) > MAX_RULES:
        rules = rules_of(family, counts, replace(question, non_redundant=True))
        if redundant := total - len(rules):
            notes.append(f"{redundant:,} rules that a simpler one matches or beats.")
    if (kept := len(rules)) > MAX_RULES:
        notes.append(f"{kept - MAX_RULES:,} rules beyond the {MAX_RULES:,} with the highest lift.")
    columns = "antecedent, consequent, count, support, confidence, lift, leverage, p_value"
    return _records(rules.select(columns).limit(MAX_RULES)), total


def _setting(name: str, value: Any) -> str:
    if name in ("min_support", "epsilon", "delta", "tolerance", "majority"):
        return _percent(value)
    if isinstance(value, list | tuple):
        return ", ".join(value)
    if isinstance(value, int) and name != "seed":
        return "yes" if value is True else f"{value:,}"
    return str(value)


def _percent(share: Share) -> str:
    return f"{float(Fraction(share)) * 100:g}%"


def _trends(family: Family, history: DuckDBPyRelation) -> list[dict[str, Any]]:
    query = step(
        "analysis/trends", history=history.to_arrow_table(), limit=TRENDS, points=TREND_POINTS
    )
    return list(family.store.arrow(query).to_pylist())


def _records(rows: DuckDBPyRelation) -> list[dict[str, Any]]:
    return [dict(zip(rows.columns, row, strict=True)) for row in rows.fetchall()]
