"""Gives a dataset's items names and categories from a list of products."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlfim.errors import InputError
from sqlfim.ingest.labels import one_array
from sqlfim.ingest.names import resolve
from sqlfim.ingest.objects import from_python
from sqlfim.ingest.options import AnnotateOptions, DatasetOptions, ReadOptions
from sqlfim.ingest.products import Products
from sqlfim.ingest.reading import refusing
from sqlfim.ingest.sources import files_of, open_file
from sqlfim.ingest.tables import Source
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.store.datasets import Dataset
from sqlfim.store.expressions import column_meant
from sqlfim.store.faults import translated
from sqlfim.store.steps import step
from sqlfim.store.store import Store
from sqlfim.words import plural


@dataclass(frozen=True, repr=False)
class Annotated:
    """Of the dataset's items, `named` now have a name, and `categorized[level]` a category."""

    dataset: Dataset
    named: int
    categorized: dict[str, int]
    notes: list[str]

    def __repr__(self) -> str:
        counts = {"A name": self.named} if self.named else {}
        counts |= {f"A category in {level!r}": n for level, n in self.categorized.items()}
        items = plural(self.dataset.items, "item")
        lines = [f"{what}: {count:,} of {items}" for what, count in counts.items()]
        return "\n".join([f"Annotated {self.dataset.name!r}.", *lines, *self.notes])


def annotate(
    store: Store, dataset: Dataset, source: Any, asked: AnnotateOptions, text: ReadOptions
) -> Annotated:
    """Replace the names, if they are asked for, and the categories of each level that is."""
    tally, products = Tally(), Products()
    about = tuple(filter(None, (asked.item_name, *asked.category)))
    # Naming the columns helps a text file's header to be found.
    options = replace(text, layout="long", item=(asked.item,), keep=about)
    for table in _sources(store, source, options, tally):
        with refusing(table.title):
            item = resolve(asked.item, table.names)
            name = asked.item_name and resolve(asked.item_name, table.names)
            levels = tuple(resolve(level, table.names) for level in asked.category)
            plan = DatasetOptions(layout="long", item=(item,), item_name=name, category=levels)
            for rows in filter(len, table.batches(plan)):
                products.add(one_array(rows[item]), rows, name, levels)
    labels = store.arrow(dataset.item_rows)["label"].to_pylist()
    known = Vocabulary(labels, dataset.folds_case)
    listed = set(map(known.spelling, products.labels()))
    if listed.isdisjoint(labels) and dataset.items:
        has = f"It lists {min(listed)!r}" if listed else "It has no name or category"
        raise InputError(
            f"The list has none of the items of {dataset.name!r}, so nothing was changed. "
            f"{has}, and the dataset has items such as {labels[0]!r}: check --item."
        )
    with store.transaction():
        dataset = products.save(store, dataset, known, tally, replace=True)
        coverage = store.rows(step("ingest/coverage", dataset_id=dataset.dataset_id))
    if lacking := [label for label in labels if label not in listed]:
        tally.add("unlisted", len(lacking), repr(lacking[0]))
    tally.add("unsold", len(listed.difference(labels)))
    counts = dict(coverage)
    # A column of blanks has emptied its level, which the summary must show.
    counts |= {
        level: 0 for level in asked.category if not column_meant(level, [*filter(None, counts)])
    }
    return Annotated(dataset, counts.pop(None, 0), counts, tally.notes())


def _sources(store: Store, source: Any, options: ReadOptions, tally: Tally) -> Iterator[Source]:
    with refusing("the source"), translated():
        files = files_of(source, live=False)
        if files is None:
            yield from_python(source, options, store.path)
    for file in files or ():
        with refusing(file.title):
            yield open_file(file, options, tally, store.threads)
