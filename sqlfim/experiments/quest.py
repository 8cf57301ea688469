"""Synthetic baskets in the style of IBM's Quest generator (Agrawal and Srikant, 1994)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sqlfim.experiments.options import Shape
from sqlfim.packing import Array, nested, spans

#: The items that are made at a time.
CHUNK = 1_000_000
#: The paper's settings: the mean share of a pattern that comes from the one before, and the mean
#: and the spread of the patterns' corruption.
SHARED, CORRUPTION, CORRUPTION_SPREAD = 0.5, 0.5, 0.1
MOST_CORRUPTION = 0.9
#: More uses are drawn than the mean size calls for, by this factor and this number, to be enough.
USES_MARGIN, SPARE_USES = 1.05, 100


@dataclass(frozen=True)
class Patterns:
    """Groups of items that tend to be bought together."""

    sizes: Array
    items: Array  # all of the groups, end to end
    weights: Array
    #: Each time a pattern is used, it goes on losing one more item with this chance.
    corruption: Array


def quest(baskets: int, shape: Shape, seed: int) -> Iterator[pa.Table]:
    """Chunks of baskets with about `shape.length` items each, numbered from 0."""
    items, patterns = shape.items, shape.patterns
    rng = np.random.default_rng(seed)
    groups: list[Array] = [np.zeros(0, np.int32)]
    popularity = rng.exponential(size=items)
    sizes = np.minimum(1 + rng.poisson(shape.pattern_length - 1, patterns), items)
    fresh = rng.choice(items, sizes.sum(), p=popularity / popularity.sum()).astype(np.int32)
    for drawn in np.split(fresh, np.cumsum(sizes)[:-1]):
        # Each pattern takes some of its items from the one before, as real ones overlap.
        before = rng.permutation(groups[-1])
        shared = before[: int(len(drawn) * min(rng.exponential(SHARED), 1))]
        groups.append(rng.permutation(np.union1d(shared, drawn[len(shared) :])))
    chosen = Patterns(
        sizes=np.array([len(group) for group in groups[1:]]),
        items=np.concatenate(groups),
        weights=rng.exponential(size=patterns),
        corruption=rng.normal(CORRUPTION, CORRUPTION_SPREAD, patterns).clip(0, MOST_CORRUPTION),
    )
    for chunk in fill(chosen, baskets, shape.length, shape.max_length, rng):
        yield pa.table({"items": chunk})


def fill(
    patterns: Patterns,
    baskets: int,
    length: float,
    max_length: int | None,
    rng: np.random.Generator,
) -> Iterator[pa.ListArray]:
    """Fill baskets with corrupted patterns, each to about a Poisson-distributed length."""
    per_chunk = max(1, int(CHUNK / length))
    for done in range(0, baskets, per_chunk):
        wanted = np.cumsum(1 + rng.poisson(length - 1, min(per_chunk, baskets - done)))
        kept, items = _uses(patterns, int(wanted[-1]), rng)
        # A pattern is never split: it goes to the basket that its middle falls in.
        ends = np.cumsum(kept)
        uses_before = np.searchsorted(ends - kept / 2, np.append(0, wanted), "right")
        edges = np.append(0, ends)[uses_before]
        lengths = np.minimum(np.diff(edges), max_length or len(items))
        yield nested(lengths, items[spans(edges[:-1], lengths)])


def _uses(patterns: Patterns, total: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Uses of the patterns that come to at least `total` items: their sizes, and their items."""
    chances = patterns.weights / patterns.weights.sum()
    # A use loses a geometric number of items, but never its last. This is the mean of that.
    corruption = patterns.corruption
    lost = corruption * (1 - corruption ** (patterns.sizes - 1)) / (1 - corruption)
    mean_size = chances @ (patterns.sizes - lost)
    many = int(USES_MARGIN * total / mean_size) + SPARE_USES
    used = rng.permutation(np.repeat(np.arange(len(chances)), rng.multinomial(many, chances)))
    sizes = patterns.sizes[used]
    kept = np.maximum(1, sizes + 1 - rng.geometric(1 - corruption[used]))
    # What is kept is a stretch of the pattern, read round from a random place.
    places = spans(rng.integers(sizes), kept) % np.repeat(sizes, kept)
    starts = np.cumsum(patterns.sizes) - patterns.sizes
    return kept, patterns.items[np.repeat(starts[used], kept) + places]
