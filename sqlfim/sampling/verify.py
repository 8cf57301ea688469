"""Toivonen's check (1996): a sampled answer, and its negative border, counted on all the data."""

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.mining.miner import too_many_itemsets
from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import least_count


def verify(selection: Selection, family: pa.ChunkedArray) -> Answer:
    """The exact answer, from any guess at it. A good guess takes one pass over the baskets.

    A frequent itemset outside the family has a frequent subset in the border. So when the border
    has none, the family's frequent members are all that there are.
    """
    question = selection.question
    min_count = question.min_count or least_count(selection.support, selection.baskets)
    passes = 1
    while True:
        selection.store.report(f"Verifying {len(family):,} itemsets on all baskets, pass {passes}")
        frequent = selection.count(family, min_count).filter(pc.field("count") >= min_count)
        if len(frequent) > question.max_itemsets:
            raise too_many_itemsets(question.max_itemsets)
        if frequent["member"].null_count == 0:
            break
        family, passes = frequent["codes"], passes + 1
    note = f"The sample missed some itemsets, so verifying took {passes} passes."
    facts = {"verified": True, "tolerance": 0.0, "note": note if passes > 1 else None}
    return Answer(frequent.drop_columns("member"), facts=facts)
