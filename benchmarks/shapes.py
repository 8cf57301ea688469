"""Generated basket files, in long form, for the benchmarks."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from sqlfim.experiments.quest import quest
from sqlfim.packing import flat

CHUNK = 250_000


def sparse(baskets, rng):
    """IBM Quest: ten of a thousand items, none of them common."""
    for chunk in quest(baskets, items=1000, length=10, seed=rng.integers(2**31)):
        yield flat(chunk["items"])


def long(baskets, rng):
    """IBM Quest: thirty of five thousand items."""
    for chunk in quest(baskets, 5000, 30, pattern_length=6, seed=rng.integers(2**31)):
        yield flat(chunk["items"])


def shop(baskets, rng):
    """Baskets of uneven lengths, over 20,000 products whose sales follow Zipf's law."""
    for _ in range(0, baskets, CHUNK):
        lengths = rng.geometric(1 / 9, min(CHUNK, baskets))
        yield lengths, (20_001 ** rng.random(lengths.sum())).astype(np.int32)


def dense(baskets, rng):
    """Survey rows: 30 questions with three answers each, from eight kinds of respondent."""
    usual = np.where(rng.random((8, 30)) < 0.85, 0, rng.integers(3, size=(8, 30)))
    noise = rng.uniform(0.01, 0.4, 30)
    for _ in range(0, baskets, CHUNK):
        answers = usual[rng.integers(8, size=min(CHUNK, baskets))]
        answers = np.where(
            rng.random(answers.shape) < noise, rng.integers(3, size=answers.shape), answers
        )
        yield np.full(len(answers), 30), (answers + 3 * np.arange(30)).ravel().astype(np.int32)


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
        file = folder / f"baskets.{self.form}"
        (pq.write_table if self.form == "parquet" else pyarrow.csv.write_csv)(table, file)
        return file
