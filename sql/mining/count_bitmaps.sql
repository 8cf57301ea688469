-- Yields the count of each candidate: the rows that its prefix's bitmap shares with its item's.
-- DuckDB joins by array only on a plain column, so the place of the item is given a name.
WITH wanted AS (
    SELECT *, place + "offset" AS item_place
    FROM $prefixes
    JOIN $candidates USING (prefix)
)
SELECT candidate, sum(($shared) * prefixes.weight)::BIGINT AS count
FROM wanted AS prefixes
JOIN $items AS items ON items.place = item_place
GROUP BY 1
HAVING count >= $floor
