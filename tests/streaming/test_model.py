"""Random histories of files, loads, streams and reopenings, against a plain Python model."""

import gzip
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from oracle import brute_force, counts

import sqlfim

PRODUCTS = ["milk", "bread", "tea", "jam", "gin", "tonic"]
WINDOW = 100_000


@dataclass
class Log:
    """A writer's whole text, of which the first `written` characters are in the file so far."""

    path: Path
    text: str
    written: int


class World:
    def __init__(self, rng, folder, long):
        self.rng, self.folder, self.long = rng, folder, long
        self.logs, self.names = [], iter(range(10**6))
        #: How much of each log the dataset and the stream have been shown, and what else they have.
        self.seen = {"dataset": {}, "stream": {}}
        self.given = {"dataset": [], "stream": []}
        self.interrupted = False

    def name(self, ending=""):
        return self.folder / f"{self.rng.choice('abc')}{next(self.names)}{ending}"

    def start_log(self):
        orders = [self.rng.sample(PRODUCTS, self.rng.randint(1, 3)) for _ in range(150)]
        ids = [f"o{len(self.logs)}x{at}" for at in range(len(orders))]
        if self.long:
            rows = [
                (at + 2 * self.rng.random(), ids[at], item)
                for at, order in enumerate(orders)
                for item in order
            ]
            lines = ["order,item", *(f"{order},{item}" for _, order, item in sorted(rows))]
        else:
            lines = [",".join([order, *items]) for order, items in zip(ids, orders, strict=True)]
        self.logs.append(log := Log(self.name(), "\n".join(lines) + "\n", 450))
        self.grow(log)

    def grow(self, log=None):
        log = log or self.rng.choice(self.logs)
        log.written = min(log.written + self.rng.choice([1, 3, 9, 80]), len(log.text))
        while self.long and "," not in log.text[: log.written].splitlines()[-1]:
            log.written += 1  # half an id makes a basket for a while, which has a test of its own
        self.write(log.path, log.text[: log.written])

    def rename(self):
        log = self.rng.choice(self.logs)
        log.path.unlink()
        log.path = self.name(self.rng.choice(["", ".gz"]))
        self.write(log.path, log.text[: log.written])

    def copy(self):
        log = self.rng.choice(self.logs)
        self.write(copy := self.name(self.rng.choice(["", ".gz"])), log.text[: log.written])
        log.path = self.rng.choice([log.path, copy])  # either may be the one that goes on growing

    def write(self, path, text):
        path.write_bytes(gzip.compress(text.encode()) if path.suffix else text.encode())

    def show(self, holder):
        """All of the folder, or one log."""
        chosen = self.rng.choice([None, None, *range(len(self.logs))])
        if holder == "stream" and self.interrupted:
            chosen, self.interrupted = None, False
        for at, log in enumerate(self.logs):
            if chosen in (None, at):
                self.seen[holder][at] = log.written
        return self.folder if chosen is None else self.logs[chosen].path

    def baskets(self, holder):
        baskets = list(self.given[holder])
        for at, written in self.seen[holder].items():
            rows = [line.split(",") for line in self.logs[at].text[:written].splitlines()]
            if self.long:
                orders = {}
                for order, item in rows[1:]:
                    orders.setdefault(order, []).append(item)
                rows = orders.values()
            baskets += [[item for item in row if item] for row in rows]
        return baskets


class InterruptedFeedError(Exception):
    pass


def interrupt(_):
    raise InterruptedFeedError


@pytest.mark.parametrize("seed", range(2))
def test_no_history_loses_a_basket_or_counts_one_twice(path, tmp_path, seed):
    rng, long = random.Random(seed), seed % 2
    (tmp_path / "logs").mkdir()
    world = World(rng, tmp_path / "logs", long)
    options = {"basket": "order", "item": "item"} if long else {"layout": "lines", "header": False}
    world.start_log()
    db = sqlfim.connect(path)
    db.stream("s", min_support="0.02", window=WINDOW)
    for turn in range(10):
        for change in rng.choices(
            [world.grow, world.rename, world.copy, world.start_log], [8, 2, 2, 1], k=3
        ):
            change()
        if rng.random() < 0.25:
            db.close()
            db = sqlfim.connect(path)
        stream, extra = db.stream("s"), [rng.sample(PRODUCTS, 2)]
        if turn and rng.random() < 0.2:
            db.load(extra, name="d", append=True)
            stream.push(extra)
            for holder in world.given.values():
                holder += extra
        if not turn or rng.random() < 0.7:
            db.load(world.show("dataset"), name="d", append=True, **options)
            stored = db.sql("SELECT items FROM sqlfim.baskets").fetchall()
            expected = world.baskets("dataset")
            assert Counter(tuple(items) for (items,) in stored) == Counter(
                tuple(sorted(set(basket))) for basket in expected
            )
            items = db.sql("SELECT [item] AS items, count FROM sqlfim.items")
            assert counts(items) == brute_force(expected, 1, max_size=1)
        if rng.random() < 0.25:  # it stops at its first event, and the next feed shows all
            with suppress(InterruptedFeedError):
                stream.feed(world.folder, batch_size=7, on_events=interrupt, **options)
            world.interrupted = True
        elif rng.random() < 0.8:
            stream.feed(world.show("stream"), batch_size=20, **options)
            expected = world.baskets("stream")
            assert stream.baskets == len(expected)
            assert counts(stream.itemsets()) == brute_force(
                expected, max(2, -(-len(expected) // 50))
            )
    db.close()
