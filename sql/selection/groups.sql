-- Yields the distinct keys of the chosen baskets, numbered in order. Each has a checksum of its
-- baskets' positions, which are mixed by squaring them twice modulo the prime 2^31 - 1. DuckDB's own
-- hash would not do, since it differs between versions and the checksum is stored.
WITH mixed AS (
    SELECT key,
           (position * 48271 + 1) % 2147483647 AS scaled,
           (scaled * scaled + 1) % 2147483647 AS squared,
           squared * squared % 2147483647 AS mix
    FROM $chosen
)
SELECT row_number() OVER (ORDER BY key) AS group_id, key,
       count(*) AS baskets, sum(mix)::VARCHAR AS checksum
FROM mixed
GROUP BY key
