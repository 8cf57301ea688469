"""A result's itemsets and rules, cut down to what a page has room for.

Every function here gives a listing for each of the `roots` that are on the page.
"""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.analysis.family import Family
from sqlfim.analysis.questions import RuleQuestion
from sqlfim.analysis.rules import rules_of
from sqlfim.errors import ConflictError, LimitError
from sqlfim.report.contents import Listing
from sqlfim.store.steps import Sql, compose, step
from sqlfim.words import percent

# These hold for the whole page, and keep it quick whatever the size of the result.
MOST_ITEMS = 20_000
MOST_COMBINATIONS = 20_000
MOST_RULES = 50_000
#: Rules are made from this many of the most frequent itemsets.
MOST_ITEMSETS_FOR_RULES = 100_000

_RULE_COLUMNS = "antecedent, consequent, count, support, confidence, lift, leverage, p_value, value"
_RULE_BOUNDS = "confidence_low, confidence_high, lift_low, lift_high"

ByRoot = dict[int, Listing]


class Listings:
    """The listings of some of a family's roots."""

    def __init__(self, family: Family, roots: list[int]) -> None:
        self.family, self.store, self.roots = family, family.store, roots
        #: Why the subsets of the family's itemsets cannot be counted, if that is so.
        self.why_no_subsets = ""
        try:
            self.counts = self._on_page(family.counts())
        except (ConflictError, LimitError) as error:
            self.why_no_subsets = str(error)

    def items(self) -> ByRoot:
        # The few single items that are closed or maximal would pass for the commonest of all.
        if self.why_no_subsets:
            return self._missing("The items' own shares cannot be shown.")
        none = "No item is common enough to be listed."
        found = self._itemsets(Sql("len(items) = 1"), MOST_ITEMS, "items", none, ["size"])
        if self.family.included:
            return _noted(found, "These are only the items of the combinations that were sought.")
        return found

    def combinations(self) -> ByRoot:
        none = "This result has no combination of two or more items."
        found = self._itemsets(Sql("len(items) > 1"), MOST_COMBINATIONS, "combinations", none, [])
        if self.why_no_subsets and self.family.only:
            return _noted(
                found,
                f"These are only the {self.family.only} combinations, which the run kept. "
                "Some that are smaller, and at least as common, are missing.",
            )
        return found

    def rules(self, min_confidence: Fraction) -> tuple[ByRoot, ByRoot]:
        """The rules by lift, and the items' numbers of rules if there is no room for them all."""
        no_totals = dict.fromkeys(self.roots, Listing.missing(""))
        if self.why_no_subsets:
            return self._missing("Rules cannot be shown."), no_totals
        basis = step("report/most_frequent", counts=self.counts, limit=MOST_ITEMSETS_FOR_RULES)
        with self.store.scratch(basis) as counts:
            rules = self._rules_of(counts, min_confidence)
            used, itemsets = self._sizes(counts), self._sizes(self.counts)
        totals, rule_totals = self._sizes(rules), no_totals
        if len(rules) > MOST_RULES:
            rules, by_item = self._best(rules)
            rule_totals = {root: Listing.whole(_of_root(by_item, root)) for root in self.roots}
        listings = {
            root: _rule_listing(
                _of_root(rules, root), totals[root], min_confidence, used[root], itemsets[root]
            )
            for root in self.roots
        }
        return self._unless_skipped(listings), rule_totals

    def _best(self, rules: pa.Table) -> tuple[pa.Table, pa.Table]:
        """The rules that there is room for, and how many of them all each item has."""
        numbered = rules.append_column("id", [np.arange(len(rules))])
        entries = step("report/rule_entries", rules=numbered)
        best = self.store.arrow(step("report/best_rules", entries=entries, limit=MOST_RULES))
        return rules.take(best["id"]), self.store.arrow(step("report/rule_totals", entries=entries))

    def _itemsets(self, wanted: Sql, room: int, noun: str, none: str, unused: list[str]) -> ByRoot:
        itemsets = compose("(FROM $all WHERE $wanted)", all=self._all_itemsets(), wanted=wanted)
        best = self.store.arrow(step("report/best_itemsets", itemsets=itemsets, limit=room))
        listings = {}
        for root in self.roots:
            rows = self._without_estimated_counts(_of_root(best, root))
            total = rows["total"][0].as_py() if len(rows) else 0
            kept = "commonest and most valuable" if rows["value"].null_count == 0 else "commonest"
            cut = f"The page has room for the {len(rows):,} {kept} of the {total:,} {noun}."
            rows = rows.drop_columns(["total", *unused])
            listings[root] = Listing(rows, total, none, [cut] if len(rows) < total else [])
        return self._unless_skipped(listings)

    def _all_itemsets(self) -> Sql:
        """With the subsets that the run did not keep, or else as stored, with any bounds."""
        if not self.why_no_subsets and not self._has_bounds:
            return step("report/counted_itemsets", counts=self.counts, roots=self.family.roots)
        columns = "root, items, count, support, value"
        columns += ", support_low, support_high" if self._has_bounds else ""
        return compose(f"(SELECT {columns} FROM $rows)", rows=self._on_page(self.family.listing))

    def _rules_of(self, counts: Sql, min_confidence: Fraction) -> pa.Table:
        """The rules with one item on the right, each with its root."""
        family = self.family
        question = RuleQuestion(min_confidence=min_confidence, max_consequent=1)
        rules = rules_of(family, counts, question)
        columns = [_RULE_COLUMNS, "len(antecedent) AS size"]
        columns += [_RULE_BOUNDS] if self._has_bounds else []
        columns += ["segment" if "segment" in rules.columns else "NULL::VARCHAR AS segment"]
        rows = rules.select(", ".join(columns)).to_arrow_table()
        roots = pc.index_in(rows["segment"], pa.array(segments_of(family), pa.string()))
        rows = rows.drop_columns("segment").append_column("root", roots)
        return self._without_estimated_counts(rows)

    @property
    def _has_bounds(self) -> bool:
        return bool(self.family.tolerance)

    def _without_estimated_counts(self, rows: pa.Table) -> pa.Table:
        """Counts that are each out of a window of their own could only be misread."""
        return rows.drop_columns("count") if self.family.estimated else rows

    def _on_page(self, rows: Sql) -> Sql:
        roots = pa.table({"root": pa.array(self.roots, pa.int32())})
        return step("report/in_roots", rows=rows, roots=roots)

    def _sizes(self, rows: Sql | pa.Table) -> Counter[int]:
        query = step("report/root_sizes", rows=rows)
        return Counter(dict(self.store.rows(query)))

    def _missing(self, what: str) -> ByRoot:
        missing = Listing.missing(f"{what} {self.why_no_subsets}")
        return self._unless_skipped(dict.fromkeys(self.roots, missing))

    def _unless_skipped(self, listings: ByRoot) -> ByRoot:
        return listings | {root: Listing.missing(why) for root, why in self.family.skipped.items()}


