"""Completes the options from a source's first rows, or asks which reading is meant.

`proposals` lists the plausible readings, and `signs` tries each one. A reading is loaded if it has
real evidence, shows no sign of being wrong, and no such rival gives other baskets.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from sqlfim.errors import InputError, NotFoundError, ParameterError
from sqlfim.ingest import names
from sqlfim.ingest.columns import MOST_CATEGORIES, FirstRows, without
from sqlfim.ingest.options import DoubtError, ReadOptions, flags
from sqlfim.ingest.proposals import LIKELY, SHAPED, proposals
from sqlfim.ingest.signs import Trial
from sqlfim.ingest.tables import Source

MOST_OFFERS = 5
_SHOWN_BASKETS, _SHOWN_ITEMS, _SHOWN_LETTERS = 2, 4, 40


class HeaderAloneError(InputError):
    """A source has no rows, by which to tell what its columns are."""


class _Offer(NamedTuple):
    options: Mapping[str, Any]
    example: str


def plan_for(source: Source, options: ReadOptions) -> ReadOptions:
    """The options with a layout, and with columns named as the source names them."""
    given = _resolved(source, options)
    if given.layout == "lines" or (given.layout == "long" and given.basket and given.item):
        return given
    trials = _trials(source, given)
    if winner := _winner(trials):
        return winner.plan
    if not source.sample[source.names[0]]:
        raise HeaderAloneError(f"{source.title} holds no baskets: it has only a header.")
    cause = f"{source.title} can be read in more than one way.{_obstacle(trials)}"
    if source.headed:
        cause += f" Its columns are {names.listed(source.names)}."
    if offers := _offers(trials):
        raise _doubt(cause, offers)
    raise InputError(f"{cause} Name the columns with --basket and --item, or give a --layout.")


def worked_out(
    doubt: DoubtError, options: ReadOptions, opened: Callable[[ReadOptions], Source]
) -> DoubtError:
    """A doubt about where the rows or the columns are, with each offer taken through to baskets."""

    def completed(reading: Mapping[str, Any]) -> list[_Offer]:
        answered = replace(options, **reading)
        try:
            if not (source := opened(answered)).names:
                return []
            trials = _trials(source, _resolved(source, answered))
        except DoubtError as further:
            more = (completed({**reading, **answer}) for answer in further.readings)
            return [offer for offers in more for offer in offers]
        except (InputError, NotFoundError):
            return []
        if winner := _winner(trials):
            return [_Offer(reading, _example(winner))]
        return [_Offer({**reading, **offer.options}, offer.example) for offer in _offers(trials)]

    # The likeliest answer's best offers come first, and then the best for each other answer.
    first, *others = [offers for offers in map(completed, doubt.readings) if offers] or [[]]
    offers = first[:2] + [offer for each in others for offer in each[:1]] + first[2:]
    return _doubt(doubt.cause, offers[: max(MOST_OFFERS, len(others) + 2)]) if offers else doubt


def _resolved(source: Source, options: ReadOptions) -> ReadOptions:
    def resolved(wanted: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names.resolve(name, source.names) for name in wanted))

    given = replace(
        options,
        layout=options.layout or source.layout,
        basket=resolved(options.basket),
        item=resolved(options.item),
        ignore=resolved(options.ignore),
        keep=resolved(options.keep),
        time=options.time and names.resolve(options.time, source.names),
    )
    if both := set(given.item) & {*given.basket, *given.ignore}:
        raise ParameterError(f"{min(both)!r} cannot be --item and also --basket or --ignore.")
    aside = [name for name in source.aside if name not in given.named]
    given = replace(given, ignore=(*given.ignore, *aside))
    if not given.item_columns(source.names) and given.layout != "lines":
        raise InputError(f"{source.title} has no column left for the items: name one with --item.")
    return given


def _trials(source: Source, given: ReadOptions) -> list[Trial]:
    if not given.item_columns(source.names):
        return []
    table = FirstRows(source, given)
    return [Trial(table, proposal) for proposal in proposals(table)]


def _winner(trials: list[Trial]) -> Trial | None:
    evident = [t for t in trials if t.proposal.evidence >= SHAPED and not t.signs]
    if evident and all(rival.baskets == evident[0].baskets for rival in evident[1:]):
        return evident[0]
    return None


def _obstacle(trials: list[Trial]) -> str:
    """What keeps the most obvious reading from being loaded, as a sentence, if anything does."""
    for trial in trials:
        if trial.proposal.evidence >= SHAPED and trial.signs:
            return f" With {flags(_offer(trial).options)}, {trial.signs[0]}."
    for trial in trials:
        if (trial.proposal.layout, trial.proposal.evidence) == ("onehot", LIKELY):
            for column in without(trial.table.body, trial.items):
                odd = [value for value in column.counts if names.quantity(value) is None]
                if odd and not column.is_detail:
                    return f" Column {column.name!r} holds {odd[0]!r:.40}, which is no quantity."
    return ""


def _offers(trials: list[Trial]) -> list[_Offer]:
    """The readings that work on the first rows, likeliest first."""
    working = list(_working(trials))
    working.sort(key=_standing, reverse=True)
    # A mere guess that has a sign against it is offered only for want of anything else.
    working = [t for t in working if t.proposal.evidence >= LIKELY or not t.signs] or working
    chosen = working[:MOST_OFFERS]
    # The reading that a sign has spoken against may still be the right one.
    chosen += [t for t in working[MOST_OFFERS:] if t.proposal.evidence >= SHAPED][:1]
    offers = [_offer(trial) for trial in chosen]
    if offers and offers[0].options == {"layout": "lines", "header": True}:
        # Above nothing but items, what was taken for a header may be a basket of rare ones.
        first_basket = _shown(chosen[0].table.source.names)
        offers.insert(1, _Offer({"layout": "lines", "header": False}, first_basket))
    return offers


def _standing(trial: Trial) -> tuple[int, bool, bool]:
    """Each sign costs a step of evidence, and after one no evidence is more than likely.

    On the same step, a likely reading beats a mere guess, and that beats one that was refuted.
    """
    evidence = trial.proposal.evidence
    steps = min(evidence, LIKELY) - len(trial.signs) if trial.signs else evidence
    return steps, evidence == LIKELY, not trial.signs


def _working(trials: list[Trial]) -> Iterator[Trial]:
    for trial in trials:
        with suppress(InputError):
            if any(trial.baskets):
                yield trial


def _offer(trial: Trial) -> _Offer:
    options, layout = dict(trial.options), trial.proposal.layout
    is_list = trial.items[0].holds_separators or trial.items[0].may_hold_lists
    if layout == "long" and len(options) > 1 and not is_list:
        options.pop("layout", None)  # an id and an item imply it
    # Naming these layouts would change the verdict on the header: one expects it, and one does not.
    header = trial.table.source.found.get("header")
    is_against_habit = layout == ("lines" if header else "onehot")
    if header is not None and trial.table.given.header is None and is_against_habit:
        options["header"] = header
    alone = {n: value[0] for n, value in options.items() if type(value) is tuple and not value[1:]}
    return _Offer(options | alone, _example(trial))


def _example(trial: Trial) -> str:
    baskets = " ".join(map(_shown, trial.baskets[:_SHOWN_BASKETS]))
    has_ranges = trial.proposal.layout == "categorical" and any(
        column.holds_numbers and len(column.counts) > MOST_CATEGORIES for column in trial.items
    )
    return f"{baskets}, before `load` cuts the numbers into ranges" if has_ranges else baskets


def _shown(basket: list[str]) -> str:
    cut = (
        item if len(item) <= _SHOWN_LETTERS else f"{item[:_SHOWN_LETTERS]}..."
        for item in dict.fromkeys(basket)
    )
    items = list(map(repr, cut))
    return f"[{', '.join(items[:_SHOWN_ITEMS])}{', ...' if items[_SHOWN_ITEMS:] else ''}]"


def _doubt(cause: str, offers: list[_Offer]) -> DoubtError:
    readings, examples = zip(*offers, strict=True)
    return DoubtError(cause, *readings, examples=examples)
