"""Sources into baskets: `reading` gives chunks, `vocabulary` packs them, and `writing` stores them.

A chunk is an Arrow table of whole baskets, in the source's order:

    items    a list of labels as the source has them: text, dictionary or numbers
    worth    if the source has values: a list of doubles, one beside each label
    basket   if the source has ids: integers or text
    time     with `time`: TIMESTAMP
    kept     with `time` or `keep`: a struct of those columns, under their own names

A load (`loading`) goes through these stages, each with its modules:

    pass over what is known    known/, appending
    open the source            sources; text, dialect, top, delimited, json_text, miners, tables,
                               objects
    settle how to read it      inference; headers, columns, names, proposals, signs
    make baskets of its rows   reading; layouts, formulas, times, ranges, grouping, regrouping
    store them                 writing; vocabulary, labels, kept, cells, details, products
    say what was done          summary, tally
"""

from sqlfim.ingest.options import DoubtError

__all__ = ["DoubtError"]
