"""What can be asked of a run's or a stream's itemsets."""

from duckdb import DuckDBPyRelation

from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import number, step
from sqlfim.store.store import Store


class RunResults:
    """The part of `Run` that reads its itemsets."""

    store: Store
    record: RunRecord

    def itemsets(self) -> DuckDBPyRelation:
        rows = step("store/run_itemsets", run_id=number(self.record.run_id))
        return self.store.relation(rows).order("count DESC, segment, size, items")
