"""A result prints as the command's table, and is a DuckDB relation all the same."""

from datetime import datetime
from decimal import Decimal

import duckdb
import openpyxl
import pyarrow as pa
import pytest

import sqlfim
from sqlfim.analysis import workbooks
from sqlfim.analysis.result import result


def test_print_shows_what_the_command_shows(db, path, sqlfim_command, capsys):
    db.load([list("abcde")] * 2 + [["a"]])
    run = db.mine(min_count=2)
    printed = {"itemsets": str(run.itemsets()), "rules": repr(run.rules())}
    run.rules().show()
    assert capsys.readouterr().out == printed["rules"] + "\n"
    db.close()
    for command, shown in printed.items():
        assert sqlfim_command(command, path).stdout in shown
    summary, header, *_, footnote = printed["rules"].splitlines()
    assert header.split() == ["antecedent", "consequent", "count", "support", "confidence", "lift"]
    assert summary == "180 rules at confidence 50% or more."
    assert footnote == "Showing 20 of 180 rows."


def test_a_limit_lists_and_prints_the_first_rows(mined):
    run = mined("abcde abcde a", min_count=2)
    for ask in (run.itemsets, run.rules):
        assert ask(limit=25).fetchall() == ask().fetchall()[:25]
        assert sum(line.startswith("{") for line in str(ask(limit=25)).splitlines()) == 25
        assert ask(limit=0).fetchall() == []


def test_a_result_is_still_a_relation(memory, mined):
    run = mined("ab ab a", min_count=2)
    rules, itemsets = run.rules(), run.itemsets()
    assert isinstance(rules, duckdb.DuckDBPyRelation)
    assert len(rules.df()) == len(rules.pl()) == len(pa.table(rules)) == len(rules) == 2
    sure = rules.filter("confidence = 1").order("lift")
    assert str(sure).split()[:2] == ["antecedent", "consequent"]
    assert "2 rules" not in str(sure)
    joined = itemsets.set_alias("i").join(sure, "items = consequent")
    assert joined.select("items, i.count").fetchall() == [(["a"], 3)]
    assert "leverage" in str(rules.select("leverage"))


def test_a_notebook_gets_the_same_table_with_text_as_text(mined):
    rules = mined([["<b>x</b>", "\x1b[2J"]], min_count=1).rules()
    shown = rules._repr_mimebundle_()
    assert shown["text/plain"] == str(rules)
    assert "{&lt;b&gt;x&lt;/b&gt;}" in shown["text/html"]
    for absent in ("<b>", "\x1b", "run_id", "leverage"):
        assert absent not in shown["text/html"]


def test_a_long_itemset_is_broken_between_items(memory):
    items = [f"a product called {number}" for number in range(7)]
    _, _, *lines = str(result(memory.store, pa.table({"items": [items], "n": [1]}))).splitlines()
    assert len(lines) == 3
    assert "".join(lines).replace("  1 ", " ") == "{" + ", ".join(items) + "}"


def test_a_printed_list_says_how_much_of_it_is_left_out(memory):
    rows = result(memory.store, pa.table({"items": [list(range(100))]}))
    assert str(rows).endswith("29} and 70 more")
    assert rows.table().text().endswith("99}\n")


def test_html_is_the_results_own_page_or_else_its_table(memory, tmp_path):
    rows = pa.table({"text": ["<i>", "b"]})
    own = result(memory.store, rows, page=lambda rows: f"{len(rows)} of my own")
    memory.export(own.limit(1), tmp_path / "own.html")
    assert (tmp_path / "own.html").read_text() == "1 of my own"
    memory.export(memory.sql("FROM rows", rows=rows), tmp_path / "plain.html")
    assert "&lt;i&gt;</td>" in (tmp_path / "plain.html").read_text()


def sheet_of(db, rows, folder):
    db.export(rows, folder / "out.xlsx")
    assert [file.name for file in folder.iterdir()] == ["out.xlsx"]
    return openpyxl.load_workbook(folder / "out.xlsx").active


def test_a_workbook_has_items_as_readable_text(memory, mined, tmp_path):
    rules = mined([["a,b", "tea", "z"], ["x"]], min_count=1).rules(consequent="z", sort="count")
    header, *rows = sheet_of(memory, rules, tmp_path).values
    last = dict(zip(header, rows[-1], strict=True))
    assert (last["antecedent"], last["consequent"]) == ('"a,b", tea', "z")
    assert (last["count"], last["support"], last["conviction"]) == (1, 0.5, "inf")
    assert "segment" not in header


def test_text_stays_text_in_a_workbook(memory, tmp_path):
    texts = ["=1+1", "{=SUM(1)}", "@x", "007", "1e5", "TRUE", "mailto:x", "a\nb", "茶", "<r>x</r>"]
    rows = pa.table({"=1": texts, "items": [[text] for text in texts]})
    sheet = sheet_of(memory, memory.sql("FROM rows", rows=rows), tmp_path)
    assert [cell.value for cell in sheet["A"]] == ["=1", *texts]
    assert {(cell.data_type, cell.hyperlink) for row in sheet for cell in row} == {("s", None)}


def test_a_workbook_loses_no_digit_and_no_time(memory, tmp_path):
    row = [2**60 + 1, Decimal("1.50"), datetime(2024, 5, 1, 9, 30), True]
    query = "SELECT $1 AS a, $2 AS b, $3 AS c, $4 AS d, TIMESTAMPTZ '2024-05-01 09:00+02' AS e"
    _, cells = sheet_of(memory, memory.sql(query, row), tmp_path).values
    assert cells == (str(row[0]), 1.5, row[2], True, "2024-05-01 07:00:00+00")


@pytest.mark.parametrize(
    "query", [f"FROM range({workbooks.MOST_ROWS + 1})", "SELECT repeat('x', 32_768)"]
)
def test_what_a_workbook_would_cut_is_refused(memory, tmp_path, query):
    with pytest.raises(sqlfim.LimitError, match=r"write \.csv"):
        memory.export(memory.sql(query), tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_ids_that_are_floats_and_a_p_value_too_small_for_one(memory):
    rows = pa.table({"customer": [14210.0, None], "lift": [2.0, 1.0], "p_value": [0.0, 0.5]})
    first_row = str(result(memory.store, rows)).splitlines()[2]
    assert first_row.split() == ["14210", "2.0000", "<1e-300"]
