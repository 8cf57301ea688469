"""Items to offer for a basket, each with the best rule behind it."""

from contextlib import ExitStack
from dataclasses import fields

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.analysis.carts import Carts
from sqlfim.analysis.family import Family
from sqlfim.analysis.questions import FILLED_LENGTH, RecommendQuestion, RuleQuestion, RuleStrength
from sqlfim.analysis.result import Result, result
from sqlfim.analysis.rule_search import UNLIMITED, searched
from sqlfim.analysis.rules import how_to_find_rules, lesser_measures, measured, with_sides
from sqlfim.kinds import whole_number
from sqlfim.store.steps import Sql, number, step
from sqlfim.words import plural


def recommend(
    family: Family, carts: Carts, question: RecommendQuestion, limit: int | None = None
) -> Result:
    """For each cart and each segment, the `limit` best items that the cart lacks."""
    store = family.store
    usual_length = FILLED_LENGTH if question.fill else UNLIMITED
    length = usual_length if limit is None else min(whole_number(limit, "--limit", 0), UNLIMITED)
    counts = family.within(family.counts(), question.segment)
    if carts.count == 1:
        counts = step("analysis/near_cart", counts=counts, cart=carts.entries["item"].to_pylist())
    with searched(family, counts, _rules_behind(question)) as (itemsets, rules):
        offers = step(
            "analysis/offers",
            keyed=itemsets,
            rules=rules,
            roots=family.roots,
            rank=Sql(question.sort.best_first),
            fill=question.fill,
        )
        rows = with_sides(family, itemsets, _chosen(family, itemsets, offers, carts, length))

    before = "rank, consequent[1] AS item, coalesce(antecedent, []) AS antecedent"
    after = "consequent_names[1] AS name, antecedent_names"
    if carts.ids is not None:
        rows = rows.append_column("basket", [carts.ids.take(rows["cart"])])
        before = f"basket, {before}"
    if question.fill:
        after += ", best_seller"
    served = pc.count_distinct(rows["cart"].filter(pc.invert(rows["best_seller"]))).as_py()
    summary = _summary(family, carts, served, question) if length else ""
    hidden = lesser_measures(question.sort) | ({"value"} - {question.sort})
    return result(store, measured(family, rows, before, after), summary, hidden=hidden)


def _chosen(family: Family, itemsets: Sql, offers: Sql, carts: Carts, length: int) -> pa.Table:
    """Each cart's best offers.

    A cart can match thousands of rules, and needs only a few. So a draft is made from the first
    offers of each antecedent, and then only the offers that could improve on it are read.
    """
    store = family.store
    arguments: dict[str, object] = {
        "is_categorical": family.is_categorical(),
        "keyed": itemsets,
        "entries": carts.entries,
        "carts": number(carts.count),
        "length": number(length),
    }
    with ExitStack() as scratch_tables:

        def table(query: Sql) -> Sql:
            return scratch_tables.enter_context(store.scratch(query))

        arguments["offers"] = table(offers)
        arguments["cart_items"] = table(step("analysis/cart_items", **arguments))
        matches = step("analysis/cart_matches", **arguments)
        if length < UNLIMITED:
            matches = table(matches)
            draft = step("analysis/best_offers", matches=matches, depth=number(length), **arguments)
            matches = step("analysis/promising_matches", matches=matches, draft=draft, **arguments)
        chosen = step("analysis/best_offers", matches=matches, depth=number(UNLIMITED), **arguments)
        return store.arrow(step("analysis/recommendations", chosen=chosen, **arguments))


def _rules_behind(question: RecommendQuestion) -> RuleQuestion:
    strength = {each.name: getattr(question, each.name) for each in fields(RuleStrength)}
    # There are no more such rules than entries in the itemsets, which have a limit of their own.
    return RuleQuestion(**strength, max_consequent=1, max_rules=UNLIMITED)


def _summary(family: Family, carts: Carts, served: int, question: RecommendQuestion) -> str:
    """What to say of the carts that no rule applies to, if there are any."""
    if served == carts.count:
        return ""
    unserved = f"{carts.count - served:,} of {plural(carts.count, 'basket')}"
    which = f"No rule applies to {'this basket' if carts.ids is None else unserved}"
    if question.fill:
        return f"{which}, so only best sellers are offered."
    advice = how_to_find_rules(family, question) + " " if len(carts.entries) else ""
    return f"{which}. {advice}--fill offers best sellers."
