"""Sources into baskets: `read` gives chunks, a `Vocabulary` packs them, and `write` stores them.

A chunk is an Arrow table of whole baskets, in the source's order:

    items    a list of labels as the source has them: text, dictionary or numbers
    basket   if the source has ids: integers or text
    time     with `time`: TIMESTAMP
    kept     with `time` or `keep`: a struct of those columns, under their own names
"""

from sqlfim.ingest.kept import KeptColumns
from sqlfim.ingest.loading import load
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.reading import Reading, read
from sqlfim.ingest.summary import Loaded
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.ingest.writing import write

__all__ = [
    "DoubtError",
    "KeptColumns",
    "Loaded",
    "ReadOptions",
    "Reading",
    "Tally",
    "Vocabulary",
    "load",
    "read",
    "write",
]
