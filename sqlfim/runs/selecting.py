"""Finds the baskets that a question is about, in this file or in a linked table."""

from sqlfim.mining.selection import Selection
from sqlfim.parameters import Question
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store


def select(store: Store, dataset: Dataset, question: Question, afresh: bool = False) -> Selection:
    """A linked table that has changed is refused, unless it may be read `afresh`."""
    if dataset.link:
        from sqlfim.remote import links

        return links.select(store, dataset, question, afresh)
    return Selection(store, dataset, question)
