-- Yields the baskets, with their batches divided among a given number of roots.
SELECT (batch - min(batch) OVER ()) * $periods // ($last + 1 - min(batch) OVER ()) AS root,
       batch, head, tail
FROM $baskets
