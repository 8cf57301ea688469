"""Stores a run's answer, with labels and names, so that it outlives its dataset."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.mining.selection import Answer, Selection
from sqlfim.packing import nested
from sqlfim.store.steps import step


def save(run_id: int, selection: Selection, answer: Answer) -> None:
    store = selection.store
    itemsets = selection.labelled(answer.itemsets)
    if "value" in answer.itemsets.column_names:
        itemsets = itemsets.append_column("value", answer.itemsets["value"])
    if len(names := _names_used(selection, answer)):
        store.run(step("runs/save_names", run_id=run_id, names=names))
        named = [_named(chunk, names) for chunk in itemsets["items"].chunks]
        itemsets = itemsets.append_column("names", pa.chunked_array(named))
    store.run(step("store/save_itemsets", run_id=run_id, itemsets=itemsets))

    roots = selection.roots
    roots = roots.append_column(
        "counted", [np.full(len(roots), answer.sample_size or selection.totals)]
    )
    roots = roots.append_column("skipped", [np.full(len(roots), answer.skipped)])
    store.run(step("store/save_roots", run_id=run_id, roots=roots))


def _names_used(selection: Selection, answer: Answer) -> pa.Table:
    """The (label, name) of the items in an answer."""
    store, names = selection.store, selection.dataset.name_rows
    if not store.value(step("store/count", rows=names)):
        return selection.names
    labels = selection.catalogue.labels(pc.unique(pc.list_flatten(answer.itemsets["codes"])))
    return store.arrow(step("runs/names_used", names=names, used=pa.table({"label": labels})))


def _named(itemsets: pa.ListArray, names: pa.Table) -> pa.ListArray:
    """Lists of labels as lists of names. An item without a name goes by its label."""
    labels = itemsets.flatten().dictionary_encode()
    found = names["name"].take(pc.index_in(labels.dictionary, names["label"])).combine_chunks()
    spellings = pc.coalesce(found, labels.dictionary.cast(found.type))
    sizes = pc.list_value_length(itemsets).to_numpy()
    return nested(sizes, pa.DictionaryArray.from_arrays(labels.indices, spellings))
