-- Reads the bitmaps of prefixes and of items, a chunk to a row. Yields the count of each candidate:
-- the bits that its prefix shares with its item, each weighing what its chunk does.
WITH wanted AS (
    -- DuckDB joins by array only on a plain column, so the place of the item is given a name.
    SELECT *, place + "offset" AS item_place
    FROM $prefixes
    JOIN $candidates USING (prefix)
)
SELECT candidate, sum(($shared_bits) * prefixes.weight)::BIGINT AS count
FROM wanted AS prefixes
JOIN $items AS items ON items.place = item_place
GROUP BY 1
HAVING count >= $floor
