"""What a page holds of a run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.analysis.family import Family
from sqlfim.discovery.findings import findings_in
from sqlfim.errors import ConflictError, LimitError, NotFoundError, ParameterError
from sqlfim.mining.search import NEVER
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Method
from sqlfim.report.contents import Contents, Listing, Part
from sqlfim.report.covers import run_cover
from sqlfim.report.listings import Listings, segments_of
from sqlfim.report.options import MOST_BASKETS_FOR_FINDINGS, ReportQuestion
from sqlfim.runs.selecting import select_again
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import step
from sqlfim.store.store import Store
from sqlfim.words import plural

MOST_SEGMENTS = 1_000
#: Each segment's findings take a search of their own.
MOST_SEGMENTS_WITH_FINDINGS = 20
MOST_FINDINGS = 1_000
#: Segments are compared on this many itemsets, or fewer if their counts would pass the second.
MOST_COMPARED, MOST_SEGMENT_COUNTS = 20_000, 500_000

_FINDING_COLUMNS = ["items", "pair", "count", "expected", "lift", "p_value", "value"]
_NO_FINDING = "No items are together more often than chance and the sizes of their baskets explain."


def run_contents(
    family: Family, record: RunRecord, summary: str, question: ReportQuestion
) -> Contents:
    store = family.store
    baskets = store.arrow(step("store/run_segments", run_id=record.run_id))["baskets"].to_pylist()
    roots = _chosen_roots(family, record, baskets, question.segment)
    listings = Listings(family, roots)
    items, combinations = listings.items(), listings.combinations()
    rules, rule_totals = listings.rules(question.min_confidence)

    names, segment_counts = _names(family.names), None
    with _own_baskets(store, record, roots) as selection:
        findings = [_findings(selection, part, record, question) for part in range(len(roots))]
        if len(roots) > 1:
            segment_counts = _segment_counts(selection, listings)
        if isinstance(selection, Selection):
            # Findings may hold rare items, whose names the run did not keep.
            names = _names(selection.names) | names

    segments = [name or "" if record.question.by else None for name in segments_of(family)]
    parts = [
        Part(
            segment=segments[root],
            baskets=baskets[root],
            items=items[root],
            combinations=combinations[root],
            rules=rules[root],
            rule_totals=rule_totals[root],
            findings=together,
            substitutes=apart,
        )
        for root, (together, apart) in zip(roots, findings, strict=True)
    ]
    estimated = record.method != Method.exact and not record.verified
    return Contents(
        cover=run_cover(record, summary, names, len(roots), len(baskets), estimated),
        names=names,
        parts=parts,
        estimated=estimated,
        segment_counts=segment_counts,
        sampling=sampling_of(store, record),
    )


def sampling_of(store: Store, record: RunRecord) -> dict[str, Any] | None:
    """The `sizes` of a sampled run's steps, and named `series` of counts at those sizes."""
    steps = store.arrow(step("sampling/iterations", run_id=record.run_id)).to_pydict()
    if not steps["iteration"]:
        return None
    if record.method == Method.vista:
        series = {"In the majority": steps["majority"], "Changed by the step": steps["change"]}
    else:
        # A look mines below the threshold, so what it finds is more than the run's answer.
        listed = sum(row[2] for row in store.rows(step("store/run_segments", run_id=record.run_id)))
        series = {
            "Candidates, down to a lower share": steps["itemsets"],
            "Of those, near the threshold": steps["borderline"],
            "Listed in the end": [listed] * len(steps["itemsets"]),
        }
    return {"sizes": steps["sample_size"], "series": series}


def _chosen_roots(
    family: Family, record: RunRecord, baskets: list[int], wanted: tuple[str, ...]
) -> list[int]:
    """The roots of the segments that were named, or else the largest, with skipped ones last."""
    if not wanted:
        by_size = sorted(range(len(baskets)), key=lambda at: (at in family.skipped, -baskets[at]))
        return by_size[:MOST_SEGMENTS]
    known = [name or "" for name in segments_of(family)] if record.question.by else []
    for name in wanted:
        if name not in known:
            raise NotFoundError.among("segment", name, filter(None, known))
    return [known.index(name) for name in wanted]


