"""Keeps a file of one-item lines, such as `rye bread`, from being split at its spaces.

Alone, a file with no separator but spaces is split at those. Among files that use a comma, it
merely has no line that needs one.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlfim.ingest.known.ledger import Known
from sqlfim.ingest.known.snapshots import Snapshot
from sqlfim.ingest.options import ReadOptions

_WORD_AND_SPACE = re.compile(rb"[^\d\s] +\S")


def with_separator(
    options: ReadOptions, unread: Sequence[Snapshot], others: Sequence[Known | Snapshot]
) -> ReadOptions:
    """The options, with the separator of the `others` if an `unread` file needs it."""
    in_doubt = (file.separator == " " and _WORD_AND_SPACE.search(file.opening) for file in unread)
    if options.separator or not any(in_doubt):
        return options
    marks = {file.separator for file in unread} - {" ", None}
    marks = marks or {other.separator for other in others} - {" ", None}
    return replace(options, separator=marks.pop()) if len(marks) == 1 else options
