"""Figures and addresses in words, for summaries and errors."""

import re

#: A URL with a user or options, also as `Path` spells it, with a single slash; or a bare password.
_SECRET = re.compile(
    r"(?i)\b(jdbc:|[a-z][\w+]+://?(?=\S*[@?;]))\S*[^\s.,:]"
    r"|\b((?:password|passwd|pwd)\s*=\s*)(?:'[^']*'|\S+)"
)


def without_secrets(text: str) -> str:
    """The text, with whatever may hold a password left out."""
    return _SECRET.sub(lambda found: f"{found[1] or found[2]}...", text)


def plural(count: int, noun: str) -> str:
    """`1 basket`, `1,200 baskets`, `2 batches`."""
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def percent(share: float, digits: int = 10) -> str:
    return f"{share * 100:.{digits}g}%"
