"""Chapter 6 of the VISTA thesis, at its sizes. It needs about 15 GB of disk.

python benchmarks/thesis.py [--folder KEEP_THE_DATA_HERE] [SET ...]
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import FIMI, FIMI_HELP, heading, row

import sqlfim

#: Baskets, θ and ε, from tables 5.1 and 6.8.
SETS = {
    "quest": (250_000_000, 0.01, 0.1),
    "connect": (195_000_000, 0.9, 0.01),
    "mushroom": (250_000_000, 0.4, 0.01),
    "retail": (176_000_000, 0.0045, 0.1),
}
HARD_SUPPORT = 0.214


def opened(folder, fimi, name, baskets):
    """A file with the datasets "small" and "large", made if it is not there yet."""
    db = sqlfim.connect(folder / f"{name}-{baskets}.duckdb")
    if len(db.info()["datasets"]) < 2:
        if name == "quest":
            db.generate(
                100_000, "small", items=1000, length=10, max_length=35, seed=1, replace=True
            )
        else:
            db.load(fimi / f"{name}.dat.gz", name="small", replace=True)
        db.generate(baskets, "large", scale="small")
    return db


def judged(db, run, exact):
    return db.evaluate(run, against=exact).to_arrow_table().to_pylist()[0]


def exact_run(db, support, epsilon):
    """The one run by which all the sampled ones are judged."""
    return db.mine("large", min_support=0.999 * (1 - epsilon) * support).id


def sample_sizes(db, name, seeds):
    """Tables 6.8 to 6.10, and 6.12."""
    _, support, epsilon = SETS[name]
    asked = {"min_support": support, "epsilon": epsilon}
    exact = exact_run(db, support, epsilon)
    lt, _, mfi, _ = (size for _, size, *_ in db.bounds("small", **asked).fetchall())
    oracle = db.oracle("large", trials=seeds, against=exact, **asked).filter("epsilon_close")
    cells = []
    for method in ("certified", "vista"):
        runs = [db.mine("large", method=method, seed=seed, **asked) for seed in range(seeds)]
        verdicts = [judged(db, run, exact) for run in runs]
        cells.append(median(run.sample_size for run in runs) / 1e6)
        cells.append(f"{sum(verdict['epsilon_close'] for verdict in verdicts)} of {seeds}")
    errors = (median(v[kind] for v in verdicts) / epsilon for kind in ("mean_error", "worst_error"))
    smallest = oracle.min("sample_size").fetchall()[0][0]
    itemsets = verdicts[0]["frequent_itemsets"]
    row(name, str(support), itemsets, lt / 1e6, mfi / 1e6, smallest / 1e6, *cells, *errors)
    return runs[0].id, exact


def progression(db, run, exact):
    """Figure 6.1."""
    heading(
        "Iteration", "Baskets", "True positives", "False negatives", "Acceptable", "Unacceptable"
    )
    rows = db.evaluate(run, against=exact, iterations=True).fetchall()
    for cells in rows:
        if cells[0] in (1, 2, 5, len(rows)) or cells[0] % 10 == 0:
            row(*cells)


def hard_case(db, seeds):
    """Figure 6.2 and table 6.11: VISTA against one sample of the same size, beside a cliff."""
    heading("Hard threshold", "Itemsets", "1% below it", "Ratio")
    for support, *cells, _ in (
        db.profile("small", min_support=0.2, epsilon="1%").filter("hard").fetchall()
    ):
        row(f"{support:.4f}", *cells)
    heading("Seed", "Method", "Baskets", "Frequent", "Missed", "Acceptable", "Unacceptable")
    exact, asked = exact_run(db, HARD_SUPPORT, 0.01), {"min_support": HARD_SUPPORT, "epsilon": 0.01}
    for seed in range(seeds):
        vista = db.mine("large", method="vista", seed=seed, **asked)
        once = db.mine("large", method="relaxed", sample_size=vista.sample_size, seed=seed, **asked)
        for run in (vista, once):
            row(seed, run.method, run.sample_size, *list(judged(db, run, exact).values())[:4])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--fimi", type=Path, default=FIMI, help=FIMI_HELP)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in options.sets:
            with opened(options.folder or Path(scratch), options.fimi, name, SETS[name][0]) as db:
                heading(
                    *("Set", "θ", "Itemsets", "LT (millions)", "MFI", "Oracle"),
                    *("Certified", "ε-close", "VISTA", "ε-close", "Mean error / ε", "Worst / ε"),
                )
                run, exact = sample_sizes(db, name, options.seeds)
                if name == "quest":
                    progression(db, run, exact)
                if name == "mushroom":
                    hard_case(db, options.seeds)
