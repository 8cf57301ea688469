-- Reads a level's weighted heads, and its itemsets as children. Yields the heads of each child: the
-- rows that hold its bit, cut down to the bits of its earlier siblings, and merged.
SELECT child AS prefix, head & earlier AS head, sum(weight)::BIGINT AS weight
FROM $heads AS heads
JOIN $children AS children USING (prefix)
WHERE heads.head & bit <> 0 AND heads.head & earlier <> 0
GROUP BY ALL
