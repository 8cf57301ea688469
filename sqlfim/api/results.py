"""What can be asked of a run's or a stream's itemsets."""

from duckdb import DuckDBPyRelation

from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import step
from sqlfim.store.store import Store


class RunResults:
    """The part of `Run` that reads its itemsets."""

    store: Store
    record: RunRecord

    def itemsets(self) -> DuckDBPyRelation:
        return self.store.relation(step("store/run_itemsets", run_id=self.record.run_id))
