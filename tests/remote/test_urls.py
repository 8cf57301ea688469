import sqlite3
from contextlib import closing

import pytest
from oracle import counts

import sqlfim
from sqlfim.remote import copying, links


@pytest.mark.parametrize(
    "url, stored",
    [
        ("postgres://ann:s3cr%40t@dw:5433/shop", "postgresql+psycopg://ann@dw:5433/shop"),
        (
            "postgresql://dw/shop?password=s3cr&sslpassword=s3cr&sslmode=require",
            "postgresql+psycopg://dw/shop?sslmode=require",
        ),
        (
            "postgresql://dw/shop?user=me@corp&password=s3cr",
            "postgresql+psycopg://dw/shop?user=me%40corp",
        ),
        ("postgresql://dw?user=me@corp&password=s3cr", "postgresql+psycopg://dw?user=me%40corp"),
        ("postgresql://ann:s3/c?r@dw/shop", "postgresql+psycopg://ann@dw/shop"),
        ("sc://dw:443/;token=s3cr;use_ssl=true;x-key=s3cr", "sc://dw:443/;use_ssl=true"),
        ("local[2]", "local[2]"),
    ],
)
def test_an_address_keeps_no_secret(url, stored):
    assert links._place(url)[1] == stored


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:my@s3cr@dw/shop",
        "postgresql://ann:s3cr",
        "mysql://ann:s3cr@dw/shop",
        "sc://ann:s3cr@dw",
        "host=dw password=s3cr",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(sqlfim.ParameterError) as refusal:
        links._place(url)
    assert "s3cr" not in str(refusal.value) and refusal.value.__cause__ is None


def sqlite(folder, rows):
    with closing(sqlite3.connect(folder / "shop.sqlite")) as connection, connection:
        connection.execute("CREATE TABLE sales (id, item)")
        connection.executemany("INSERT INTO sales VALUES (?, ?)", rows)
    return f"sqlite:///{folder}/shop.sqlite"


@pytest.mark.parametrize(
    "source", [{"table": "sales"}, {"query": "SELECT * FROM sales WHERE id NOT LIKE '%:x'"}]
)
def test_load_copies_from_any_database(db, tmp_path, monkeypatch, source):
    monkeypatch.setattr(copying, "BATCH", 2)
    url = sqlite(tmp_path, [(1, None), (2, None), (1, "007"), (2, 7), (3, 7), (2, "007")])
    db.load(url, basket="id", item="item", **source)
    assert counts(db.mine(min_count=1).itemsets()) == {("007",): 2, ("7",): 2, ("007", "7"): 1}


def test_text_is_never_copied_as_a_number(db, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "BATCH", 2)
    url = sqlite(tmp_path, [(1, 7), (2, 7), (3, "007")])
    with pytest.raises(sqlfim.InputError, match="CAST"):
        db.load(url, table="sales", basket="id", item="item")
    with pytest.raises(sqlfim.InputError, match="no such table"):
        db.load(url, table="sails")
    assert not db.sql("FROM sqlfim.datasets").fetchall()


@pytest.mark.parametrize(
    "query",
    [
        "DROP TABLE sales",
        "/* first */ delete from sales returning id, item",
        "SELECT 1; DROP TABLE sales",
        "WITH old AS (SELECT 1) UPDATE sales SET item = 'x' RETURNING id, item",
        "PRAGMA user_version = 7",
        "",
    ],
)
def test_a_query_never_changes_its_source(db, tmp_path, query):
    url = sqlite(tmp_path, [(1, "é; delete")])
    before = (tmp_path / "shop.sqlite").read_bytes()
    with pytest.raises(sqlfim.ParameterError, match="one SELECT"):
        db.load(url, query=query)
    assert (tmp_path / "shop.sqlite").read_bytes() == before
    harmless = "-- é\nSELECT id, item FROM sales WHERE item = 'é; delete';"
    assert db.load(url, query=harmless, layout="long", basket="id", item="item").baskets == 1


@pytest.mark.parametrize("url", ["sqlite:///{}", "sqlite:///file:{}?uri=true", "duckdb:///{}"])
def test_a_mistyped_path_makes_no_file(db, tmp_path, url):
    with pytest.raises(sqlfim.SqlfimError):
        db.load(url.format(tmp_path / "tilll.db"), table="sales")
    assert not (tmp_path / "tilll.db").exists()


@pytest.mark.parametrize(
    "url",
    [
        "jdbc:postgresql://127.0.0.1:1/shop?user=ann&password=s3cr",
        "jdbc:oracle:thin:ann/s3cr@127.0.0.1:1:shop",
        "postgresql://127.0.0.1:1/shop?user=me@corp&password=s3cr",
        "postgresql://ann:s3cr@127.0.0.1:1/shop",
        "host=127.0.0.1 password=s3cr",
    ],
)
def test_no_message_quotes_a_password(db, tmp_path, url):
    (tmp_path / "a.txt").write_text("a b\n")
    calls = [
        lambda: db.load(url, table="sales"),
        lambda: db.load(url),
        lambda: db.load([tmp_path / "a.txt", url]),
        lambda: db.link(url, table="sales", item="item"),
        lambda: db.stream("s", min_support=0.5).feed(url),
        lambda: sqlfim.connect(url, read_only=True),
    ]
    for call in calls:
        with pytest.raises(sqlfim.SqlfimError) as refusal:
            call()
        assert "s3cr" not in str(refusal.value)
