-- Reads a level's weighted heads. Yields those of each child: the rows that hold its bit, cut down
-- to the siblings that may extend it, and merged.
SELECT child AS prefix, head & rest AS head, sum(weight)::BIGINT AS weight
FROM $heads AS heads
JOIN $children AS children USING (prefix)
WHERE heads.head & bit <> 0 AND heads.head & rest <> 0
GROUP BY ALL
