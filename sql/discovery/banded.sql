-- Yields the baskets of one root that hold two items or more, each with its size and its band.
SELECT floor(ln(size) / ln($growth))::INTEGER AS band, size, head, tail, worth
FROM (SELECT *, bit_count(head) + len(tail) AS size FROM $baskets WHERE root = $root)
WHERE size >= 2
