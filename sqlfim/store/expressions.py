"""A user's SQL on named columns, which it may spell in any case or spacing."""

import re
from collections.abc import Collection, Iterable

import duckdb

from sqlfim.errors import ParameterError
from sqlfim.store.steps import Sql, identifier

#: A text literal, a quoted name or a bare word.
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"((?:[^"]|"")+)"|([^\W\d]\w*)""")
#: A literal such as '2024-01-31 15:04:00+01:00'.
_TIME_WITH_OFFSET = re.compile(r"'\d{4}-\d\d-\d\d[ T][\d:.]+ ?(?:[+-][\d:]+|[A-Za-z][\w/]*)'")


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
        return Sql(f"({duckdb.SQLExpression(text)})")
    except duckdb.Error as error:
        what = "condition" if flag == "--where" else "expression, or a column"
        raise ParameterError(f"{flag} is one SQL {what}. {str(error).splitlines()[0]}") from error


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
