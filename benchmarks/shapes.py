"""Generated basket files, in long form, for the benchmarks. A seed draws the shape too."""

from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from sqlfim.experiments.options import Shape as QuestShape
from sqlfim.experiments.quest import quest
from sqlfim.packing import flat

CHUNK = 250_000


def sparse(baskets, rng):
    """IBM Quest: about ten of a thousand items, none of them common."""
    items, length = rng.integers(800, 1300), rng.integers(8, 13)
    for chunk in quest(baskets, QuestShape(items, length), seed=rng.integers(2**31)):
        yield flat(chunk["items"])


def long(baskets, rng):
    """IBM Quest: about thirty of five thousand items."""
    items, length = rng.integers(4000, 6000), rng.integers(25, 36)
    for chunk in quest(
        baskets, QuestShape(items, length, pattern_length=6), seed=rng.integers(2**31)
    ):
        yield flat(chunk["items"])


def shop(baskets, rng, lengths=(7, 12)):
    """About nine of up to 20,000 products, whose sales follow Zipf's law. Lengths are uneven."""
    items, length = rng.integers(12_000, 20_000), rng.uniform(*lengths)
    for _ in range(0, baskets, CHUNK):
        sizes = rng.geometric(1 / length, min(CHUNK, baskets))
        yield sizes, (items ** rng.random(sizes.sum())).astype(np.int32)


def short(baskets, rng):
    """The same, with two or three products in a basket."""
    return shop(baskets, rng, (2, 3))


def dense(baskets, rng):
    """Survey rows: 30 questions with three answers each, from eight like kinds of respondent."""
    usual = np.where(rng.random((8, 30)) < 0.85, 0, rng.integers(3, size=(8, 30)))
    return _answers(baskets, rng, usual, 3, rng.uniform(0.01, 0.4, 30))


def wide(baskets, rng):
    """Survey rows: about 40 questions with five answers each, all of which are common."""
    questions = rng.integers(35, 46)
    usual = rng.integers(5, size=(6, questions))
    return _answers(baskets, rng, usual, 5, rng.uniform(0.5, 1, questions))


def _answers(baskets, rng, usual, choices, noise):
    for _ in range(0, baskets, CHUNK):
        answers = usual[rng.integers(len(usual), size=min(CHUNK, baskets))]
        random = rng.integers(choices, size=answers.shape)
        answers = np.where(rng.random(answers.shape) < noise, random, answers)
        items = answers + choices * np.arange(len(noise))
        yield np.full(len(answers), len(noise)), items.ravel().astype(np.int32)


def _as_export(table, file):
    """As a shop exports its orders: text ids, product names, a date, a store and amounts."""
    export = """
        SELECT 'SO-' || (10000000 + basket) AS order_id,
               ['Organic', 'Classic', 'Family size', 'Fresh'][item % 4 + 1]
                   || ' product number ' || item AS product,
               TIMESTAMP '2024-01-01' + to_seconds(13 * basket::BIGINT) AS date,
               'Store ' || hash(basket) % 200 AS store,
               1 + hash(basket, item) % 4 AS quantity,
               (0.49 + item % 40 / 2)::DECIMAL(5, 2) AS price
        FROM long
    """
    with duckdb.connect() as db:
        db.register("long", table)
        db.sql("SET enable_progress_bar = false")
        db.sql(export).write_csv(str(file))
    return file


@dataclass(frozen=True)
class Shape:
    kind: object
    baskets: int
    support: float
    form: str = "parquet"
    text: bool = False
    shuffled: bool = False

    def __str__(self):
        notes = [self.form, *["text"] * self.text, *["shuffled"] * self.shuffled]
        return f"{self.kind.__name__}, {self.baskets:,}, {self.support:.2%} ({', '.join(notes)})"

    def write(self, folder, seed):
        """A file of (basket, item), with no row twice."""
        rng, parts, first = np.random.default_rng(seed), [], 0
        for lengths, items in self.kind(self.baskets, rng):
            keys = np.sort(np.repeat(np.arange(first, first + len(lengths)), lengths) << 20 | items)
            keys = keys[np.append(True, keys[1:] != keys[:-1])]
            # Within a basket, real files list items in no particular order.
            scrambled = ((keys & (2**20 - 1)) * 7919 % 20_011).astype(np.int32)
            parts.append(pa.table({"basket": (keys >> 20).astype(np.int32), "item": scrambled}))
            first += len(lengths)
        table = pa.concat_tables(parts)
        if self.shuffled:
            table = table.combine_chunks().take(rng.permutation(len(table)))
        if self.text:
            names = pa.array([f"product {number:05}" for number in range(20_011)])
            table = table.set_column(1, "item", names.take(table["item"]))
        if self.form == "orders":
            return _as_export(table, folder / "orders.csv")
        file = folder / f"baskets.{self.form}"
        (pq.write_table if self.form == "parquet" else pyarrow.csv.write_csv)(table, file)
        return file
