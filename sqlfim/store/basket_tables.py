"""The tables of one dataset: its baskets, and its pool if it has one.

Each dataset has tables of its own, so that its kept columns have their own names and types: they
are the fields of the struct `kept`. The view `sqlfim_store.baskets` joins all datasets end to end.
"""

from collections.abc import Iterable, Mapping

import duckdb

from sqlfim.store.steps import Sql, compose, identifier, joined, number, step

#: The SQL type of each kept column, by name.
Kept = Mapping[str, str]
#: A struct cannot be empty, so this stands for it where nothing is kept.
_NOTHING_KEPT = Sql("NULL::BOOLEAN")


def baskets_table(dataset_id: int) -> Sql:
    return Sql(f"sqlfim_store.baskets_{dataset_id:d}")


def pool_table(dataset_id: int) -> Sql:
    return Sql(f"sqlfim_store.pool_{dataset_id:d}")


def field_names(kept: Iterable[str]) -> dict[str, str]:
    """Each kept column's field. It has the column's name, unless SQL would take two for one."""
    fields: dict[str, str] = {}
    for place, name in enumerate(kept, 1):
        is_taken = name.lower() in map(str.lower, fields.values())
        fields[name] = f"{name} ({place})" if is_taken else name
    return fields


def kept_value(kept: Kept, name: str) -> Sql:
    """One kept column of a basket's row."""
    return compose("kept.$field", field=identifier(field_names(kept)[name]))


def kept_text(kept: Kept, name: str) -> Sql:
    """The same as text, in which a whole number has no `.0`."""
    text = compose("$value::VARCHAR", value=kept_value(kept, name))
    is_double = kept[name] == "DOUBLE"
    return compose(r"regexp_replace($text, '\.0$$', '')", text=text) if is_double else text


def kept_meanings(kept: Kept) -> Sql:
    """The kept columns, each in a form that does not depend on the type that it had when stored."""

    def meaning(name: str) -> Sql:
        value = kept_value(kept, name)
        return step("store/meaning", text=value) if kept[name] == "VARCHAR" else value

    return joined(", ", map(meaning, kept)) if kept else Sql("NULL")


def kept_struct(kept: Kept, values: Iterable[Sql]) -> Sql:
    """The struct `kept`, from a value for each of its columns."""
    fields = (
        compose("$field: $value::$kind", field=identifier(field), value=value, kind=Sql(kept[name]))
        for (name, field), value in zip(field_names(kept).items(), values, strict=True)
    )
    return compose("{$fields}", fields=joined(", ", fields)) if kept else _NOTHING_KEPT


def empty_baskets(dataset_id: int, kept: Kept, has_text_ids: bool) -> Sql:
    """The statement that makes a dataset's table.

    Left to itself, DuckDB looks for repeats among text ids, which have none. ZSTD packs them as
    tightly in a third of the time, but would spend four bytes on each id that is missing.
    """
    fields = (
        compose("$field $kind", field=identifier(field), kind=Sql(kept[name]))
        for name, field in field_names(kept).items()
    )
    struct = compose("STRUCT($fields)", fields=joined(", ", fields))
    return step(
        "store/create_baskets",
        table=baskets_table(dataset_id),
        id_compression=Sql("USING COMPRESSION zstd" if has_text_ids else ""),
        kept_type=struct if kept else Sql("BOOLEAN"),
    )


def looked_up(entries: Sql) -> Sql:
    """An expression on a basket's row: its items' entries, from rows of (code, entry)."""
    return step("store/look_up_codes", entries=entries)


def all_baskets(datasets: Iterable[tuple[int, str, Kept]]) -> Sql:
    """The statement that makes the view of all baskets, from each dataset's id, name and kept."""

    def part(dataset_id: int, name: str, kept: Kept) -> Sql:
        return step(
            "store/decoded_baskets",
            dataset_id=number(dataset_id),
            name=_literal(name),
            table=baskets_table(dataset_id),
            labels=looked_up(step("store/item_labels", dataset_id=number(dataset_id))),
            keys=joined(", ", map(_literal, kept)),
            texts=joined(", ", (kept_text(kept, column) for column in kept)),
        )

    parts = [step("store/no_baskets"), *(part(*dataset) for dataset in datasets)]
    return step("store/create_all_baskets", parts=joined(" UNION ALL ", parts))


def _literal(text: str) -> Sql:
    """Text written out, since a view binds no values."""
    return Sql(str(duckdb.ConstantExpression(text)))
