-- Reads some nodes' merged worths. Yields those of their children: the heads that hold the added
-- bit, cut down to the bits that the child can reach. The added bit's worth joins bit 0, the
-- child's own.
SELECT child AS node, head & reach AS head, bit & reach AS bit, sum(worth) AS worth
FROM $merged AS merged
JOIN $children AS children USING (node)
WHERE merged.head & added <> 0 AND merged.bit & (reach | added) = merged.bit
GROUP BY ALL
