-- Yields the (code, label) of each item that may be one of some case-folded texts. SQL and Python
-- are sure to fold case alike only in ASCII, so any other label is yielded too.
SELECT code, label
FROM sqlfim_store.items
WHERE dataset_id = $dataset_id
  AND (lower(label) IN (SELECT text FROM $texts) OR strlen(label) <> length(label))
