-- Yields the distinct heads that go with each child in a tail, weighted.
SELECT child AS prefix, head & $used::UBIGINT AS head, count(*) AS weight
FROM $entries
GROUP BY ALL
