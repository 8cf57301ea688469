"""CBSW (Jothimani and Thanamani): each itemset has its own window, sized by a Chernoff bound.

An epoch is a batch. An itemset that is frequent over a window is frequent in one of its epochs, so
it is observed from the first such epoch on, and forgotten once the longest window holds none.
"""

import math
from collections.abc import Iterator

import numpy as np

from sqlfim.packing import Array
from sqlfim.streaming.settings import DELTA
from sqlfim.streaming.tracked import by_root
from sqlfim.streaming.window import LEAST_COUNT, Batches, Verdict, Window, rooted

MAX_EPOCHS = 512
#: The batches that share a pass.
STRIDE = 64


def resized(w: Array, counts: Array, sizes: Array) -> Array:
    """The next windows, given the `counts` in epochs of `sizes`: newest first, and 0 past w."""
    age = np.arange(len(sizes))[:, None]
    seen = np.count_nonzero(counts, axis=0)
    seen_lately = ((counts > 0) & (age <= w // 2)).any(axis=0)
    p = np.where(seen > 0, (1 / sizes) @ counts / np.maximum(seen, 1), 1).clip(max=1)
    required = np.ceil(math.log(1 / DELTA) / p)
    windows: Array = np.select(
        [
            seen == 0,
            ~seen_lately,
            w * p - seen > 2 * np.sqrt(w * p * (1 - p)),
            (required > w) & (seen > w * p),
        ],
        [
            w,
            np.maximum(np.minimum(w // 2, required), 3),
            np.maximum(w - 2, 3),
            np.minimum(w + 2, required),
        ],
        w,
    )
    return windows


class Cbsw(Window):
    def advance(self, batches: Batches) -> Iterator[Verdict]:
        batches = batches[:STRIDE]
        epochs, sizes = rooted(batches.rows, batches.roots), batches.sizes
        found = self.mine(epochs, sizes, self.min_counts(sizes))
        if found.skipped.any() and len(batches) > 1:  # the limit is on each epoch
            yield from self.advance(batches[: len(batches) // 4 + 1])
            return
        self.tracked.renew(self._observed(batches.first - 1), found.itemsets["codes"])
        counted = by_root(self.count(epochs, len(sizes)), len(sizes), len(self.tracked))
        for epoch, (size, counts) in enumerate(zip(sizes, counted, strict=True), batches.first):
            yield self._epoch(epoch, int(size), counts, bool(found.skipped.any()))

    def _epoch(self, epoch: int, size: int, counts: Array, skipped: bool) -> Verdict:
        tracked, vectors = self.tracked, self.tracked.vectors
        known = self._observed(epoch - 1)
        vectors["since"] = np.where(known, tracked["since"], epoch)
        vectors["frequent at"] = np.where(
            counts >= self.min_count(size), epoch, np.where(known, tracked["frequent at"], np.nan)
        )
        vectors[f"epoch {epoch}"] = counts
        vectors.pop(f"epoch {epoch - self._longest}", None)
        self.state["sizes"] = [size, *self.state.get("sizes", [])][: self._longest]

        w = np.minimum(np.where(known, tracked["window"], 1), self._longest)
        held = np.minimum(w, epoch + 1 - vectors["since"]).astype(np.intp)
        sizes = np.array(self.state["sizes"][: held.max(initial=1)])
        recent = np.stack([tracked[f"epoch {epoch - age}"] for age in range(len(sizes))])
        recent[np.arange(len(sizes))[:, None] >= held] = 0
        total, baskets = recent.sum(axis=0), np.cumsum(sizes)[held - 1]
        vectors["window"] = resized(w, recent, sizes)

        enough = total >= np.maximum(self.support * baskets * (1 - 1e-12), LEAST_COUNT)
        frequent = enough & self._observed(epoch)
        return Verdict(frequent, total / baskets, baskets, skipped, epoch - held // 2)

    def _observed(self, epoch: int) -> Array:
        return np.asarray(self.tracked["frequent at"] > epoch - self._longest)

    @property
    def _longest(self) -> int:
        """The longest window that the bound asks of an itemset at the minimum support."""
        return min(math.ceil(math.log(1 / DELTA) / self.support), MAX_EPOCHS)
