"""Sources into baskets: `read` gives chunks, a `Vocabulary` packs them, and `write` stores them.

A chunk is an Arrow table of whole baskets, in the source's order:

    items    a list of labels as the source has them: text, dictionary or numbers
    basket   if the source has ids: integers or text
    time     with `time`: TIMESTAMP
    kept     with `time` or `keep`: a struct of those columns, under their own names
"""

from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import read
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.ingest.writing import Loaded, write

__all__ = ["Loaded", "ReadOptions", "Vocabulary", "read", "write"]
