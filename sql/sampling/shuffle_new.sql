-- Yields the drawn baskets that no earlier draw took, in a random order.
SELECT * REPLACE ($tail AS tail)
FROM $rows AS drawn
ANTI JOIN ($earlier) AS earlier USING (position)
ORDER BY hash(hash(position, $seed::BIGINT))
