-- Reads the itemsets that were mined in some samplets. Yields the total count of each member of a
-- family that was found in every one of them.
SELECT 0 AS root, codes, sum(count)::BIGINT AS count
FROM $mined AS mined
SEMI JOIN $family AS family USING (codes)
GROUP BY codes
HAVING count(*) = $samplets
