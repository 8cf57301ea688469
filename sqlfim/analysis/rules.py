"""Association rules as users see them, with labels, names and measures."""

import shlex
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
from duckdb import DuckDBPyRelation

from sqlfim.analysis.family import Family
from sqlfim.analysis.names import named, names_column
from sqlfim.analysis.questions import Measure, RuleQuestion, RuleStrength
from sqlfim.analysis.result import Result, detached, result
from sqlfim.analysis.rule_search import searched
from sqlfim.options import flag
from sqlfim.store.steps import Sql, compose, step
from sqlfim.words import percent, plural

#: Each bound, which is a macro in the file, and the measure that it bounds.
_BOUNDS = {
    f"{measure}_{end}": measure
    for measure in (Measure.confidence, Measure.lift)
    for end in ("low", "high")
}
#: The measures that a table has room for, beside those that were asked about.
_MAIN_MEASURES = ("count", "support", "confidence", "lift", "value")
_SIDES = ("antecedent", "consequent")
#: The options that leave no rule out.
_NO_FILTERS = ("segment", "sort", "alpha", "max_rules", "fill")


def rules(family: Family, question: RuleQuestion, limit: int | None = None) -> Result:
    """The rules of the family that answer the question, the best first."""
    question = family.in_labels(question)
    found = _found(family, family.within(family.counts(), question.segment), question)
    if total := len(found):
        least = percent(float(question.min_confidence))
        summary = f"{plural(total, 'rule')} at confidence {least} or more."
    else:
        summary = f"There is no such rule. {how_to_find_rules(family, question)}"
        is_a_run = "run_id" in family.roots.column_names
        if question.consequent and is_a_run and not family.included:
            item = shlex.quote(question.consequent[0])
            summary += f" `mine --include {item}` keeps a run at a low support small."
    tested = [Measure.p_value] if question.significant or question.productive else []
    hidden = lesser_measures(question.sort, *tested)
    return result(family.store, _shown(family, found), summary, hidden=hidden, limit=limit)


def rules_of(family: Family, counts: Sql, question: RuleQuestion) -> DuckDBPyRelation:
    """The rules of a part of the family's `counts` that holds its own subsets."""
    return _shown(family, _found(family, counts, question))


def _found(family: Family, counts: Sql, question: RuleQuestion) -> pa.Table:
    with searched(family, counts, question) as (itemsets, found):
        ranked = step("analysis/ranked_rules", rules=found, rank=Sql(question.sort.best_first))
        return with_sides(family, itemsets, family.store.arrow(ranked))


def _shown(family: Family, rules: pa.Table) -> DuckDBPyRelation:
    return measured(family, rules, ", ".join(_SIDES), ", ".join(map(names_column, _SIDES)))


def with_sides(family: Family, itemsets: Sql, rules: pa.Table) -> pa.Table:
    """The rules with labels in place of their sides' ids, and with the names of both sides."""
    by_id = compose("SELECT items FROM $itemsets ORDER BY id", itemsets=itemsets)
    labels = family.store.arrow(by_id)["items"]
    labels = labels.cast(pa.large_list(pa.large_string())).combine_chunks()
    # With each label held once, a million rules copy only integers.
    labels = pa.LargeListArray.from_arrays(labels.offsets, labels.values.dictionary_encode())
    names = named(labels, family.names)
    with ThreadPoolExecutor() as pool:
        taken = {side: pool.submit(labels.take, rules[side]) for side in _SIDES}
        taken |= {names_column(side): pool.submit(names.take, rules[side]) for side in _SIDES}
    columns = dict(zip(rules.column_names, rules.columns, strict=True))
    return pa.table(columns | {name: column.result() for name, column in taken.items()})


def measured(family: Family, rules: pa.Table, before: str, after: str) -> DuckDBPyRelation:
    """Rules with the name of their root and all their measures, between further columns."""
    root_names = family.roots.drop_columns(["root", "counted"])
    for name in root_names.column_names:
        rules = rules.append_column(name, root_names[name].take(rules["root"]))
    formulas: dict[str, str] = {measure: measure.sql for measure in Measure}
    if family.estimated:
        formulas[Measure.p_value] = "NULL::DOUBLE"
    for bound, measure in _BOUNDS.items():
        formulas[bound] = _bound(bound, measure, family.tolerance)
    measures = (f"{formula} AS {name}" for name, formula in formulas.items())
    columns = [*root_names.column_names, before, *measures, after]
    return detached(family.store, rules, ", ".join(columns))


def _bound(name: str, measure: Measure, tolerance: float | None) -> str:
    """The macro would give the same in the first two cases, only more slowly."""
    if tolerance is None:
        return "NULL::DOUBLE"
    if tolerance == 0:
        return measure.sql
    return f"sqlfim_store.{name}(xy, x, y, n, {tolerance!r}::DOUBLE)"


def lesser_measures(*asked_about: str) -> set[str]:
    """The measures that a table leaves to the other formats."""
    return {*Measure} - {*_MAIN_MEASURES, *asked_about}


def how_to_find_rules(family: Family, question: RuleStrength) -> str:
    """Advice for a question that found none, which names only what can help."""
    counts = step("analysis/longest_itemset", counts=family.stored_counts())
    if family.store.value(counts) < 2:
        return (
            "Rules need itemsets of two items or more: "
            "mine at a lower --min-support, and with no --max-size of 1."
        )
    given = [name for name in question.declared() if getattr(question, name)]
    filters = ", ".join(flag(name) for name in given if name not in _NO_FILTERS)
    return (f"Loosen {filters}, or mine" if filters else "Mine") + " at a lower --min-support."
