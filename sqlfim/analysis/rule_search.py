"""Finds the rules that answer a question, as the ids of their itemsets and four counts each.

Confidence only falls as items cross from a rule's left side to its right. So the confident rules
with one item on the right are found by one join, as steps from an itemset to a subset, and every
other confident rule is a path of those steps.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import cached_property
from itertools import count

from sqlfim.analysis.family import Family, Keyed, keyed
from sqlfim.analysis.questions import Measure, RuleQuestion
from sqlfim.errors import LimitError
from sqlfim.store.steps import Sql, compose, joined, number, step

#: Stands for "no limit" where SQL needs a number.
UNLIMITED = 2**62
#: A threshold's terms are kept under this, so that their products with counts fit in 128 bits.
_LARGEST_TERM = 10**17

# The highest count that an antecedent can have, if a rule of this itemset is to be confident.
_CEILING = f"least(observed::HUGEINT * $denominator // $numerator, {UNLIMITED})::BIGINT"
_LIFT_REACHES = (
    "xy::BIGINT::HUGEINT * n::BIGINT * $denominator >= x::BIGINT::HUGEINT * y::BIGINT * $numerator"
)


@contextmanager
def searched(family: Family, counts: Sql, question: RuleQuestion) -> Iterator[tuple[Sql, Sql]]:
    """For the block, the table of keyed itemsets, and their rules as `rule_counts.sql` has them."""
    family.check_sort(question.sort)
    if question.significant or question.productive:
        family.check_counted("A test of significance")
    with keyed(family.store, counts) as itemsets, ExitStack() as scratch_tables:
        yield itemsets.table, _Search(family, question, itemsets, scratch_tables).rules()


class _Search:
    def __init__(
        self, family: Family, question: RuleQuestion, itemsets: Keyed, scratch_tables: ExitStack
    ) -> None:
        self.family, self.store, self.question = family, family.store, question
        self.itemsets, self.scratch_tables = itemsets, scratch_tables

    def rules(self) -> Sql:
        levels = (compose("FROM $level", level=level) for level in self._confident_levels())
        rules = self._step(
            "rule_counts",
            rules=joined(" UNION ALL ", levels),
            roots=self.family.roots,
            wanted=joined(" AND ", self._conditions()),
        )
        if self.question.productive:
            rules = self._step("productive", rules=self._kept(rules), level=self._test_level)
        if self.question.non_redundant:
            # Trying one item at a time leaves few rules, for which every subset can be tried.
            for every_subset in (Sql("false"), Sql("true")):
                rules = self._step("unbeaten", rules=self._kept(rules), every_subset=every_subset)
        return rules

    def _confident_levels(self) -> list[Sql]:
        """Tables of the confident rules, one for each size of consequent."""
        question = self.question
        sides = {
            "antecedent": list(question.antecedent),
            "consequent": list(question.consequent),
            "max_antecedent": question.max_antecedent or UNLIMITED,
            "min_count": question.min_count or 0,
            "ceiling": self._ceiling(),
        }
        steps = self._kept(self._step("rule_steps", **sides))
        level = self._kept(self._step("rule_starts", **sides))
        levels, total = [], 0
        for size in count(len(question.consequent)):
            made = self.store.value(step("store/count", rows=level))
            # With no item named for the right, paths start from itemsets that are no rules yet.
            if size or not made:
                levels.append(level)
                total += made
            if total > question.max_rules:
                raise _too_many_rules(question.max_rules)
            if not made or size == question.longest_consequent:
                break
            self.store.report(f"Making rules: {total:,} so far")
            room = number(min(question.max_rules - total + 1, UNLIMITED))
            level = self._kept(self._step("rule_paths", rules=level, steps=steps, room=room))
        return levels

    def _conditions(self) -> Iterator[Sql]:
        """What a confident rule must pass besides, in the names of `rule_counts.sql`."""
        question = self.question
        yield Sql("true")
        if question.max_antecedent:
            yield compose("len(a.items) <= $most", most=question.max_antecedent)
        if question.antecedent_any:
            yield compose("list_has_any(a.items, $items)", items=list(question.antecedent_any))
        if question.consequent_any:
            yield compose("list_has_any(c.items, $items)", items=list(question.consequent_any))
        if question.min_lift:
            yield _with_threshold(_LIFT_REACHES, question.min_lift)
        if question.significant:
            yield compose(Measure.p_value.sql + " <= $level", level=self._test_level)

    def _ceiling(self) -> Sql:
        # Any rule's confidence is above the least fraction, which stands in for a divisor of 0.
        least = max(self.question.min_confidence, Fraction(1, _LARGEST_TERM))
        return _with_threshold(_CEILING, least)

    @cached_property
    def _test_level(self) -> float:
        """The highest p-value that is significant, by Bonferroni's correction."""
        tests = self.store.value(step("analysis/possible_rules", counts=self.family.counts()))
        return float(self.question.alpha / max(int(tests), 1))

    def _step(self, name: str, **arguments: object) -> Sql:
        itemsets = self.itemsets
        return step(f"analysis/{name}", keyed=itemsets.table, salt=itemsets.salt, **arguments)

    def _kept(self, query: Sql) -> Sql:
        """A table of the query's rows, which lasts as long as the search."""
        return self.scratch_tables.enter_context(self.store.scratch(query))


def _with_threshold(formula: str, threshold: Fraction) -> Sql:
    """A formula in whole numbers, with the threshold's `$numerator` and `$denominator`."""
    bounded = threshold.limit_denominator(_LARGEST_TERM // max(int(threshold), 1))
    terms = {"numerator": number(bounded.numerator), "denominator": number(bounded.denominator)}
    return compose(formula, **terms)


def _too_many_rules(limit: int) -> LimitError:
    return LimitError(
        f"There are more than {limit:,} rules. Use a higher --min-confidence or --min-count, "
        "--max-consequent 1, --antecedent or --consequent; or raise --max-rules."
    )
