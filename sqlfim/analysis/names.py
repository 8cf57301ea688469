"""What people call items, beside the labels that identify them."""

import pyarrow as pa
import pyarrow.compute as pc

NO_NAMES = pa.schema({"label": pa.string(), "name": pa.string()}).empty_table()


def names_column(column: str) -> str:
    """The column that has the names for a column of labels."""
    return {"items": "names", "item": "name"}.get(column, f"{column}_names")


def with_names(rows: pa.Table, names: pa.Table, *columns: str) -> pa.Table:
    """The rows, with a further column of names for each of these columns of itemsets.

    `names` is (label, name). An item without a name goes by its label, and if no item has a name,
    the new columns are NULL.
    """
    for column in columns:
        rows = rows.append_column(names_column(column), [named(rows[column], names)])
    return rows


def named(itemsets: pa.Array | pa.ChunkedArray, names: pa.Table) -> pa.Array:
    """Lists of labels as lists of names, in the same order."""
    if not len(names):
        return pa.nulls(len(itemsets), pa.list_(pa.string()))
    lists = pa.chunked_array(itemsets).cast(pa.large_list(pa.large_string())).combine_chunks()
    coded = lists.values.dictionary_encode()
    places = pc.index_in(coded.dictionary, names["label"].cast(pa.large_string()))
    found = names["name"].cast(pa.large_string()).take(places).combine_chunks()
    spelled = pa.DictionaryArray.from_arrays(coded.indices, pc.coalesce(found, coded.dictionary))
    return pa.LargeListArray.from_arrays(lists.offsets, spelled)
