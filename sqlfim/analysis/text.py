"""Users' text, made safe to show. The command line reads this without loading DuckDB."""

import re

# Control characters, and the marks that reverse the direction of the text after them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text on one line, with anything that could drive a terminal spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
