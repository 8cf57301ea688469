"""Finds the baskets that a question is about, in this file or in a linked table."""

import re
from contextlib import ExitStack

from sqlfim.errors import ConflictError, ParameterError
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Question
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import step
from sqlfim.store.store import Store

#: The words by which SQL reads a table, a variable or the clock, besides the names of functions.
_READING_WORDS = re.compile(r"select|from|getvariable|ago|current_\w+|localtime\w*")
_TEXT_LITERAL = re.compile(r"'[^']*'")


def select(store: Store, dataset: Dataset, question: Question, afresh: bool = False) -> Selection:
    """A linked table that has changed is refused, unless it may be read `afresh`."""
    if not dataset.baskets:
        raise ConflictError(f"The dataset {dataset.name!r} has no baskets: append some first.")
    if not dataset.link:
        return Selection(store, dataset, question)
    from sqlfim.remote import links

    return links.select(store, dataset, question, afresh)


def select_again(store: Store, record: RunRecord, purpose: str) -> Selection:
    """The very baskets that a run was mined from, in the same roots, or else a `ConflictError`.

    `purpose` completes "so the run cannot be ...".
    """
    question = record.question
    with ExitStack() as on_failure:
        dataset = record.unchanged_dataset(store, purpose)
        selection = on_failure.enter_context(select(store, dataset, question))
        try:
            same = _if_same(selection, record)
        except ParameterError:  # its SQL no longer runs, or chooses nothing
            same = None
        if same is None:
            option = "--where" if question.where else "--by"
            raise ConflictError(
                f"{option} may no longer choose the baskets that it chose for run {record.run_id}, "
                f"so the run cannot be {purpose}. Mine it again, with SQL that does not depend on "
                "the clock, on chance or on a table that changes."
            )
        on_failure.pop_all()
    return same


def _if_same(selection: Selection, record: RunRecord) -> Selection | None:
    if selection.choice is None:
        return selection
    if record.fingerprint:
        return selection if selection.fingerprint == record.fingerprint else None

    # A run from format 1 has no fingerprint. Its SQL must be such as cannot change its result, and
    # must give the same totals, since it may have been evaluated in another time zone.
    if not _is_steady(selection.store, record.question.where or ""):
        return None
    if record.status != "finished":
        return selection if selection.baskets == record.baskets else None
    then = selection.store.rows(step("runs/roots", run_id=record.run_id))
    now = {(row["segment"], row["baskets"]): row["root"] for row in selection.roots.to_pylist()}
    return selection.of_roots([now[root] for root in then]) if now.keys() == set(then) else None


def _is_steady(store: Store, condition: str) -> bool:
    """Whether a condition depends on nothing but a basket's own columns."""
    if not condition:
        return True
    # In `extract(month FROM date)`, the word FROM reads no table.
    code = re.sub(r"extract\s*\(\s*\w+\s+from", "", _TEXT_LITERAL.sub("", condition.lower()))
    words = re.findall(r"\w+", code)
    if any(map(_READING_WORDS.fullmatch, words)):
        return False
    return not store.rows(step("runs/unsteady_functions", words=words))
