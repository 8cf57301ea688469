"""The time of sampled runs: against the data's size, an exact peer, and sampling by hand.

python benchmarks/sampling.py [--folder KEEP_THE_DATA_HERE] [SET ...]
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import peers
from harness import FIMI, FIMI_HELP, heading, isolated, row, timed
from thesis import SETS, opened

MILLION = 1_000_000


def sampled(file, name, method, seed):
    import scipy.special  # noqa: F401

    import sqlfim

    _, support, epsilon = SETS[name]
    result = {}
    with sqlfim.connect(file) as db, timed(result, "seconds"):
        run = db.mine("large", min_support=support, epsilon=epsilon, method=method, seed=seed)
    assert run.method == method
    return result | {"sample": run.sample_size}


def typical(file, name, method="certified"):
    runs = [isolated(sampled, file, name, method, seed) for seed in range(3)]
    return {key: median(run[key] for run in runs) for key in runs[0]}


def peer_mining(source, baskets, support, algorithm):
    """rusket's mining step alone, on so many baskets of whole copies."""
    import rusket
    from scipy.sparse import vstack

    small, result = peers.matrix(source), {}
    large = vstack([small] * (baskets // small.shape[0]), format="csr")
    with timed(result, "seconds"):
        getattr(rusket, algorithm)(large, min_support=support, use_colnames=False)
    return result


def by_hand(file, size, support, algorithm):
    """A Bernoulli sample in DuckDB, handed to rusket. It reads sqlfim's compact table."""
    import duckdb
    import rusket
    from scipy.sparse import csr_matrix

    from sqlfim.packing import flat

    result = {}
    with duckdb.connect(file, read_only=True) as db, timed(result, "seconds"):
        query = "SELECT dataset_id, baskets, items FROM sqlfim_store.datasets WHERE name = 'large'"
        ((dataset, total, items),) = db.sql(query).fetchall()
        drawn = db.sql(f"""
            SELECT list_filter(range(64), lambda c: (head >> c::UBIGINT) & 1 = 1)::INT[] || tail
            FROM sqlfim_store.baskets_{dataset}
            TABLESAMPLE BERNOULLI ({100 * size / total} PERCENT)""").to_arrow_table()
        lengths, codes = flat(drawn.column(0))
        parts = np.ones(len(codes), np.int8), codes.copy(), np.append(0, np.cumsum(lengths))
        baskets = csr_matrix(parts, shape=(len(lengths), items))
        getattr(rusket, algorithm)(baskets, min_support=support, use_colnames=False)
    return result


def measure(name, folder, fimi):
    def made(millions):
        with opened(folder, fimi, name, millions * MILLION) as db:
            return db.store.path

    support, source = SETS[name][1], fimi / f"{name}.dat.gz"
    algorithm = peers.fastest(peers.rusket, source, support, isolated)
    vista = isolated(sampled, made(20), name, "vista", 0)
    small, middle, large = (typical(made(millions), name) for millions in (25, 50, 250))
    hand = isolated(by_hand, made(250), large["sample"], support, algorithm)["seconds"]
    cells = [f"{run['seconds']:.2f} s, {run['peak_mb']:,.0f} MB" for run in (vista, small, large)]
    cells += [large["seconds"] / small["seconds"], hand, hand / large["seconds"]]
    if name == "connect":  # its 2.15 billion entries are past what rusket can index
        row(name, *cells, middle["seconds"], "", "")
    else:
        peer = isolated(peer_mining, source, 50 * MILLION, support, algorithm)["seconds"]
        row(name, *cells, middle["seconds"], peer, peer / middle["seconds"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["connect", "mushroom", "retail"])
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--fimi", type=Path, default=FIMI, help=FIMI_HELP)
    options = parser.parse_args()
    heading(
        *("Set", "VISTA, 20M", "Certified, 25M", "250M", "250M / 25M", "By hand, 250M (s)", "Gain"),
        *("Certified, 50M (s)", "rusket, 50M (s)", "Gain"),
    )
    with TemporaryDirectory() as scratch:
        for name in options.sets:
            measure(name, options.folder or Path(scratch), options.fimi)
