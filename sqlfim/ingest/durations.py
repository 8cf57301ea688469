"""Reads a length of time, such as `90d`."""

import re
from datetime import timedelta
from typing import Any

from sqlfim.errors import ParameterError
from sqlfim.kinds import Kind

SECONDS_IN = {"w": 604_800, "d": 86_400, "h": 3600, "min": 60, "s": 1}
_SPELLING = re.compile(r"(\d+(?:\.\d+)?) ?(w|d|h|min|s)")
_LONGEST = timedelta(days=1_000_000)


def duration(value: Any, flag: str) -> timedelta:
    """A `timedelta`, or a number with its unit. It is longer than no time at all."""
    found = _SPELLING.fullmatch(str(value).strip().lower())
    seconds = float(found[1]) * SECONDS_IN[found[2]] if found else 0
    seconds = value.total_seconds() if isinstance(value, timedelta) else seconds
    if not 0 < seconds <= _LONGEST.total_seconds():
        raise ParameterError(
            f"{flag} is a duration such as 30s, 15min, 12h, 365d or 4w, not {str(value)!r}."
        )
    return timedelta(seconds=seconds)


DURATION = Kind(duration, str, "DURATION")
