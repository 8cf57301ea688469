"""Recommendations on Online Retail: how long they take, and how often they find a held-out item.

python benchmarks/recommend.py [FILE] [--seed N] [--rounds N]

FILE is the Online Retail data (D. Chen, UCI) as Parquet. Its sales before November 2011 are mined,
and the later orders of two or more products are the carts. A random product is held out of each
cart, and a hit is a cart whose top ten has that product. The times are for the whole carts.
"""

import argparse
import time
import warnings
from statistics import median

import duckdb
from harness import FIMI, heading, row

import sqlfim

ONLINE_RETAIL = FIMI.parent / "files" / "online_retail.parquet"
READING = {"basket": "invoice", "item": "product"}
TOP = 10
RUNS = {
    "`--min-support 1%`": {"min_support": "1%"},
    "`--min-count 10 --max-size 2`": {"min_count": 10, "max_size": 2},
}
RANKINGS = {"by confidence": {}, "with `--fill`": {"fill": True}, "by lift": {"sort": "lift"}}


def split(file, seed):
    """The earlier sales, and the later carts with one line of each `held_out`."""
    sales = duckdb.read_parquet(str(file)).query(
        "lines",
        """SELECT DISTINCT InvoiceNo AS invoice, StockCode AS product,
                  InvoiceDate >= '2011-11-01' AS later
           FROM lines
           WHERE Quantity > 0 AND UnitPrice > 0 AND regexp_matches(StockCode, '^[0-9]')""",
    )
    carts = sales.query(
        "sales",
        f"""SELECT invoice, product, row_number() OVER (
                PARTITION BY invoice ORDER BY md5(concat_ws(' ', {seed}, invoice, product))
            ) = 1 AS held_out
            FROM sales WHERE later
            QUALIFY count(*) OVER (PARTITION BY invoice) > 1
            ORDER BY invoice""",
    )
    return sales.filter("NOT later").to_arrow_table(), carts.to_arrow_table()


def hit_rate(run, carts, **ranking):
    lines = duckdb.from_arrow(carts)
    known = lines.filter("NOT held_out").to_arrow_table()
    wanted = set(lines.filter("held_out").select("invoice, product").fetchall())
    offers = run.recommend(baskets=known, limit=TOP, **READING, **ranking)
    offered = {(str(cart), item) for cart, item in offers.select("basket, item").fetchall()}
    return f"{len(offered & wanted) / len(wanted):.1%}"


def seconds(run, carts):
    started = time.perf_counter()
    run.recommend(baskets=carts, limit=TOP, **READING).to_arrow_table()
    return time.perf_counter() - started


def main(file, seed, rounds):
    warnings.simplefilter("ignore", sqlfim.DataWarning)  # later carts have some new products
    earlier, carts = split(file, seed)
    print(f"{len(carts['invoice'].unique()):,} carts")
    heading("Run", "Itemsets", *(f"Hits {how}" for how in RANKINGS), "Seconds")
    with sqlfim.connect() as db:
        db.load(earlier, **READING)
        for title, options in RUNS.items():
            run = db.mine(**options)
            # These are the warm-up too.
            rates = [hit_rate(run, carts, **ranking) for ranking in RANKINGS.values()]
            times = [seconds(run, carts) for _ in range(rounds)]
            row(title, len(run.itemsets()), *rates, median(times) if times else "")
        best_sellers = db.mine(min_count=10, max_size=1)
        row("Best sellers alone", "", "", hit_rate(best_sellers, carts, fill=True), "", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", default=ONLINE_RETAIL)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    main(**vars(parser.parse_args()))
