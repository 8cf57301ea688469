"""A stream's itemsets at one moment."""

from sqlfim.analysis.family import Family
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store


class StreamFamily(Family):
    """The present itemsets of a stream, which later batches do not change."""

    def __init__(self, store: Store, name: str, estimated: bool, folds_case: bool) -> None:
        self.store, self.name = store, name
        self.estimated, self._folds_case = estimated, folds_case
        self.tolerance = None if estimated else 0.0
        present = store.arrow(step("analysis/stream_listing", name=name))
        self.listing = compose("$present", present=present)
        self.roots = store.arrow(self._step("analysis/stream_roots"))
        is_skipped = compose("SELECT skipped FROM sqlfim.streams WHERE name = $name", name=name)
        if store.value(is_skipped) and not len(present):
            self.skipped = {
                0: f"The itemsets of stream {name!r} were skipped after its last batch, for being "
                "too many. Raise --max-itemsets, or start a stream with a higher --min-support."
            }

    def stored_counts(self) -> Sql:
        return self._step("analysis/stream_counts", roots=self.roots)

    def known_items(self) -> Sql:
        return self._step("analysis/stream_known_items")

    def folds_case(self) -> bool:
        return self._folds_case

    def why_no_values(self) -> str:
        return "A stream keeps none: load the baskets with --value, and mine them."

    def _step(self, path: str, **arguments: object) -> Sql:
        known = {"name": self.name, "listing": self.listing, "estimated": self.estimated}
        return step(path, **known, **arguments)
