"""Each miner from a file to its answer, as (itemsets, sum of counts). Imports are not timed."""

import gc
import gzip
from fractions import Fraction
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet
from harness import timed

pa.array(np.arange(1))  # imports pandas, which would otherwise happen on someone's clock

ALGORITHMS = {"rusket": ["fpgrowth", "eclat"], "pyfim": ["fpgrowth", "eclat"]}


def sqlfim(file, support, _algorithm=None):
    import alembic.command  # noqa: F401
    import duckdb_sqlalchemy  # noqa: F401

    from sqlfim import connect
    from sqlfim.ingest import loading  # noqa: F401

    result = {}
    with TemporaryDirectory() as folder:
        with timed(result, "load"):
            db = connect(Path(folder, "benchmark.duckdb"))
            db.load(file, **columns(file))
        with timed(result, "mine"):
            db.mine(min_support=support)
            (answer,) = db.sql("SELECT count(*), sum(count) FROM sqlfim.itemsets").fetchall()
        db.close()
    return result | {"answer": answer}


def columns(file):
    """The names of a long file's two columns."""
    if ".dat" in file:
        return {}
    is_export = Path(file).stem == "orders"
    return {
        "basket": "order_id" if is_export else "basket",
        "item": "product" if is_export else "item",
    }


def rusket(file, support, algorithm):
    import polars  # noqa: F401
    import rusket
    import scipy.sparse  # noqa: F401

    result = {}
    with timed(result, "load"):
        baskets = matrix(file)
    with timed(result, "mine"):
        total = baskets.shape[0]
        found = getattr(rusket, algorithm)(
            baskets, min_support=(least(support, total) - 0.5) / total, use_colnames=False
        )
    return result | {"answer": (len(found), int(np.rint(found["support"] * total).sum()))}


def pyfim(file, support, algorithm):
    import fim
    import polars  # noqa: F401
    import scipy.sparse  # noqa: F401

    gc.disable()  # it would spend most of the load looking through millions of lists
    result = {}
    with timed(result, "load"):
        rows = matrix(file)
        baskets = pa.ListArray.from_arrays(rows.indptr, rows.indices).to_pylist()
        del rows
    with timed(result, "mine"):
        min_count = least(support, len(baskets))
        baskets.append([])  # or it leaves out the itemsets that are in every basket
        found = getattr(fim, algorithm)(baskets, supp=-min_count)
    return result | {"answer": (len(found), sum(count for _, count in found))}


def mlxtend(file, support, _algorithm=None):
    import pandas as pd
    import scipy.sparse  # noqa: F401
    from mlxtend.frequent_patterns import fpgrowth

    result = {}
    with timed(result, "load"):
        rows = matrix(file).astype(bool)
        total, counts = rows.shape[0], np.bincount(rows.indices)
        frame = pd.DataFrame(rows[:, np.flatnonzero(counts >= least(support, total))].toarray())
    with timed(result, "mine"):
        found = fpgrowth(frame, min_support=(least(support, total) - 0.5) / total)
    return result | {"answer": (len(found), int(np.rint(found["support"] * total).sum()))}


def least(support, baskets):
    return ceil(Fraction(str(support)) * baskets)


def matrix(file):
    """The peers' loader: Arrow's readers into a SciPy matrix, which is quicker than their own."""
    from scipy.sparse import csr_matrix

    if ".dat" in file:
        lines = gzip.decompress(Path(file).read_bytes()).decode().splitlines()
        lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(lines)))
        table = pa.table({"basket": lists.value_parent_indices(), "item": lists.flatten()})
    elif Path(file).stem == "orders":
        table = _coded_by_polars(file)
    elif file.endswith(".csv"):
        encoded = pyarrow.csv.ConvertOptions(auto_dict_encode=True, auto_dict_max_cardinality=10**6)
        table = pyarrow.csv.read_csv(file, convert_options=encoded)
    else:
        table = pyarrow.parquet.read_table(file, read_dictionary=["item"])
    items = table["item"]
    if not pa.types.is_integer(items.type):
        items = items.dictionary_encode().combine_chunks().indices
    rows, columns = table["basket"].to_numpy(), items.to_numpy()
    del table, items
    baskets = csr_matrix((np.ones(len(rows), np.int8), (rows, columns)))
    used = np.diff(baskets.indptr) > 0  # a number that the file skips is no basket
    return baskets if used.all() else baskets[used]


def _coded_by_polars(file):
    """An export's two columns as numbers. An order's rows come together, so none is hashed."""
    import polars as pl

    rows = pl.scan_csv(file, schema_overrides={"product": pl.Categorical})
    coded = rows.select(basket=pl.col("order_id").rle_id(), item=pl.col("product").to_physical())
    return coded.collect().to_arrow()


def fastest(peer, file, support, run):
    """The peer's algorithm that does best on a small file."""
    return min(ALGORITHMS[peer.__name__], key=lambda name: run(peer, file, support, name)["mine"])
