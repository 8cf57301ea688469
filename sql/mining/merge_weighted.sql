-- Reads weighted heads. Yields each prefix's distinct ones.
SELECT prefix, head, sum(weight)::BIGINT AS weight
FROM $rows
GROUP BY prefix, head
