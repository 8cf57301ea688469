"""A basket is known again, whatever has become of its kept columns' types."""

import pytest

from sqlfim.errors import ConflictError


def held(db):
    return sorted(db.sql("SELECT items, kept['note'] FROM sqlfim.baskets").fetchall())


@pytest.mark.parametrize("widened_before", [False, True])
@pytest.mark.parametrize(
    ("spelled", "stored"),
    [
        ("1.50", "1.5"),
        ("3.0", "3"),
        ("TRUE", "true"),
        ("2024-01-31T10:00", "2024-01-31 10:00:00"),
        ("2024-01-31T10:00:00+02:00", "2024-01-31 08:00:00"),
    ],
)
def test_half_a_line_counts_once_after_its_column_turns_to_text(
    db, tmp_path, spelled, stored, widened_before
):
    log, other = tmp_path / "log.csv", tmp_path / "other.csv"
    log.write_text(f"note,items\n{spelled},tea|jam\n{spelled},gin|ton")
    options = {"name": "log", "layout": "list", "item": "items", "list_separator": "|"}
    db.load(log, keep="note", **options)
    if widened_before:
        other.write_text("note,items\nunknown,milk\n")
        db.load(other, append=True, **options)
    with log.open("a") as file:
        file.write("ic\n" if widened_before else "ic\nunknown,milk\n")
    db.load(log, append=True, **options)
    assert held(db) == [
        (["gin", "tonic"], spelled),
        (["jam", "tea"], stored),
        (["milk"], "unknown"),
    ]


def test_a_twin_whose_code_is_spelled_otherwise_stays(db, tmp_path):
    log, other = tmp_path / "log.csv", tmp_path / "other.csv"
    log.write_text("note,items\nA1,tea|jam\n007,gin|ton")
    other.write_text("note,items\n7,gin|ton\n")
    options = {"name": "log", "layout": "list", "item": "items", "list_separator": "|"}
    db.load(log, keep="note", **options)
    db.load(other, append=True, **options)
    with log.open("a") as file:
        file.write("ic\n")
    db.load(log, append=True, **options)
    assert held(db) == [(["gin", "ton"], "7"), (["gin", "tonic"], "007"), (["jam", "tea"], "A1")]


def test_an_edition_is_refused_when_its_edit_turns_a_column_to_text(db, tmp_path):
    log, rows = tmp_path / "log.csv", "".join(f"{n}.50,tea|n{n}\n" for n in range(100))
    log.write_text("note,items\n" + rows)
    options = {"name": "log", "layout": "list", "item": "items", "list_separator": "|"}
    db.load(log, keep="note", **options)
    log.write_text("note,items\n" + rows.replace("40.50", "unknown"))
    with pytest.raises(ConflictError, match="repeats baskets"):
        db.load(log, append=True, **options)
    assert len(held(db)) == 100
