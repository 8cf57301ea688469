"""Writes rows to a file. CSV, JSON and Parquet read back without loss."""

from pathlib import Path

from duckdb import DuckDBPyRelation

from sqlfim.analysis.files import File, replacing
from sqlfim.analysis.formats import Format
from sqlfim.analysis.result import Result, result
from sqlfim.analysis.tables import TextTable, table
from sqlfim.errors import ParameterError
from sqlfim.kinds import choice, file_path
from sqlfim.store.faults import translated
from sqlfim.store.steps import Sql, compose, identifier, joined
from sqlfim.store.store import Store

_COPY_OPTIONS = {
    Format.csv: "FORMAT csv, HEADER",
    Format.json: "FORMAT json, ARRAY",
    Format.jsonl: "FORMAT json",
    Format.parquet: "FORMAT parquet",
}

# Text that a spreadsheet would run gets an apostrophe before it. So does such text that starts
# with apostrophes already, which makes the change reversible. A plain number stays as it is.
_INERT_TEXT = r"""
    CASE WHEN regexp_full_match($cell::VARCHAR, '[+-][0-9.]*') THEN $cell::VARCHAR
         ELSE regexp_replace($cell::VARCHAR, '^(''*\s*[=+@-])', '''\1') END"""
# JSON has no infinite number, so that one becomes the string "Infinity".
_JSON_NUMBER = "if(isfinite($cell), to_json($cell), to_json(to_json($cell)::VARCHAR))"

# How a format holds the SQL types that it cannot take as they are.
_IN_CSV = dict.fromkeys(("list", "array", "struct", "map"), "to_json($cell)")
_IN_CSV |= dict.fromkeys(("varchar", "enum"), _INERT_TEXT)
_IN_JSON = dict.fromkeys(("float", "double"), _JSON_NUMBER)
_CELLS = {Format.csv: _IN_CSV, Format.json: _IN_JSON, Format.jsonl: _IN_JSON, Format.parquet: {}}


def export(store: Store, rows: DuckDBPyRelation, output: File, format: str | None) -> None:
    """Write the rows to a file, whole or not at all. The format defaults to the name's ending."""
    if not isinstance(rows, DuckDBPyRelation):
        raise ParameterError(
            f"Export a result, such as run.itemsets(), not a {type(rows).__name__}."
        )
    output = file_path(output, "--output")
    format = choice(Format, format, "--format") if format else Format.of(output)
    with replacing(store, output) as draft, translated():
        if format == Format.table:
            draft.write_text(as_table(rows).text(), "utf-8")
        elif format == Format.html:
            shown = rows if isinstance(rows, Result) else result(store, rows.select("*"))
            draft.write_text(shown.page(), "utf-8")
        elif format == Format.xlsx:
            from sqlfim.analysis.workbooks import write_workbook

            write_workbook(rows, draft)
        else:
            _copy(store, rows, draft, format)


def as_table(rows: DuckDBPyRelation, limit: int | None = None) -> TextTable:
    """A result's own table, or that of any other query, which keeps the columns it asked for."""
    return rows.table(limit) if isinstance(rows, Result) else table(rows, limit)


def _copy(store: Store, rows: DuckDBPyRelation, path: Path, format: Format) -> None:
    columns = [
        compose(
            _CELLS[format].get(kind.id, "$cell") + " AS $name",
            cell=Sql(f"#{at}"),  # by position, since a query may repeat a name
            name=identifier(name),
        )
        for at, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1)
    ]
    store.run(
        compose(
            f"COPY (SELECT $columns FROM $rows) TO $path ({_COPY_OPTIONS[format]})",
            columns=joined(", ", columns),
            rows=rows,
            path=str(path),
        )
    )
