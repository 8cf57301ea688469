-- Yields the baskets of two items or more, each with its size, and with its band of sizes as root.
SELECT floor(ln(size) / ln($growth))::INTEGER AS root, size, head, tail
FROM (SELECT bit_count(head) + len(tail) AS size, head, tail FROM $baskets)
WHERE size >= 2
