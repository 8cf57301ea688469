"""The pairs of items that meet significantly more often than chance would have it, or less."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.special import pdtr, pdtrc, xlogy

from sqlfim.discovery.bands import Bands
from sqlfim.discovery.months import expected_by_month
from sqlfim.errors import LimitError
from sqlfim.mining.counter import count
from sqlfim.mining.miner import mine
from sqlfim.mining.search import Scope
from sqlfim.mining.selection import Selection
from sqlfim.mining.values import values
from sqlfim.packing import Array, Floats, Ints, flat, nested
from sqlfim.store.steps import Sql, step

#: The chance of listing any pair at all from data that has no association.
ALPHA = 0.05
#: A substitute must also be rarer than plain independence gives, with a p-value under this.
PLAIN_ALPHA = 0.01
#: The floor on a pair's count starts here, and rises until at most this many pairs can reach it.
LOWEST_FLOOR, MOST_PAIRS = 3, 2_000_000
#: Among thousands of items, it also rises to this share of the baskets. Rarer pairs would take
#: most of the time, and their volume is too low to rank high.
NEGLIGIBLE_SUPPORT = 1 / 10_000


@dataclass(frozen=True)
class Pairs:
    """Pairs of codes, the lower first, with the baskets that they have and that chance gives."""

    first: Ints
    second: Ints
    count: Ints
    expected: Floats

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, which: Array) -> Self:
        return type(self)(*(getattr(self, column.name)[which] for column in fields(self)))

    @property
    def codes(self) -> pa.Array:
        return _as_lists(self.first, self.second)

    @property
    def lift(self) -> Floats:
        lift: Floats = self.count / self.expected
        return lift

    @property
    def p_value(self) -> Floats:
        """The Poisson tail beyond the count, on the side where the count lies."""
        upper = self.count > self.expected
        tails: Floats = np.empty(len(self))
        tails[upper] = pdtrc(self.count[upper] - 1, self.expected[upper])
        tails[~upper] = pdtr(self.count[~upper], self.expected[~upper])
        return tails

    @property
    def score(self) -> Floats:
        """The Poisson log-likelihood ratio, which weighs a pair's strength against its volume."""
        score: Floats = xlogy(self.count, self.lift) - (self.count - self.expected)
        return score

    def significant(self, cutoff: float) -> Self:
        """Those whose p-value is under `cutoff`, the highest score first."""
        kept = self[self.p_value < cutoff]
        return kept[np.lexsort((kept.second, kept.first, -kept.score))]


