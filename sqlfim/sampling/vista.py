"""VISTA: samplets vote on what is frequent, until the majority stops changing."""

from math import ceil

from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import Sampling, least_count
from sqlfim.sampling.bounds import lt_bound
from sqlfim.sampling.order import random_order, require_fewer
from sqlfim.sampling.poll import Poll
from sqlfim.sampling.samplets import Samplets


def vista(selection: Selection, sampling: Sampling, run_id: int) -> Answer:
    """Algorithm 1 of the thesis, going on from whatever votes the run has stored."""
    size = ceil(lt_bound(selection, sampling) / sampling.samplets)
    min_count = least_count((1 - sampling.epsilon / 2) * selection.support, size)
    poll = Poll(selection, sampling, run_id)
    fewest_iterations = sampling.warm_up + sampling.stable_for
    with random_order(selection, sampling.seed, expected=2 * fewest_iterations * size) as order:
        samplets = Samplets(order, size, min_count)
        while poll.iterations_left:
            require_fewer((poll.iterations + poll.iterations_left) * size, selection)
            frequent, many = samplets.mine(poll.iterations, at_most=poll.iterations_left)
            poll.vote(frequent, many, size)
        counted = samplets.count(poll.winners(), poll.iterations)
        return order.answer(counted, poll.iterations * size)
