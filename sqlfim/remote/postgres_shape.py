"""What a PostgreSQL table looks like, and the SQL that reads its rows as baskets."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlfim.errors import NotFoundError
from sqlfim.remote.table import Link
from sqlfim.store.steps import Sql, compose, identifier, joined, step

#: Runs a query on the server, and gives its rows.
Ask = Callable[[Sql], Sequence[Any]]

#: The types whose text is the very label that a load gives them.
_PLAIN_TYPES = ("text", "varchar", "citext", "int2", "int4", "int8")


def find_table(ask: Ask, name: str) -> Any:
    """The row of `postgres_table.sql` for a table, which `link` and `load` both find this way."""
    (table,) = ask(step("remote/postgres_table", name=_literal(name)))
    if table.relation is None:
        raise NotFoundError(f"There is no table {name!r}: name it as in SQL.")
    return table


class TableShape:
    """Every basket has a key, as text: its id in a long table, or else where its row is."""

    def __init__(self, ask: Ask, link: Link) -> None:
        table = find_table(ask, str(link.table))
        self.table = Sql(table.relation)
        described = ask(step("remote/postgres_columns", name=_literal(table.relation)))
        columns = {column.name: column for column in described}
        id_names, item_name = link.columns(columns)
        item = columns[item_name]

        #: The type to parse the items' text as, unless that text is their label already.
        self.parsed_as: int | None = None if item.type_name in _PLAIN_TYPES else item.type_id
        self.item, is_list = self._as_text(ask, item)
        if not is_list:
            link.require_basket()
        self.ids = [] if is_list else [columns[name] for name in id_names]

        #: Whether `TABLESAMPLE BERNOULLI` serves. It picks the same places in every partition.
        self.can_sample = is_list and table.has_addresses and not table.is_partitioned
        self.has_id, identity = Sql("true"), list(map(_comparable, self.ids))
        if self.ids:
            parts = joined(", ", map(_id_part, self.ids))
            self.key = compose("ROW($parts)::text" if self.ids[1:] else "$parts", parts=parts)
            self.has_id = compose("ROW($parts) IS NOT NULL", parts=parts)  # no part is NULL
        elif table.has_addresses:
            self.key, identity = Sql("tableoid::text || ctid::text"), [Sql("tableoid, ctid")]
        else:
            # A row's rank stands in for its address. Equal baskets may swap ranks, to no effect.
            rank = '(row_number() OVER (ORDER BY $item COLLATE "C"))::text'
            self.key = compose(rank, item=self.item)
        content = self.item if self.parsed_as else _comparable(item)
        #: What the table's checksum covers.
        self.stamped = joined(", ", [*identity, content])

    def baskets(self, sample: Sql | None = None) -> Sql:
        """The baskets as (key, items), all of them or those of a `TABLESAMPLE` clause."""
        columns = {"table": self.table, "key": self.key, "item": self.item}
        if self.ids:
            return step("remote/postgres_long", named=self.has_id, **columns)
        return step("remote/postgres_lists", sample=sample or Sql(""), **columns)

    def spellings(self) -> Sql:
        """The text of every distinct item."""
        entries = compose("$item" if self.ids else "unnest($item)", item=self.item)
        return step("remote/postgres_items", table=self.table, entries=entries, named=self.has_id)

    def _as_text(self, ask: Ask, column: Any) -> tuple[Sql, bool]:
        """A row's item or items, spelled as the server sends them; and whether it has a list."""
        item, is_list = identifier(column.name), column.is_array
        if is_list:
            text = "$item::text::text[]" if self.parsed_as else "$item::text[]"
        elif column.type_name in ("json", "jsonb") and (
            is_list := bool(ask(step("remote/postgres_holds_lists", table=self.table, item=item)))
        ):
            text = "ARRAY(SELECT jsonb_array_elements(nullif($item::jsonb, 'null'))::text)"
        else:
            # A cast may spell a value in another way: a boolean is sent as t, but cast to true.
            text = "nullif(concat($item), '')" if self.parsed_as else "$item::text"
        return compose(text, item=item), is_list


def _id_part(column: Any) -> Sql:
    """A part of a basket's id as trimmed text, or NULL if it is blank."""
    trimmed = r"""nullif(btrim($id::text, E' \t\r\n'), '') COLLATE "C" """
    return compose(trimmed, id=identifier(column.name))


def _comparable(column: Any) -> Sql:
    """A column in a form whose hash changes whenever its text does."""
    exact = '$column::text COLLATE "C"' if column.compares_loosely else "$column"
    return compose(exact, column=identifier(column.name))


def _literal(text: str) -> Sql:
    return Sql("E'" + text.replace("\\", "\\\\").replace("'", "''") + "'")
