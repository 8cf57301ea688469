-- Reads baskets with their months as by_1. Yields them with the root of that month, without values.
SELECT root, head, tail, NULL::DOUBLE[] AS worth
FROM $dated
JOIN $months ON by_1 IS NOT DISTINCT FROM month
