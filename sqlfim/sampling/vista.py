"""VISTA: samplets vote on what is frequent, until the majority stops changing."""

from math import ceil

import numpy as np

from sqlfim.mining.counter import count
from sqlfim.mining.miner import mine, too_many_itemsets
from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import Sampling, least_count
from sqlfim.sampling.bounds import lt_bound
from sqlfim.sampling.order import random_order, require_fewer
from sqlfim.sampling.poll import Poll

#: The most samplets that are mined in one pass, and committed together.
SAMPLETS_AT_ONCE = 10


def vista(selection: Selection, sampling: Sampling, run_id: int) -> Answer:
    """Algorithm 1 of the thesis, going on from whatever votes the run has stored."""
    store, scope = selection.store, selection.scope
    size = ceil(lt_bound(selection, sampling) / sampling.samplets)
    min_count = least_count((1 - sampling.epsilon / 2) * selection.support, size)
    poll = Poll(selection, sampling, run_id)
    at_once = SAMPLETS_AT_ONCE
    expected = 2 * size * (sampling.warm_up + sampling.stable_for)
    with random_order(selection, sampling.seed, expected) as order:
        while poll.iterations_left:
            require_fewer((poll.iterations + poll.iterations_left) * size, selection)
            many = min(at_once, poll.iterations_left)
            samplets = order.baskets(poll.iterations * size, (poll.iterations + many) * size, size)
            frequent = mine(store, samplets, np.full(many, size), min_count, scope)
            if not frequent.skipped.any():
                poll.vote(frequent.itemsets, many, size)
            elif many > 1:
                at_once = many // 2  # the itemset limit holds for each samplet, not for their sum
            else:
                raise too_many_itemsets(frequent.limit)
        pooled = poll.iterations * size
        store.report(f"Counting the majority on {pooled:,} baskets")
        counted = count(store, order.baskets(0, pooled), poll.winners(), scope=scope)
        return order.answer(counted.drop_columns("member"), pooled)
