-- Yields the drawn baskets that no earlier draw took, in a random order, without items past a code.
SELECT * REPLACE (list_filter(tail, lambda code: code <= $last) AS tail)
FROM $rows AS drawn
ANTI JOIN ($earlier) AS earlier USING (position)
ORDER BY hash(hash(position, $seed::BIGINT))
