-- Yields the number of itemsets that share their key with an earlier one.
SELECT count(*) - count(DISTINCT (root, key)) FROM $keyed
