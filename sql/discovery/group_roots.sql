-- Yields group A's baskets as root 0, and group B's as root 1. A basket may be in both.
SELECT 0 AS root, head, tail, worth FROM $grouped WHERE in_a
UNION ALL
SELECT 1 AS root, head, tail, worth FROM $grouped WHERE in_b
