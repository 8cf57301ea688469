"""`Database.demo`."""

from duckdb import DuckDBPyRelation

from sqlfim.api.mining import Mining
from sqlfim.experiments.options import DEMO_BASKETS
from sqlfim.kinds import whole_number
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import joined, step


class Demonstrating(Mining):
    """The part of `Database` that shows sqlfim at work."""

    def demo(self, baskets: int = DEMO_BASKETS) -> DuckDBPyRelation:
        """Make the dataset "demo shop", mine it in three ways, and give a row on each run."""
        from sqlfim.experiments.shop import shop
        from sqlfim.ingest.writing import write

        name, baskets = "demo shop", whole_number(baskets, "--baskets")
        if not Dataset.all(self.store, name=name, baskets=baskets):
            write(self.store, name, shop(baskets, seed=1))
        runs = [
            self.mine(name, min_support="2%", method=method, seed=1)
            for method in ("vista", "certified", "exact")
        ]
        rows = (step("experiments/compare_runs", run_id=run.id, exact=runs[-1].id) for run in runs)
        return self.store.duckdb.from_arrow(self.store.arrow(joined(" UNION ALL ", rows)))
