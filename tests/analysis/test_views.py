import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "views.md"


def test_the_page_lists_every_view_with_its_columns(memory):
    listed = dict(re.findall(r"^\| `(\w+)` \| `(.*?)` \|", PAGE.read_text("utf-8"), re.M))
    listed |= {f"latest_{name}": listed[name] for name in ("itemsets", "rules")}
    views = memory.sql("SELECT view_name FROM duckdb_views() WHERE schema_name = 'sqlfim'")
    assert listed == {
        name: ", ".join(memory.sql(f"FROM sqlfim.{name}").columns) for (name,) in views.fetchall()
    }
