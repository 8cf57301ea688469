"""Itemsets as users see them: sorted lists of labels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.packing import flat, gather, nested, sorted_lists
from sqlfim.store.flow import ROW_GROUP


def labelled(codes: pa.Array | pa.ChunkedArray, labels: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Lists of codes as sorted lists of their `labels`, which are in the order of the codes."""
    parts = [flat(codes[first : first + ROW_GROUP]) for first in range(0, len(codes), ROW_GROUP)]
    rank = np.zeros(len(labels), np.uint32)
    for _, values in parts:
        rank[values] = 1
    used = np.flatnonzero(rank)
    order = used[pc.sort_indices(labels.take(used)).to_numpy()]
    in_order = pa.chunked_array([labels.take(order)]).combine_chunks()
    rank[order] = np.arange(len(order))
    chunks = []
    for lengths, values in parts:
        ranks, _ = sorted_lists(lengths, gather(rank, values), len(order))
        chunks.append(nested(lengths, pa.DictionaryArray.from_arrays(ranks, in_order, safe=False)))
    return pa.chunked_array(chunks, pa.list_(pa.dictionary(pa.int32(), in_order.type)))
