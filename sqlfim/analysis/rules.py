"""Association rules: found as integers, and given their labels and measures only at the end."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyRelation

from sqlfim.analysis.family import Family, keyed
from sqlfim.analysis.questions import Measure, RuleQuestion
from sqlfim.analysis.result import detached
from sqlfim.errors import LimitError
from sqlfim.store.steps import Sql, compose, joined, number, step
from sqlfim.store.store import Store


def rules(family: Family, question: RuleQuestion, segment: str | None = None) -> DuckDBPyRelation:
    """The rules of the family that answer the question, the best first."""
    family.check_items(question.antecedent + question.consequent)
    return rules_of(family, family.within(family.counts(), segment), question)


def rules_of(family: Family, counts: Sql, question: RuleQuestion) -> DuckDBPyRelation:
    """The same, from a part of the family's `counts` that holds its own subsets."""
    with found(family, counts, question) as (itemsets, rows):
        ranked = step("analysis/ranked_rules", rules=rows, rank=Sql(question.sort.best_first))
        return presented(family, itemsets, family.store.arrow(ranked), "antecedent, consequent")


@contextmanager
def found(family: Family, counts: Sql, question: RuleQuestion) -> Iterator[tuple[Sql, Sql]]:
    """The keyed itemsets, and their rules, as `rule_counts.sql` yields them."""
    store = family.store
    if question.significant or question.sort == Measure.p_value:
        family.check_counted("A test of significance")
    with ExitStack() as stack:
        itemsets, salt = stack.enter_context(keyed(store, counts))
        levels = _confident(store, stack, itemsets, salt, question)
        rows = step(
            "analysis/rule_counts",
            rules=joined(" UNION ALL ", (compose("FROM $level", level=level) for level in levels)),
            keyed=itemsets,
            roots=family.roots,
            wanted=_conditions(family, question),
        )
        if question.non_redundant:
            # Trying one item at a time leaves few rules, for which every subset can be tried.
            for removals in (Sql("hashes"), step("analysis/proper_subsets")):
                table = stack.enter_context(store.scratch(rows))
                rows = step("analysis/unbeaten", rules=table, keyed=itemsets, removals=removals)
        yield itemsets, rows


def presented(family: Family, itemsets: Sql, rows: pa.Table, columns: str) -> DuckDBPyRelation:
    """Rules in their order, with the name of their root, the given `columns` and every measure."""
    items = family.store.arrow(step("analysis/keyed_items", keyed=itemsets))["items"]
    items = items.cast(pa.large_list(pa.large_string())).combine_chunks()
    items = pa.LargeListArray.from_arrays(items.offsets, items.values.dictionary_encode())
    sides = ["antecedent", "consequent"]
    with ThreadPoolExecutor() as pool:
        labels = pool.map(items.take, [rows[side] for side in sides])
        named = {
            name: family.roots[name].take(rows["root"]) for name in family.roots.column_names[2:]
        }
        table = pa.table(
            dict(zip(rows.column_names, rows.columns, strict=True))
            | dict(zip(sides, labels, strict=True))
            | named
        )
    measures = {measure: measure.sql for measure in Measure}
    if family.estimated:
        measures[Measure.p_value] = "NULL::DOUBLE"
    selected = [*named, columns, *(f"{value} AS {name}" for name, value in measures.items())]
    return detached(family.store, table, ", ".join(selected))


def _confident(
    store: Store, stack: ExitStack, itemsets: Sql, salt: str, question: RuleQuestion
) -> list[Sql]:
    """Tables of the confident rules, one for each size of consequent."""
    least = _bounded(question.min_confidence) or Fraction(1, 10**15)
    rule_step = partial(
        step,
        keyed=itemsets,
        salt=salt,
        antecedent=list(question.antecedent),
        consequent=list(question.consequent),
        most=step(
            "analysis/most_antecedents",
            numerator=number(least.numerator),
            denominator=number(least.denominator),
        ),
    )
    steps = stack.enter_context(store.scratch(rule_step("analysis/rule_steps")))
    levels, total, size = [], 0, len(question.consequent)
    query = rule_step("analysis/rule_starts")
    while True:
        level = stack.enter_context(store.scratch(query))
        made = store.value(step("store/count", rows=level))
        if size or not made:
            levels.append(level)
            total += made
        if total > question.max_rules:
            raise LimitError(
                f"There are more than {question.max_rules:,} rules. Use a higher --min-confidence, "
                "--max-consequent 1, --antecedent or --consequent; or raise --max-rules."
            )
        if not made or size == question.max_consequent:
            return levels
        store.report(f"Making rules: {total:,} so far")
        size, room = size + 1, number(min(question.max_rules - total + 1, 2**62))
        query = step("analysis/rule_paths", rules=level, steps=steps, room=room)


def _conditions(family: Family, question: RuleQuestion) -> Sql:
    conditions = [Sql("true")]
    if question.min_lift:
        lift = _bounded(question.min_lift)
        numerator, denominator = number(lift.numerator), number(lift.denominator)
        conditions.append(
            step("analysis/lift_reaches", numerator=numerator, denominator=denominator)
        )
    if question.significant:
        tests = family.store.value(step("analysis/possible_rules", counts=family.counts()))
        level = float(question.alpha) / max(tests, 1)
        conditions.append(compose(Measure.p_value.sql + " <= $level", level=level))
    return joined(" AND ", conditions)


def _bounded(threshold: Fraction) -> Fraction:
    """The same, unless it has so many digits that its products with counts would overflow."""
    return threshold.limit_denominator(10**17 // max(int(threshold), 1))
