-- Draws from a dataset's baskets in a range of positions, and pools them in the order of random tickets.
INSERT INTO $pool
SELECT hash(hash(position, $seed::BIGINT)) / 2.0 ^ 64 AS ticket, position, head, tail, kept, worth
FROM (FROM $baskets WHERE position >= $first AND position < $end) TABLESAMPLE $sample
ORDER BY ticket
