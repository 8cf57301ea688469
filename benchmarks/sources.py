"""The same generated baskets in each of the layouts and formats that `load` reads."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from shapes import Shape, dense, shop

#: Streams with small batches are given one basket in this many.
SMALL_BATCH_SHARE = 200


def write_sources(baskets, seed):
    """Write them to the working folder. The survey has 30 columns, or 90 as flags."""
    db = duckdb.connect()
    db.sql("SET enable_progress_bar = false")
    db.read_parquet(str(Shape(shop, baskets, 0).write(Path(), seed))).to_view("long")
    db.sql(
        "CREATE TABLE lists AS SELECT list(item) items FROM long GROUP BY basket ORDER BY basket"
    )
    answers = np.concatenate([items for _, items in dense(baskets, np.random.default_rng(seed))])
    questions = answers.reshape(-1, 30).T % 3
    db.register("survey", pa.table({f"q{at}": column for at, column in enumerate(questions)}))
    flags = (f"(q{at // 3} = {at % 3})::INT AS has_{at}" for at in range(90))
    queries = {
        "long.parquet": "SELECT *, basket % 1000 AS store FROM long",
        "priced.parquet": "SELECT *, (1 + item % 40) / 4 AS price FROM long",
        "products.csv": """
            SELECT DISTINCT item, 'product ' || item AS title, 'aisle ' || item % 50 AS aisle
            FROM long""",
        "long.csv": "FROM long",
        "orders.csv": """
            SELECT 'A-' || basket AS order_id, 'product ' || item AS product,
                strftime(DATE '2024-01-13' + to_seconds(10 * basket), '%d/%m/%Y %H:%M') AS date,
                'store ' || basket % 1000 AS store
            FROM long""",
        "shuffled.parquet": "FROM long ORDER BY hash(basket, item)",
        "lists.parquet": "FROM lists",
        "first.parquet": f"FROM lists LIMIT {baskets // SMALL_BATCH_SHARE}",
        "cells.csv": "SELECT rowid AS id, array_to_string(items, ',') AS items FROM lists",
        "records.jsonl": "SELECT rowid AS id, items FROM lists",
        "flags.csv": f"SELECT {', '.join(flags)} FROM survey",
        "survey.csv": "SELECT ['agree', 'disagree', 'unsure'][COLUMNS(*) + 1] FROM survey",
    }
    for file, query in queries.items():
        db.sql(f"COPY ({query}) TO '{file}'")
    db.sql("COPY (SELECT array_to_string(items, ' ') FROM lists) TO 'lines.txt' (HEADER false)")
