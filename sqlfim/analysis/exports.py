"""Rows as CSV, JSON, JSON lines or Parquet, in a form that reads back without loss."""

from pathlib import Path

from duckdb import DuckDBPyRelation

from sqlfim.analysis.files import File, replacing
from sqlfim.analysis.formats import Format
from sqlfim.analysis.tables import table
from sqlfim.errors import ParameterError
from sqlfim.kinds import choice
from sqlfim.store.steps import Sql, compose, identifier, joined, step
from sqlfim.store.store import Store

_OPTIONS = {
    Format.csv: "FORMAT csv, HEADER",
    Format.json: "FORMAT json, ARRAY",
    Format.jsonl: "FORMAT json",
    Format.parquet: "FORMAT parquet",
}
# How a format holds the SQL types that it cannot take as they are.
_CSV = dict.fromkeys(("list", "array", "struct", "map"), "to_json($value)") | dict.fromkeys(
    ("varchar", "enum"), "$inert"
)
_JSON = dict.fromkeys(("float", "double"), "$json_number")
_CELLS = {Format.csv: _CSV, Format.json: _JSON, Format.jsonl: _JSON, Format.parquet: {}}


def export(store: Store, rows: DuckDBPyRelation, output: File, format: str | None) -> None:
    """Write the rows to a file, whole or not at all. The format defaults to the name's ending."""
    if not isinstance(rows, DuckDBPyRelation):
        raise ParameterError(
            f"Export a result, such as run.itemsets(), not a {type(rows).__name__}."
        )
    format = choice(Format, format, "--format") if format else Format.of(Path(output))
    with replacing(store, output) as draft:
        if format == Format.table:
            draft.write_text(table(rows).text(), "utf-8")
        else:
            _copy(store, rows, draft, format)


def _copy(store: Store, rows: DuckDBPyRelation, path: Path, format: Format) -> None:
    columns = []
    for at, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        value = Sql(f"#{at}")  # by position, since a query may repeat a name
        cell = compose(
            _CELLS[format].get(kind.id, "$value") + " AS $name",
            value=value,
            inert=step("analysis/inert_text", value=value),
            json_number=step("analysis/json_number", value=value),
            name=identifier(name),
        )
        columns.append(cell)
    store.run(
        step(
            "analysis/export",
            rows=rows,
            columns=joined(", ", columns),
            path=str(path),
            options=Sql(_OPTIONS[format]),
        )
    )
