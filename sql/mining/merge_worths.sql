-- Reads what each bit of a head is worth in one basket of a node, where bit 0 is the node's own
-- items. Yields the same for all the baskets that have that head.
SELECT node, head, bit, sum(worth) AS worth
FROM $worths
GROUP BY node, head, bit
