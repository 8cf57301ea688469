"""How often a certified run's bounds on confidence and lift hold for every one of its rules.

python benchmarks/rule_bounds.py [--runs N]

Each data set is loaded afresh every few runs, so that the runs do not all draw from one pool. The
true measures come from an exact run at half of the support.
"""

import argparse
from statistics import median

import pyarrow as pa
from harness import FIMI, heading, row

import sqlfim

#: (file, how many copies of it make the data, support, epsilon)
CASES = [
    (FIMI.parent / "files" / "groceries.csv", 30, 0.03, 0.3),
    (FIMI / "retail.dat.gz", 4, 0.05, 0.2),
    (FIMI / "mushroom.dat.gz", 15, 0.5, 0.1),
]
RUNS_A_LOAD = 10
#: A rule of confidence 1 has its true lift on its upper bound, to within rounding.
ROUNDING = 1e-12

JUDGED = f"""
    SELECT count(*), median(s.confidence_high / s.confidence), median(s.lift_high / s.lift),
           bool_and(coalesce(
               t.confidence BETWEEN s.confidence_low AND s.confidence_high + {ROUNDING}
               AND t.lift BETWEEN s.lift_low AND s.lift_high + {ROUNDING}, false))
    FROM sampled AS s
    LEFT JOIN truth AS t USING (antecedent, consequent)"""


def judged(db, file, copies, support, epsilon, runs):
    """For each run: its rules, how far up its two bounds reach, and whether all of them held."""
    db.load(file, name="once", replace=True)
    truth = db.mine("once", min_support=support / 2).rules(min_confidence=0)
    truth = truth.select("antecedent, consequent, confidence, lift").to_arrow_table()
    baskets = db.sql("SELECT items FROM sqlfim.baskets WHERE dataset = 'once'").to_arrow_table()
    for seed in range(runs):
        if seed % RUNS_A_LOAD == 0:
            copied = pa.concat_tables([baskets] * copies)
            db.load(copied, name="copies", item="items", replace=True)
        run = db.mine("copies", min_support=support, epsilon=epsilon, seed=seed)
        assert run.method == "certified", run.summary()
        yield db.sql(JUDGED, sampled=run.rules(min_confidence=0), truth=truth).fetchall()[0]


def main(runs):
    heading(
        "Data", "Support", "ε", "Rules a run", "Confidence", "Lift", "Runs with every bound right"
    )
    for file, copies, support, epsilon in CASES:
        with sqlfim.connect() as db:
            rules, *reaches, held = zip(
                *judged(db, file, copies, support, epsilon, runs), strict=True
            )
        row(
            f"{file.name.split('.')[0]} × {copies}",
            f"{support:.0%}",
            f"{epsilon:g}",
            round(median(rules)),
            *(f"+{median(reach) - 1:.0%}" for reach in reaches),
            f"{sum(held)} of {runs}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=50)
    main(**vars(parser.parse_args()))
