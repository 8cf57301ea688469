-- Yields how many entries a dataset's baskets have from a position on, and how many of those are of
-- items that earlier baskets hold too.
WITH added AS (
    SELECT code, count(*) AS entries
    FROM (
        SELECT unnest(list_filter(range(64), lambda c: (head >> c::UBIGINT) & 1 = 1) || tail) AS code
        FROM $table
        WHERE position >= $first
    )
    GROUP BY code
)
SELECT coalesce(sum(entries), 0), coalesce(sum(entries) FILTER (count > entries), 0)
FROM added
JOIN $items USING (code)
