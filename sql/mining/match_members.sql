-- Yields counted itemsets with their index in the family, and others that reach their root's border
-- count.
SELECT root, codes, count, member
FROM $counted
LEFT JOIN $members USING (codes)
WHERE member IS NOT NULL OR count >= ($border::BIGINT[])[root + 1]