class PairSearch:
    """Looks for unusual pairs in one root of a selection, given its `banded` baskets."""

    def __init__(self, selection: Selection, root: int, banded: Sql, min_count: int | None) -> None:
        self.store, self.selection, self.root = selection.store, selection, root
        #: (root, head, tail, worth), all of root 0.
        self.baskets = step("discovery/unbanded", banded=banded)
        self.store.report("Counting items by the size of their baskets")
        self.bands = Bands.of(selection, banded)
        self.floor = min_count or self._affordable_floor()
        possible_pairs = math.comb(int(np.count_nonzero(self.bands.item_counts)), 2)
        #: Bonferroni's correction: the p-value that a pair must be under.
        self.cutoff = ALPHA / max(possible_pairs, 1)

    @property
    def least_expected(self) -> float:
        """No pair that is expected less often is tried as a substitute.

        Even a count of 0 has the chance exp(-expected). And a pair that is expected at twice the
        floor nearly always reaches the floor, so that few pairs need counting a second time.
        """
        return max(-math.log(self.cutoff), 2 * self.floor)

    def attracted(self) -> Pairs:
        """The pairs that meet too often for chance."""
        first, second, counts = self._frequent
        pairs = Pairs(first, second, counts, self.bands.expected(first, second))
        return pairs[pairs.count > pairs.expected].significant(self.cutoff)

    def repelled(self) -> Pairs:
        """The pairs that meet too rarely for chance, with regard to sizes and without.

        Among baskets of one size, items that come in a bundle crowd out all others. Those would
        pass for substitutes, but they are no rarer than plain independence has it.
        """
        bands = self.bands.with_a_place_taken()
        first, second = self._unrelated(*bands.pairs_expected_in(self.least_expected))
        pairs = Pairs(first, second, self._counts(first, second), bands.expected(first, second))
        pairs = pairs[pairs.count < pairs.expected].significant(self.cutoff)
        plainly_expected = expected_by_month(self.selection, self.root, pairs.first, pairs.second)
        return pairs[pdtr(pairs.count, plainly_expected) < PLAIN_ALPHA]

    def values(self, pairs: Pairs) -> Floats:
        """What each pair's two items are worth, in the baskets that hold both."""
        roots = np.zeros(len(pairs), np.int32)
        itemsets = pa.table({"root": roots, "codes": pairs.codes, "count": pairs.count})
        return values(self.store, self.baskets, itemsets)

    def _affordable_floor(self) -> int:
        """A count that no more than `MOST_PAIRS` can reach, and that is quick to search for."""
        # A pair is no more frequent than its items, and this many items make about that many pairs.
        most_items = math.isqrt(2 * MOST_PAIRS)
        other_counts = np.sort(self.bands.item_counts)[:-most_items]
        for_few_items = int(other_counts.max(initial=0)) + 1
        for_many_items = max(
            self.bands.pair_occurrences / MOST_PAIRS, self.bands.baskets * NEGLIGIBLE_SUPPORT
        )
        return max(LOWEST_FLOOR, min(for_few_items, math.ceil(for_many_items)))

    @cached_property
    def _frequent(self) -> tuple[Ints, Ints, Ints]:
        """The lower codes, higher codes and counts of the pairs that reach the floor."""
        bands, whole = self.bands, self.selection.scope
        scope = Scope(max_size=2, excluded=whole.excluded, apart=whole.apart)
        mined = mine(self.store, self.baskets, bands.baskets, self.floor, scope, bands.item_counts)
        if mined.skipped.any():
            raise LimitError(
                f"More than {mined.limit:,} pairs are in {self.floor:,} baskets or more: "
                "raise --min-count, or leave it out."
            )
        sizes, codes = flat(mined.itemsets["codes"])
        first, second = codes[np.repeat(sizes == 2, sizes)].reshape(-1, 2).T
        return first, second, mined.itemsets["count"].to_numpy()[sizes == 2]

    def _unrelated(self, first: Ints, second: Ints) -> tuple[Ints, Ints]:
        """Those of some pairs that are not an item and its own category."""
        relatives = np.sort(np.array(self.selection.scope.apart, np.int64).reshape(-1, 2))
        unrelated = ~np.isin(_keys(first, second), _keys(*relatives.T))
        return first[unrelated], second[unrelated]

    def _counts(self, first: Ints, second: Ints) -> Ints:
        """The exact counts of some pairs. Those under the floor are counted afresh."""
        *frequent, frequent_counts = self._frequent
        _, wanted, known = np.intersect1d(
            _keys(first, second), _keys(*frequent), assume_unique=True, return_indices=True
        )
        counts = np.zeros(len(first), np.int64)
        counts[wanted] = frequent_counts[known]
        if len(rare := np.flatnonzero(counts == 0)):
            counts[rare] = self._recount(first[rare], second[rare])
        return counts

    def _recount(self, first: Ints, second: Ints) -> Ints:
        # The counter takes a family that holds its own subsets.
        items = np.union1d(first, second)
        family = pa.concat_arrays([_as_lists(first, second), _as_lists(items)])
        counted = count(self.store, self.baskets, family)
        counts = np.zeros(len(family), np.int64)
        counts[counted["member"].to_numpy()] = counted["count"].to_numpy()
        return counts[: len(first)]


def _keys(first: Ints, second: Ints) -> Ints:
    """One number for each pair of codes."""
    keys: Ints = first.astype(np.int64) << 32 | second
    return keys


def _as_lists(*columns: Ints) -> pa.Array:
    """A list of codes for each row of some columns."""
    sizes = np.full(len(columns[0]), len(columns))
    return nested(sizes, np.column_stack(columns).astype(np.int32).ravel())
