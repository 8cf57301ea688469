-- Reads weighted heads. Yields the distinct ones of each prefix, with their weights added up.
SELECT prefix, head, sum(weight)::BIGINT AS weight
FROM $rows
GROUP BY prefix, head
