"""Turns the files under sql/ into statements that can be nested and run."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

_serial = itertools.count()


@dataclass(frozen=True)
class Sql:
    """A piece of SQL, with the values that it binds and the Arrow tables that it reads."""

    text: str
    values: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Any] = field(default_factory=dict)
    step: str | None = None

    @property
    def nested(self) -> str:
        """The text as it stands inside another statement: a step becomes a subquery."""
        return f"(\n{self.text}\n)" if self.step else self.text


def step(name: str, /, **arguments: Any) -> Sql:
    """The file sql/<name>.sql, with its `$placeholders` filled as `compose` fills them."""
    filled = compose(_read(name), **arguments)
    return Sql(filled.text, filled.values, filled.tables, name)


def compose(template: str, /, **arguments: Any) -> Sql:
    """Fill `$placeholders`: `Sql` is spliced in, Arrow data is scanned, the rest is bound."""
    texts: dict[str, str] = {}
    values: dict[str, Any] = {}
    tables: dict[str, Any] = {}
    for placeholder in Template(template).get_identifiers():
        argument = arguments[placeholder]
        if isinstance(argument, Sql):
            texts[placeholder] = argument.nested
            values |= argument.values
            tables |= argument.tables
        elif hasattr(argument, "__arrow_c_stream__"):
            texts[placeholder] = unique_name(placeholder)
            tables[texts[placeholder]] = argument
        else:
            key = f"{placeholder}_{next(_serial)}"
            texts[placeholder] = f"${key}"
            values[key] = argument
    return Sql(Template(template).substitute(texts), values, tables)


def joined(separator: str, parts: Iterable[Sql]) -> Sql:
    """Several pieces as one, such as a list of columns or of conditions."""
    named = {f"part{index}": part for index, part in enumerate(parts)}
    return compose(separator.join(f"${name}" for name in named), **named)


def identifier(name: str) -> Sql:
    """A user's column or table name, quoted."""
    return Sql('"' + name.replace('"', '""') + '"')


def number(value: float) -> Sql:
    """A number written out, for the places where DuckDB binds none, such as a sample's size."""
    return Sql(repr(float(value)) if isinstance(value, float) else str(int(value)))


def unique_name(hint: str) -> str:
    """A name for a temporary table or function that nothing else in this process has."""
    return f"sqlfim_{hint}_{next(_serial)}"


@cache
def _read(name: str) -> str:
    return files("sqlfim.sql").joinpath(f"{name}.sql").read_text("utf-8").rstrip()
