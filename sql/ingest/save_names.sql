-- Gives each item that has no name yet the one that most of its rows have.
INSERT INTO sqlfim_store.item_names
SELECT $dataset_id, label, first(text ORDER BY rows DESC, text)
FROM (SELECT label, text, sum(rows) AS rows FROM $names GROUP BY label, text)
ANTI JOIN (FROM sqlfim_store.item_names WHERE dataset_id = $dataset_id) USING (label)
GROUP BY label
