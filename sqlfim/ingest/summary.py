"""What a load did, as figures and in words."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from sqlfim.ingest.options import ReadOptions, flags
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.store.datasets import Dataset
from sqlfim.words import plural

SHOWN_BASKETS, SHOWN_ITEMS = 3, 8
#: Fewer baskets than this may all have one item by chance.
_TELLING_BASKETS = 10
#: What databases, R, Python and spreadsheets write for a blank. Each is loaded as any label is.
_BLANKS_AS_TEXT = frozenset({"null", "\\n", "na", "n/a", "#n/a", "nan", "none", "<na>", "(blank)"})


@dataclass(frozen=True, repr=False)
class Loaded:
    """`baskets` and `items` are the dataset's totals, of which `added` baskets are new."""

    dataset: Dataset
    added: int
    first_baskets: list[list[str]]
    tally: Tally
    #: What the new baskets are worth in all, if they have values.
    worth: float | None = None
    plan: ReadOptions = field(default_factory=ReadOptions)

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def baskets(self) -> int:
        return self.dataset.baskets

    @property
    def items(self) -> int:
        return self.dataset.items

    @property
    def notes(self) -> list[str]:
        """What was skipped or merged."""
        return self.tally.notes()

    def __repr__(self) -> str:
        size = f"{plural(self.baskets, 'basket')} of {plural(self.items, 'item')}"
        lines = [f"Loaded {size} as {self.name!r}."]
        if self.added < self.baskets:
            lines = [
                f"Added {plural(self.added, 'basket')} to {self.name!r}, which now has {size}."
            ]
        if self.plan.layout:
            chosen = ("layout", "basket", "item", "ignore", "separator", "header")
            lines.append(f"Read as {flags({name: getattr(self.plan, name) for name in chosen})}")
        for labels in self.first_baskets:
            shown = [f"{label!r:.60}" for label in labels[:SHOWN_ITEMS]]
            if len(labels) > SHOWN_ITEMS:
                shown.append(f"and {len(labels) - SHOWN_ITEMS:,} more")
            lines.append(f"  [{', '.join(shown)}]")
        if self.worth is not None:
            lines.append(f"The values of the new baskets add up to {self.worth:,.2f}.")
        return "\n".join(lines + self.notes)


def tally_labels(vocabulary: Vocabulary, tally: Tally) -> None:
    """Add what only the packing of baskets, and the whole set of labels, can show."""
    if vocabulary.longest_basket == 1 and vocabulary.counts.sum() >= _TELLING_BASKETS:
        tally.say("No basket has more than one item. Are --layout and --basket right?")
    tally.add("empty", vocabulary.empty_baskets)
    tally.add("repeats", vocabulary.repeats)
    tally.add("folded", len(vocabulary.folded), repr(min(vocabulary.folded, default="")))
    labels = list(filter(None, vocabulary.labels))
    if broken := [label for label in labels if "\n" in label or "\r" in label]:
        tally.add("line_break", len(broken), f"{broken[0]!r:.60}")
    for blank in (label for label in labels if label.casefold() in _BLANKS_AS_TEXT):
        tally.add("null_text", vocabulary.counts[vocabulary.labels.index(blank)], repr(blank))
    _tally_twins(labels, str.casefold, "case", tally)
    _tally_twins(labels, partial(unicodedata.normalize, "NFKC"), "alike", tally)


def _tally_twins(labels: list[str], key: Callable[[str], str], kind: str, tally: Tally) -> None:
    if len(set(map(key, labels))) < len(labels):
        spellings = defaultdict(list)
        for label in labels:
            spellings[key(label)].append(label)
        example = next(same for same in spellings.values() if len(same) > 1)
        tally.add(kind, len(labels) - len(spellings), " and ".join(map(repr, example[:2])))
