-- Yields the pooled baskets in a range of tickets. The pool is stored by ticket, so no more is read.
SELECT ticket, position, head, tail, worth
FROM $pool
WHERE ticket >= $low AND ticket < $high
