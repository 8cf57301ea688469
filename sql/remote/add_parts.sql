-- Reads the counts of several parts of a table. Yields their sum.
SELECT codes, member, sum(count)::BIGINT AS count, sum(excess) AS excess
FROM $parts
GROUP BY codes, member
