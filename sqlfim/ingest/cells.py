"""Reads text as the numbers, flags or times that it spells. Each reader gives None if it cannot."""

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.ingest.labels import all_are, as_text, cast_or_fail_fast

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_WHOLE_NUMBER = r"-?\d{1,18}"
_WITH_COMMA = r"[-+]?\d+(,\d+)?"
#: A comma before exactly three digits may separate thousands. Any other is a decimal comma.
_SURELY_DECIMAL_COMMA = r",(\d\d?|\d{4,})$"
_DATE = r"\d{4}-\d\d-\d\d"
_TIME = _DATE + r"([ T]\d\d:\d\d.*)?"


def distinct_text(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The distinct values of a column as text, and the place of each cell among them."""
    coded = cells.dictionary_encode()
    # A dictionary may also hold the values of rows that were left out.
    used = coded.indices.dictionary_encode()
    return as_text(coded.dictionary.take(used.dictionary)), used.indices


def are_numbers(text: pa.Array) -> pa.Array:
    """Whether each text is a number, or NULL where it is blank."""
    return pc.match_substring_regex(text, _NUMBER)


def as_numbers(text: pa.Array) -> pa.Array | None:
    """As integers or doubles. `4,99` is a number too, where no value leaves its comma in doubt."""
    if all_are(text, _WHOLE_NUMBER):
        return text.cast(pa.int64())
    has_decimal_comma = pc.match_substring_regex(text, _SURELY_DECIMAL_COMMA).true_count
    if has_decimal_comma and all_are(text, _WITH_COMMA):
        text = pc.replace_substring(text, ",", ".")
    return None if are_numbers(text).false_count else text.cast(pa.float64())


def have_leading_zeros(text: pa.Array) -> bool:
    """Whether some are spelled like `007`, as codes are and amounts are not."""
    return bool(pc.match_substring_regex(text, r"^0\d+$").true_count)


def as_flags(text: pa.Array) -> pa.Array | None:
    return text.cast(pa.bool_()) if all_are(text, "(?i)true|false") else None


def as_iso_times(text: pa.Array) -> pa.Array | None:
    """As dates, or as times. One with an offset becomes UTC."""
    if not all_are(text, _TIME):
        return None
    for kind in (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            times = cast_or_fail_fast(text, kind)
        except pa.ArrowInvalid:
            continue
        return times if kind == pa.date32() else times.cast(pa.timestamp("us"))
    return None
