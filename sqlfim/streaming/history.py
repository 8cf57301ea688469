"""Questions about a stream's past, answered from the baskets that it retains."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sqlfim.errors import LimitError, ParameterError
from sqlfim.mining.counter import count
from sqlfim.mining.miner import Mined, mine
from sqlfim.mining.search import Scope
from sqlfim.store.items import Spellings
from sqlfim.store.steps import Sql, identifier, number, step
from sqlfim.store.store import Store
from sqlfim.streaming.clock import FIRST_TICK
from sqlfim.streaming.labels import Labels
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.settings import Settings
from sqlfim.streaming.window import min_count, sparing, stored_answer, stored_members
from sqlfim.words import percent, plural

PERIODS = 60
#: The miner counts an itemset together with its subsets, so one with a history is at most this big.
LARGEST_CHOSEN = 16
#: Without a fixed window, "now" is as many baskets as give this count at the threshold.
LATELY_COUNT = 100


class Extent(NamedTuple):
    """The baskets in a window of fixed length, and for a duration their first and last time."""

    baskets: int | None = None
    since: datetime | None = None
    until: datetime | None = None


class History:
    def __init__(self, store: Store, record: StreamRecord) -> None:
        self.store, self.record = store, record
        self.settings = Settings.of(**record.settings)

    def extent(self) -> Extent:
        span, clock = self.settings.span, self.record.clock
        if not span:
            return Extent()
        if not span.timed:
            return Extent(min(clock, span.ticks))
        window = self.record.between(clock - span.ticks, clock)
        return Extent(*self.store.rows(step("streaming/extent", baskets=window))[0])

    def ahead(self) -> Extent:
        """The baskets whose times are so far ahead that the window has not followed them."""
        later = self.record.between(self.record.clock)
        return Extent(*self.store.rows(step("streaming/extent", baskets=later))[0])

    def most_frequent(self, top: int) -> list[list[str]]:
        return [items for (items,) in self.store.rows(self.record.step("most_frequent", top=top))]

    def supports(self, itemsets: Iterable[Sequence[str]]) -> Sql:
        """(batch, items, support, time) of some itemsets, in each of up to 60 periods."""
        store, record, labels = self.store, self.record, Labels(self.store, self.record)
        chosen = self._coded(itemsets, labels.vocabulary.labels)
        subsets = {part for codes in chosen for part in _subsets(codes)}
        family = pa.array([*chosen, *subsets - set(chosen)], pa.list_(pa.int32()))
        periods = record.step(
            "periods",
            after=number(self._retained_after),
            until=number(record.clock),
            axis=identifier("tick" if self.settings.timed else "batch"),
            periods=PERIODS,
        )
        with store.scratch(periods) as baskets:
            sizes = store.arrow(step("streaming/period_sizes", periods=baskets))
            counted = count(store, baskets, family, PERIODS)
        items = labels.spelled(family[: len(chosen)])
        listed = pa.table({"member": np.arange(len(chosen)), "items": items})
        return step("streaming/history", sizes=sizes, chosen=listed, counted=counted)

    def trends(self, rare: Fraction) -> tuple[Sql, str]:
        """What is frequent now but was `rare` in the retained baskets before, and the reverse.

        The text says what could not be compared, if anything.
        """
        store, record, settings = self.store, self.record, self.settings
        if record.skipped:
            raise LimitError(
                f"The stream has more than {settings.max_itemsets:,} itemsets now: raise its "
                "--max-itemsets."
            )
        lately = (
            settings.span.ticks if settings.span else round(LATELY_COUNT / settings.min_support)
        )
        cut = record.clock - lately
        earlier, now = record.between(self._retained_after, cut), record.between(cut, record.clock)
        baskets_earlier, baskets_now = map(self._baskets, (earlier, now))

        members = stored_members(store, record)
        answer = stored_answer(store, record, members, "support")
        found, caveat = self._mine_earlier(earlier, baskets_earlier, int((answer > 0).sum()))
        renewal = members.renewed(members.closure(answer > 0), found.itemsets["codes"])
        family, supports = renewal.family, renewal.carried(np.where(answer > 0, answer, np.nan))
        earlier_supports = np.full(len(family), np.nan)
        earlier_supports[renewal.found] = found.itemsets["count"].to_numpy() / baskets_earlier

        # Each side knows only what is frequent there, so the rest of the other's is counted.
        frequent, was_frequent = supports > 0, earlier_supports > 0
        for vector, rows, total, unknown in (
            (supports, now, baskets_now, was_frequent & ~frequent),
            (earlier_supports, earlier, baskets_earlier, frequent & ~was_frequent),
        ):
            if total and unknown.any():
                vector[unknown] = next(family.counts(store, rows, 1, unknown)) / total
        compared = {
            "items": Labels(store, record).spelled(family.codes),
            "frequent": frequent,
            "support": pa.array(supports, from_pandas=True),
            "earlier_support": pa.array(earlier_supports, from_pandas=True),
        }
        return step("streaming/trends", compared=pa.table(compared), rare=float(rare)), caveat

    def _mine_earlier(self, rows: Sql, baskets: int, frequent_now: int) -> tuple[Mined, str]:
        """What was frequent. A few long baskets can make that millions of itemsets, by chance.

        Then the count that they need is doubled until they are few enough, and the text says so.
        """
        settings = self.settings
        scope = sparing(Scope(settings.max_size, max_itemsets=settings.max_itemsets), frequent_now)
        needed = min_count(settings, baskets)
        totals = np.array([baskets])
        while (found := mine(self.store, rows, totals, np.array([needed]), scope)).skipped.any():
            needed *= 2
        if not baskets:
            return found, "The stream has no baskets from before its window yet, to compare with."
        if needed == min_count(settings, baskets):
            return found, ""
        return found, (
            f"The {plural(baskets, 'basket')} before the window have over {scope.max_itemsets:,} "
            f"frequent itemsets, so only those that had {percent(needed / baskets, 2)} or more "
            "there can be listed as fading."
        )

    def _coded(self, itemsets: Iterable[Sequence[str]], labels: list[str]) -> list[tuple[int, ...]]:
        """The itemsets as rising codes, each once."""
        spellings = Spellings(((label, None) for label in labels), self.settings.fold_case)
        code_of = {label: code for code, label in enumerate(labels)}
        coded = [sorted({code_of[spellings.label(item)] for item in each}) for each in itemsets]
        if not all(0 < len(codes) <= LARGEST_CHOSEN for codes in coded):
            raise ParameterError(f"An itemset with a history has 1 to {LARGEST_CHOSEN} items.")
        return list(dict.fromkeys(map(tuple, coded)))

    def _baskets(self, rows: Sql) -> int:
        return int(self.store.value(step("store/count", rows=rows)))

    @property
    def _retained_after(self) -> int:
        """While a leap is on trial, older baskets are stored too, but are not history."""
        timed = self.settings.timed
        return self.record.clock - self.settings.retained.ticks if timed else FIRST_TICK


def _subsets(codes: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
    return (part for size in range(1, len(codes)) for part in combinations(codes, size))