@contextmanager
def _own_baskets(store: Store, record: RunRecord, roots: list[int]) -> Iterator[Selection | str]:
    """The run's very baskets, with a root for each part of the page, or why they cannot be read."""
    if any(dataset.link for dataset in Dataset.all(store, dataset_id=record.dataset_id)):
        yield "This run's baskets are in a linked table, which a report does not read again."
        return
    with ExitStack() as stack:
        try:
            selection = stack.enter_context(select_again(store, record, "counted again"))
        except ConflictError as error:
            yield str(error)
            return
        # Segments that were too small to mine can be counted all the same.
        freely = replace(selection.question, include=(), only=None, top_k=None, min_baskets=None)
        yield selection.asking(freely).of_roots(roots)


def _findings(
    selection: Selection | str, part: int, record: RunRecord, question: ReportQuestion
) -> tuple[Listing, Listing]:
    """What goes together in one part, and what does not."""
    if isinstance(selection, str):
        reason = f"They must be counted in the run's own baskets. {selection}"
    elif not (reason := _why_not_wanted(part, record, question)):
        try:
            return _found(selection, part, False, record), _found(selection, part, True, record)
        except (LimitError, ParameterError) as error:
            reason = str(error)
    missing = Listing.missing(f"This page has no findings here. {reason}")
    return missing, missing


def _why_not_wanted(part: int, record: RunRecord, question: ReportQuestion) -> str:
    if question.findings is False:
        return "It was made with --no-findings."
    if question.findings:
        return ""
    if record.sample_size and record.baskets > MOST_BASKETS_FOR_FINDINGS:
        return f"They would read all {record.baskets:,} baskets, which --findings asks for."
    if part >= MOST_SEGMENTS_WITH_FINDINGS:
        most = MOST_SEGMENTS_WITH_FINDINGS
        return f"Only the first {most} segments have them, unless it is made with --findings."
    return ""


def _found(selection: Selection, part: int, substitutes: bool, record: RunRecord) -> Listing:
    found = findings_in(selection, substitutes, part)
    total, notes = len(found.rows), []
    if record.sample_size and not record.verified:
        notes.append("These are not estimates: they were counted in all of the baskets.")
    if total > MOST_FINDINGS:
        notes.append(f"The page has room for the first {MOST_FINDINGS:,} of {total:,}.")
    if found.left_out:
        what, _, _advice = found.left_out.partition(":")  # the advice is for `sqlfim findings`
        notes.append(f"{what}.")
    rows = found.rows.select(_FINDING_COLUMNS).slice(0, MOST_FINDINGS)
    return Listing(rows, total, " ".join([_NO_FINDING, *notes]), notes)


def _segment_counts(selection: Selection | str, listings: Listings) -> Listing:
    """Each segment's itemsets, counted in every segment.

    The largest differences are frequent on one side and rare on the other, where the run has no
    count of them.
    """
    if isinstance(selection, str) or listings.why_no_subsets:
        reason = listings.why_no_subsets or selection
        return Listing.missing(f"A comparison needs counts that the run did not keep. {reason}")
    parts = len(listings.roots)
    query = step(
        "report/compared_itemsets",
        counts=listings.counts,
        parts=pa.table({"root": listings.roots, "part": np.arange(parts)}),
        labels=selection.items.select(["code", "label"]),
        limit=min(MOST_COMPARED, MOST_SEGMENT_COUNTS // parts),
    )
    chosen = selection.store.arrow(query)
    if not len(chosen):
        return Listing.whole(chosen, "No segment has a common item.")
    selection.store.report(f"Counting {plural(len(chosen), 'itemset')} in every segment")
    counted = selection.count(chosen["codes"], NEVER).drop_null()
    counts = np.zeros((len(chosen), parts), np.int64)
    counts[counted["member"].to_numpy(), counted["root"].to_numpy()] = counted["count"].to_numpy()
    rows = chosen.select(["items", "frequent_in"]).append_column("counts", [counts.tolist()])
    total = chosen["total"][0].as_py()
    cut = (
        f"Of the {total:,} items and combinations that are common in some segment, the page "
        f"compares {len(rows):,}: the commonest of each segment."
    )
    return Listing(rows, total, notes=[cut] if len(rows) < total else [])


def _names(names: pa.Table) -> dict[str, str]:
    return dict(zip(names["label"].to_pylist(), names["name"].to_pylist(), strict=True))
