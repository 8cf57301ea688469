"""Finds the items that a user means, by their labels or their names."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from sqlfim.errors import NotFoundError, ParameterError
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

#: The ordinary one, the one as wide as a digit, and the narrow one.
NO_BREAK_SPACES = "\u00a0\u2007\u202f"
_AS_SPACES = str.maketrans(dict.fromkeys(NO_BREAK_SPACES, " "))
#: SQL narrows a vocabulary to this many of the items nearest to a text, and Python judges those.
_CANDIDATES = 200


def tidy(text: str) -> str:
    """Text as a label has it: trimmed, in Unicode's composed form, and with plain spaces."""
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_AS_SPACES))


class Spellings:
    """The ways to type some items, which are given as (label, name or None).

    A label goes before a name. A name may be typed in any case, and so may a label with
    `fold_case`.
    """

    def __init__(self, items: Iterable[tuple[str, str | None]], fold_case: bool = False) -> None:
        self._names = dict(items)
        self._label_key = _folded if fold_case else tidy
        self._by_label = {self._label_key(label): label for label in self._names}
        self._by_name = defaultdict(list)
        for label, name in self._names.items():
            if name is not None:
                self._by_name[_folded(name)].append(label)

    def find(self, typed: str) -> str | None:
        """The label of the one item that is meant, or None if there is no such item."""
        meant = self._meant(typed)
        return meant[0] if len(meant) == 1 else None

    def label(self, typed: str) -> str:
        """The same, or an error that offers the nearest spellings."""
        meant = self._meant(typed)
        if len(meant) > 1:
            labels = " or ".join(map(repr, sorted(meant)[:5]))
            raise ParameterError(f"{len(meant)} items are named {typed!r}: give {labels}.")
        if not meant and (ranges := self._ranges_of(typed)):
            raise NotFoundError(
                f"There is no item {typed!r}, since its column is cut into ranges: give one of "
                f"{', '.join(map(repr, ranges))}."
            )
        if not meant:
            known = [*self._names, *filter(None, self._names.values())]
            raise NotFoundError.among("item", typed, known)
        return meant[0]

    def _ranges_of(self, typed: str) -> list[str]:
        """For `age=39`, labels such as `age=[25, 40)`."""
        column, equals, _ = typed.rpartition("=")
        starts = (f"{column}=[", f"{column}=(-inf,")
        return sorted(label for label in self._names if equals and label.startswith(starts))

    def _meant(self, typed: str) -> list[str]:
        if typed in self._names:
            return [typed]
        if label := self._by_label.get(self._label_key(typed)):
            return [label]
        named = self._by_name.get(_folded(typed), [])
        return [label for label in named if self._names[label] == tidy(typed)] or named


def resolve(store: Store, dataset: Dataset, items: Iterable[str]) -> tuple[str, ...]:
    """The labels of the dataset's items that a user typed, each once."""
    return resolve_among(store, dataset.named_items, items, dataset.folds_case)


def resolve_among(
    store: Store, known: Sql, items: Iterable[str], fold_case: bool = False
) -> tuple[str, ...]:
    """The same, among any rows of (label, name)."""
    typed = list(items)
    if not typed:
        return ()
    exact = {label for (label,) in store.rows(step("store/labels_among", known=known, typed=typed))}

    def loosely(text: str) -> str:
        nearest = step("store/nearest_items", known=known, typed=tidy(text), most=_CANDIDATES)
        return Spellings(store.rows(nearest), fold_case).label(text)

    return tuple(dict.fromkeys(text if text in exact else loosely(text) for text in typed))


def _folded(text: str) -> str:
    return tidy(text).casefold()
