-- Reads a level's weighted heads, and some of its itemsets: each is the child of a prefix, and is
-- to be a prefix itself. Yields each child's heads: the rows of its parent that hold its bit, cut
-- down to the bits of its earlier siblings, and merged.
SELECT child AS prefix, head & earlier AS head, sum(weight)::BIGINT AS weight
FROM $heads AS heads
JOIN $children AS children ON children.parent = heads.prefix
WHERE heads.head & bit <> 0 AND heads.head & earlier <> 0
GROUP BY ALL
