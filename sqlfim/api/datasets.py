"""`Database.baskets` and `Database.forget`."""

from datetime import timedelta

from sqlfim.analysis.result import Result, result
from sqlfim.errors import ConflictError, warn
from sqlfim.ingest.options import BasketQuestion, ForgetOptions
from sqlfim.kinds import Items
from sqlfim.store import forgetting, listing
from sqlfim.store.conditions import nearest_values
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import step
from sqlfim.store.store import Store
from sqlfim.words import plural


class Keeping:
    """The part of `Database` that shows a dataset's baskets, and lets some of them go."""

    store: Store

    def forget(
        self,
        dataset: str | None = None,
        *,
        where: str | None = None,
        older_than: str | timedelta | None = None,
    ) -> forgetting.Forgotten:
        """Remove some baskets from a dataset, all or nothing. Earlier runs stay as they are."""
        asked = ForgetOptions.among(locals())
        chosen = self._stored(dataset)
        if asked.older_than:
            forgotten = forgetting.forget_older(self.store, chosen, asked.older_than)
        else:
            forgotten = forgetting.forget_where(self.store, chosen, str(asked.where))
        for note in forgotten.notes:
            warn(note)
        return forgotten

    def baskets(
        self,
        dataset: str | None = None,
        *,
        contains: Items | None = None,
        where: str | None = None,
        limit: int | None = None,
    ) -> Result:
        """The baskets that hold all of some items and pass a condition, in load order."""
        asked = BasketQuestion.among(locals())
        store, chosen = self.store, self._stored(dataset)
        rows = listing.chosen(store, chosen, asked.contains, asked.where)
        found = store.value(step("store/count", rows=rows))
        summary = f"{found:,} of the {plural(chosen.baskets, 'basket')} of {chosen.name!r}."
        if asked.where and not found and not asked.contains:
            summary += f" {nearest_values(store, chosen, asked.where)}"
        # As a relation, so that only the baskets that are asked for are ever decoded.
        readable = store.relation(listing.readable(store, chosen, rows))
        return result(store, readable, summary.rstrip(), limit=limit)

    def _stored(self, name: str | None) -> Dataset:
        dataset = Dataset.named(self.store, name)
        if dataset.link:
            raise ConflictError(f"{dataset.name!r} is linked, so its baskets are not in this file.")
        return dataset
