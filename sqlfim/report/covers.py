"""What a page's header says of a run, in words for a reader who knows none of its options."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from sqlfim.parameters import ITEM_LEVEL, Method
from sqlfim.report.contents import Cover
from sqlfim.store.runs import RunRecord
from sqlfim.words import percent, plural

_SHARES = ("min_support", "epsilon", "delta", "tolerance", "majority")
#: Limits on what is kept, which do not shape the answer.
_UNSHOWN = ("max_itemsets", "keep_events")
#: Without a proof, these only size the sample, and a reader would take them for an error bound.
_PROMISES = ("epsilon", "delta", "tolerance")


def run_cover(
    record: RunRecord,
    summary: str,
    names: Mapping[str, str],
    shown_segments: int,
    all_segments: int,
    estimated: bool,
) -> Cover:
    settings = dict(record.settings["question"])
    if record.method != Method.exact:
        hidden = () if record.tolerance else _PROMISES
        sampling = record.settings["sampling"]
        settings |= {name: sampling[name] for name in sampling if name not in hidden}
    if shown_segments < all_segments and record.note:
        summary = summary.replace(f"\n{record.note}", "")  # it names segments that are not shown
    scope = [*_which_baskets(record, shown_segments, all_segments), *_which_itemsets(record, names)]
    return Cover(
        kind=f"Basket analysis · run {record.run_id} · {record.started_at:%d %b %Y}",
        title=record.dataset,
        scope=[" ".join(scope)],
        trust=_estimates(record) if estimated else "The figures are exact, not estimates.",
        method=summary.split("\n"),
        settings=settings_in_words(settings),
    )


def settings_in_words(settings: Mapping[str, Any]) -> dict[str, str]:
    return {
        name.replace("_", " "): _setting(name, value)
        for name, value in settings.items()
        if value is not None and value is not False and name not in _UNSHOWN
    }


def size_limit(max_size: object) -> str:
    return f"Combinations with a size above {max_size} were not sought."


def _setting(name: str, value: Any) -> str:
    if name in _SHARES:
        return percent(float(Fraction(value)), 6)
    if isinstance(value, list | tuple):
        return ", ".join(value)
    if isinstance(value, int) and name != "seed":
        return "yes" if value is True else f"{value:,}"
    return str(value)


def _which_baskets(record: RunRecord, shown: int, segments: int) -> Iterator[str]:
    question = record.question
    if question.where:
        yield f"Only the baskets where {question.where}."
    if question.by:
        some = "" if shown == segments else f", of which this page has {shown:,}"
        yield f"Split by {' and '.join(question.by)} into {plural(segments, 'segment')}{some}."


def _which_itemsets(record: RunRecord, names: Mapping[str, str]) -> Iterator[str]:
    question = record.question

    def named(labels: tuple[str, ...]) -> str:
        return ", ".join(names.get(label, label) for label in labels)

    if question.top_k and (question.min_size or 1) > 1:
        yield (
            f"It covers the {question.top_k:,} commonest combinations of {question.min_size} or "
            "more items, and their parts."
        )
    elif question.top_k:
        yield f"It covers the {question.top_k:,} commonest items and combinations."
    else:
        baskets = "a segment's baskets" if question.by else "the baskets"
        least = (
            f"{percent(float(question.min_support), 6)} of {baskets}"
            if question.min_support
            else plural(question.min_count or 1, "basket")
        )
        yield f"Items and combinations count as common if they are in at least {least}."
    if set(question.level) - {ITEM_LEVEL}:
        yield f"Items are counted by {' and '.join(question.level)}."
    if question.max_size:
        yield size_limit(question.max_size)
    if question.include:
        yield f"Only combinations that hold {named(question.include)} were sought."
    if question.exclude:
        yield f"Left out: {named(question.exclude)}."


def _estimates(record: RunRecord) -> str:
    sample = (
        f"The figures are estimates, from a random sample of {record.sample_size:,} of the "
        f"{record.baskets:,} baskets."
    )
    if not record.tolerance:
        return f"{sample} They have no error bound, and some combinations may be missing or extra."
    return (
        f"{sample} With a chance of at least {percent(1 - (record.delta or 0))}, every true "
        "figure is within the bounds shown, and no common combination is missing."
    )
