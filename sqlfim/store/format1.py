"""Moves the baskets of format 1, which shared one table, into a table for each dataset."""

import json

from duckdb import DuckDBPyConnection

from sqlfim.store import basket_tables
from sqlfim.store.settings import pin
from sqlfim.store.steps import Sql, number, step


def split_datasets(connection: DuckDBPyConnection) -> None:
    """Format 1 held kept values as a list of text. They take their types here."""
    pin(connection)  # the rows must keep their order, on which a seeded sample depends
    found = connection.execute(
        "SELECT dataset_id, name, kept, pool_rate FROM sqlfim_store.datasets"
    )
    datasets = []
    for dataset_id, name, types, pool_rate in found.fetchall():
        kept = json.loads(types)
        datasets.append((dataset_id, name, kept))
        texts = (Sql(f"kept[{place}]") for place in range(1, len(kept) + 1))
        same = {"dataset_id": number(dataset_id), "kept": basket_tables.kept_struct(kept, texts)}
        tables = {"baskets": basket_tables.baskets_table(dataset_id)}
        if pool_rate:
            tables["pool"] = basket_tables.pool_table(dataset_id)
        for shared, own in tables.items():
            connection.execute(
                step("store/split_format1", shared=Sql(shared), own=own, **same).text
            )
    connection.execute("DROP TABLE sqlfim_store.baskets; DROP TABLE sqlfim_store.pool")
    connection.execute(basket_tables.all_baskets(datasets).text)