def segments_of(family: Family) -> list[str | None]:
    """The name of each root's segment, which is None if there are none or its value is missing."""
    if "segment" not in family.roots.column_names:
        return [None]
    return list(family.roots["segment"].to_pylist())


def _rule_listing(
    rows: pa.Table, total: int, min_confidence: Fraction, used: int, itemsets: int
) -> Listing:
    """`rows` are some of the `total` rules, which were made from `used` of the `itemsets`."""
    least = percent(float(min_confidence))
    notes = [f"Listed are the rules with one “then” item and a confidence from {least} up."]
    if len(rows) < total:
        notes.append(
            f"The page has room for {len(rows):,} of the {total:,} rules. Every item keeps "
            "its best ones: its highest lifts, its simplest rules and its most common."
        )
    if used < itemsets:
        notes.append(
            f"The rules come from the {used:,} commonest of {itemsets:,} items and combinations. "
            "Those of rarer ones are left out, and are not in the totals."
        )
    return Listing(rows, total, " ".join(["There is no rule to list.", *notes]), notes)


def _noted(listings: ByRoot, note: str) -> ByRoot:
    return {root: replace(each, notes=[*each.notes, note]) for root, each in listings.items()}


def _of_root(rows: pa.Table, root: int) -> pa.Table:
    return rows.filter(pc.equal(rows["root"], root)).drop_columns("root")
