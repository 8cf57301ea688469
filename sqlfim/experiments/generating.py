"""Makes a dataset for experiments."""

from sqlfim.experiments.options import Generation, Shape
from sqlfim.experiments.quest import quest
from sqlfim.experiments.scaling import scale
from sqlfim.ingest.writing import write
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store


def generate(store: Store, baskets: int, asked: Generation, shape: Shape) -> Dataset:
    """Baskets of that `shape`, unless another dataset is to be scaled up."""
    if asked.scale is None:
        chunks = quest(baskets, shape, asked.seed)
        return write(store, asked.name or "quest", chunks, replace=asked.replace).dataset
    source = Dataset.named(store, asked.scale)
    name = asked.name or f"{source.name}_large"
    return scale(store, source, baskets, name, asked.seed, asked.replace)
