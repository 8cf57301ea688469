"""Sources into baskets: `reading` gives chunks, `vocabulary` packs them, and `writing` stores them.

A chunk is an Arrow table of whole baskets, in the source's order:

    items    a list of labels as the source has them: text, dictionary or numbers
    worth    if the source has values: a list of doubles, one beside each label
    basket   if the source has ids: integers or text
    time     with `time`: TIMESTAMP
    kept     with `time` or `keep`: a struct of those columns, under their own names
"""

from sqlfim.ingest.options import DoubtError

__all__ = ["DoubtError"]
