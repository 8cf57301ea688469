"""A stream's itemsets at one moment."""

from sqlfim.analysis.family import Family
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store


class StreamFamily(Family):
    """The present itemsets of a stream, which later batches do not change."""

    def __init__(self, store: Store, name: str, estimated: bool, folds_case: bool) -> None:
        self.store, self.name, self.estimated = store, name, estimated
        self._folds_case = folds_case
        present = store.arrow(step("analysis/stream_listing", name=name))
        self.listing = compose("$present", present=present)
        self.roots = store.arrow(self._step("analysis/stream_roots", name=name))

    def stored_counts(self) -> Sql:
        return self._step("analysis/stream_counts", roots=self.roots)

    def known_items(self) -> list[str] | None:
        labels = self.store.rows(step("analysis/stream_labels", name=self.name))
        return [label for (label,) in labels]

    def folds_case(self) -> bool:
        return self._folds_case

    def _step(self, name: str, /, **arguments: object) -> Sql:
        return step(name, listing=self.listing, estimated=self.estimated, **arguments)
