"""Times a run with values beside one without, and beside the plain SQL join that adds them up.

    python benchmarks/values.py
    python benchmarks/values.py --baskets 200000 --support 0.1%

The join starts from a run without values and a long table of (basket, item, value) that is already
in DuckDB. It matches each itemset one item at a time, beginning with the rarest. Its sums are
checked against sqlfim's.
"""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow.parquet as pq
from harness import heading, row
from shapes import Shape, shop

import sqlfim


def join_for(size):
    """The value of each itemset of one size. Its `items` are numbers, the rarest first."""
    joins = "".join(
        f" JOIN lines AS l{at} ON l{at}.basket = l1.basket AND l{at}.item = items[{at}]"
        for at in range(2, size + 1)
    )
    worth = " + ".join(f"l{at}.value" for at in range(1, size + 1))
    return (
        f"SELECT items, sum({worth}) AS value FROM itemsets "
        f"JOIN lines AS l1 ON l1.item = items[1]{joins} WHERE len(items) = {size} GROUP BY items"
    )


def plain_join(lines, run):
    lines.register("mined", run.itemsets().select("items, count").to_arrow_table())
    lines.execute(
        "CREATE OR REPLACE TABLE itemsets AS "
        "SELECT list(item::INTEGER ORDER BY single.count) AS items "
        "FROM (SELECT items, unnest(items) AS item FROM mined) AS entries "
        "JOIN mined AS single ON single.items = [item] GROUP BY entries.items"
    )
    ((longest,),) = lines.sql("SELECT max(len(items)) FROM itemsets").fetchall()
    sizes = range(1, longest + 1)
    return sum(value for size in sizes for _, value in lines.sql(join_for(size)).fetchall())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baskets", type=int, default=2_000_000)
    parser.add_argument("--support", default="0.5%")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    with TemporaryDirectory() as folder, sqlfim.connect(Path(folder, "shop.duckdb")) as db:
        table = pq.read_table(Shape(shop, options.baskets, 0).write(Path(folder), options.seed))
        prices = np.random.default_rng(options.seed).integers(20, 2000, len(table)) / 100
        table = table.append_column("value", [prices])
        db.load(table, name="valued", basket="basket", item="item", value="value")
        db.load(table.drop_columns("value"), name="plain", basket="basket", item="item")
        lines = duckdb.connect(config={"temp_directory": folder})
        # Left to itself, the planner first pairs all the lines of each basket, which is far slower.
        lines.execute("SET disabled_optimizers = 'join_order'")
        lines.from_arrow(table).create("lines")

        def mine(dataset, **more):
            return db.mine(dataset, min_support=options.support, **more)

        contenders = {
            "a dataset without values": lambda: mine("plain"),
            "--no-value": lambda: mine("valued", no_value=True),
            "with values": lambda: mine("valued"),
            "without, then the SQL join": lambda: plain_join(lines, mine("plain")),
        }
        # This round is also the warm-up.
        *_, run, joined = (work() for work in contenders.values())
        ((total,),) = run.itemsets().select("sum(value)").fetchall()
        if not np.isclose(total, joined, rtol=1e-9):
            raise SystemExit(f"The values differ: {total} against the join's {joined}.")
        print(f"{run.baskets:,} baskets at {options.support}: {len(run.itemsets()):,} itemsets")

        seconds = {name: [] for name in contenders}
        for _ in range(options.rounds):
            for name, work in contenders.items():
                started = time.perf_counter()
                work()
                seconds[name].append(time.perf_counter() - started)

    heading("Run", "Seconds", "Against a dataset without values")
    for name, times in seconds.items():
        row(name, median(times), median(times) / median(seconds["a dataset without values"]))


if __name__ == "__main__":
    main()
