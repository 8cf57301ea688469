-- Adds the item counts of newly loaded baskets to their dataset's.
MERGE INTO sqlfim_store.items AS stored
USING (SELECT code, label, count FROM $items) AS added
ON stored.dataset_id = $dataset_id AND stored.code = added.code
WHEN MATCHED AND added.count > 0 THEN UPDATE SET count = stored.count + added.count
WHEN NOT MATCHED THEN INSERT VALUES ($dataset_id, added.code, added.label, added.count)
