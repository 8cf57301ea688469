-- Yields up to two of a chunk's baskets whose ids the stream has from another file, and whether
-- each is at a seam: where one of the two files ends and the other begins.
WITH files AS (
    SELECT file_id, max(baskets) AS baskets
    FROM sqlfim_store.known_files
    WHERE stream_id = $stream_id
    GROUP BY file_id
)
SELECT id, new.file_basket,
       CASE WHEN new.file_basket = 0 THEN stored.file_basket = files.baskets - 1
            ELSE stored.file_basket = 0 END AS is_at_the_seam
FROM sqlfim_store.stream_baskets AS stored
JOIN $chunk AS new USING (id)
JOIN files ON files.file_id = stored.file_id
WHERE stream_id = $stream_id AND stored.file_id <> new.file_id
ORDER BY is_at_the_seam, new.file_basket
LIMIT 2
