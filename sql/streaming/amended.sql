-- Yields the latest stored basket that each change is about: as it is, and as it is to be. It loses
-- the items that the change had before, and gains those that the change has now.
SELECT change, stored.rowid AS row, stored.head AS old_head, stored.tail AS old_tail,
       stored.batch, stored.tick, stored.file_id, stored.file_basket, changes.id,
       CASE WHEN changes.time IS DISTINCT FROM old_time THEN changes.time ELSE stored.time END AS time,
       (stored.head & ~changes.old_head) | changes.head AS head,
       list_sort(list_distinct(
           list_filter(stored.tail, lambda code: code NOT IN changes.old_tail) || changes.tail
       )) AS tail
FROM sqlfim_store.stream_baskets AS stored
JOIN $changes AS changes ON $is_it
WHERE stream_id = $stream_id
QUALIFY row_number() OVER (PARTITION BY change ORDER BY stored.batch DESC, stored.tick DESC) = 1
