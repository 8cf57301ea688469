"""A user's SQL on named columns, which it may spell in any case or spacing."""

import re
from collections.abc import Collection, Iterable

import duckdb

from sqlfim.errors import ParameterError
from sqlfim.store.steps import Sql, identifier

_TEXT = r"'(?:[^']|'')*'"
#: A text literal, a quoted name or a bare word.
_TOKEN = re.compile(_TEXT + r"""|"((?:[^"]|"")+)"|([^\W\d]\w*)""")
#: A literal such as '2024-01-31 15:04:00+01:00'.
_TIME_WITH_OFFSET = re.compile(r"'\d{4}-\d\d-\d\d[ T][\d:.]+ ?(?:[+-][\d:]+|[A-Za-z][\w/]*)'")
#: The same after the word TIMESTAMP, in normal form. DuckDB would drop the offset.
_OFFSET_DROPPED = re.compile(rf'CAST\(({_TIME_WITH_OFFSET.pattern}) AS "?TIMESTAMP"?\)')
#: A number or a text that stands alone after OR. What is quoted is matched too, to be passed over.
_LONE_VALUE = re.compile(rf"""{_TEXT}|"[^"]*"|\bOR (-?[\d.]+|{_TEXT})(?=\)| OR )""")
_MISSING_COLUMN = re.compile(r'Referenced column "(.*?)" (?:was )?not found')


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation: `Order ID` is `order_id`."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def column_meant(wanted: str, columns: Collection[str]) -> str | None:
    """The column of that name, or else the only one that is spelled nearly so."""
    if wanted in columns:
        return wanted
    for spelling in (str.casefold, plain):
        alike = [name for name in columns if spelling(name) == spelling(wanted)]
        if len(alike) == 1:
            return alike[0]
    return None


def parsed(text: str, columns: Collection[str], flag: str) -> Sql:
    """One SQL expression, and nothing after it. A column's name alone needs no quotes."""
    name = column_meant(text.strip(), columns)
    # Punctuation that is not the name's own is SQL, as in `-price`.
    if name and (name.casefold() == text.strip().casefold() or re.fullmatch(r"[\w\s]+", text)):
        return identifier(name)
    try:
        expression = Sql(f"({duckdb.SQLExpression(text)})")
    except duckdb.Error as error:
        what = "condition" if flag == "--where" else "expression, or a column"
        raise ParameterError(f"{flag} is one SQL {what}. {str(error).splitlines()[0]}") from error
    printed = normal_form(expression)
    # SQL takes the 7 in `shop = 3 OR 7` for true, so that every row passes.
    if lone := next(filter(None, _LONE_VALUE.findall(printed)), None):
        raise ParameterError(
            f"{flag} has `OR {lone}`, which compares {lone} with nothing. For one of several "
            f"values, write `column IN (..., {lone})`."
        )
    mended = _OFFSET_DROPPED.sub(r"CAST(\1 AS TIMESTAMPTZ)", printed)
    return expression if mended == printed else Sql(f"({mended})")


def normal_form(expression: Sql) -> str:
    """As DuckDB spells it, however it was typed: `a>b or c` is `((a > b) OR c)`."""
    return duckdb.SQLExpression(expression.text).get_name()


def missing_column(refusal: Exception) -> str | None:
    """The column for want of which DuckDB refused an expression, if that was why."""
    found = _MISSING_COLUMN.search(str(refusal))
    return found[1] if found else None


def columns_used(expressions: Iterable[Sql], columns: Collection[str]) -> dict[str, str]:
    """The column that each name in some expressions stands for, by that name."""
    found = (pair for each in expressions for pair in _TOKEN.findall(each.text))
    spellings = (quoted.replace('""', '"') or bare for quoted, bare in found)
    # SQL takes names that differ only in case for one.
    distinct = {spelling.lower(): spelling for spelling in spellings if spelling}
    meant = {spelling: column_meant(spelling, columns) for spelling in distinct.values()}
    return {spelling: name for spelling, name in meant.items() if name}


def heeds_zones(expressions: Iterable[Sql]) -> bool:
    """Whether a literal has an offset, which DuckDB drops unless the column has a zone too."""
    return any(_TIME_WITH_OFFSET.search(each.text) for each in expressions)


def literals(expression: Sql) -> list[str]:
    """The texts that an expression holds between single quotes."""
    tokens = (match[0] for match in _TOKEN.finditer(expression.text))
    return [token[1:-1].replace("''", "'") for token in tokens if token.startswith("'")]
