"""What a run says of itself: what it chose, what it left out, and how far it can be trusted."""

import numpy as np

from sqlfim.mining.selection import Answer, Selection, at_least_size
from sqlfim.packing import Array
from sqlfim.parameters import AIMED_ITEMSETS, Question
from sqlfim.runs.thresholds import combination_size
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import step
from sqlfim.store.store import Store
from sqlfim.words import percent, plural

#: How many of the segments that were left out a note names.
_NAMED_SEGMENTS = 5


def summary(store: Store, record: RunRecord) -> str:
    """What was found, from how many baskets, and how far it can be trusted."""
    if record.status != "finished":
        return record.why_unfinished
    question = record.question
    sizes = step("runs/sizes", run_id=record.run_id, min_size=question.min_size or 1)
    ((itemsets, large, segments, skipped),) = store.rows(sizes)
    found = plural(itemsets, "itemset")
    if question.min_size and question.min_size > 1:
        found += f" ({large:,} of {question.min_size} or more items)"
    read = f"{plural(record.baskets, 'basket')} of {record.dataset!r}"
    if record.sample_size is not None:
        read = f"{record.sample_size:,} of the {read} ({record.method}, seed {record.seed})"
    if question.by:
        mined = f"{segments - skipped:,} of their " if skipped else ""
        read += f" in {mined}{plural(segments, 'segment')}"
    first = f"Run {record.run_id}: {found} from {read}, in {record.seconds:.2f} s."
    trust = "The answer is exact in the segments that were mined." if skipped else guarantee(record)
    lines = [first, record.note, trust]
    if store.value(step("runs/has_estimated_values", run_id=record.run_id)):
        lines.append("Values are estimated from the sample, and have no bound on their error.")
    return "\n".join(filter(None, lines))


def guarantee(record: RunRecord) -> str:
    """What is known of the answer's accuracy."""
    if record.method == "exact":
        return "The answer is exact."
    if record.verified:
        return "Verified on all the baskets: the answer is exact."
    if record.tolerance is None:
        return (
            "Supports are estimates, and nothing is guaranteed: itemsets may be missing or "
            "extra. --method certified gives an error bound, and --verify the exact answer."
        )
    support, epsilon, delta = record.min_support or 0, record.epsilon or 0, record.delta or 0
    return (
        f"With probability at least {percent(1 - delta)}: every itemset with support of "
        f"{percent(support)} or more is listed, none under {percent((1 - epsilon) * support)} "
        f"is, and each support is off by at most {percent(record.tolerance, 3)} of itself."
    )


def chosen_support(question: Question) -> str:
    size = combination_size(question)
    aim = f"{AIMED_ITEMSETS:,} itemsets" + (f" of {size} or more items" if size > 1 else "")
    each = " in a segment" if question.by else ""
    support = percent(float(question.min_support or 0))
    return f"Chose --min-support {support}, for up to about {aim}{each}."


def skipped_segments(selection: Selection, answer: Answer) -> str:
    question, small = selection.question, selection.too_small
    over_limit = np.logical_and(answer.skipped, ~small)
    sentences = []
    if small.any():
        sentences.append(
            f"Left out {_segments(selection, small)}, with fewer than {question.min_baskets:,} "
            "baskets each: --min-baskets 1 mines them too."
        )
    if over_limit.any():
        sentences.append(
            f"Skipped {_segments(selection, over_limit)}, to stay within {question.max_itemsets:,} "
            "itemsets: raise the threshold, or set --max-size."
        )
    return " ".join(sentences)


def if_empty(selection: Selection, answer: Answer) -> str | None:
    """For an answer with no itemset that was asked for, how far off the threshold was."""
    size = selection.scope.min_size
    wanted = at_least_size(answer.itemsets, size) if size > 1 else answer.itemsets
    if len(wanted) or np.any(answer.skipped & ~selection.too_small):
        return None
    count, support = selection.highest_support()
    if not count:
        return "No basket holds any such itemset, so no lower threshold would find one."
    nothing = f"Nothing of {size} or more items" if size > 1 else "Nothing"
    highest = f"the highest support is {percent(support, 3)}, and count {count:,}"
    return f"{nothing} is frequent: {highest}."


def _segments(selection: Selection, which: Array) -> str:
    names = selection.roots["segment"].filter(which).to_pylist()
    listed = ["NULL" if name is None else repr(name) for name in names[:_NAMED_SEGMENTS]]
    if len(names) > _NAMED_SEGMENTS:
        listed.append("...")
    return f"{len(names):,} of the segments ({', '.join(listed)})"
