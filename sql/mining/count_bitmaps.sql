-- Yields the count of each candidate: the bits that its prefix shares with its item, each weighing
-- what its chunk does. A bitmap is the columns word_0 to word_7. It reads
--   prefixes (bitmap, first_item, prefix, weight), a row for each prefix and chunk;
--   items (bitmap, item_number), a row for each item and chunk, numbered chunk by chunk; and
--   candidates (candidate, prefix, item_offset), where the offset is from a chunk's first item.
WITH wanted AS (
    -- DuckDB joins by array only on a plain column, so the item's number is given a name.
    SELECT *, first_item + item_offset AS item_number
    FROM $prefixes
    JOIN $candidates USING (prefix)
)
SELECT candidate, sum(($shared_bits) * prefixes.weight)::BIGINT AS count
FROM wanted AS prefixes
JOIN $items AS items USING (item_number)
GROUP BY 1
HAVING count >= $cutoff
