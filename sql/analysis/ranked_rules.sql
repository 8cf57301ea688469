-- Yields rules, the best first.
SELECT root, antecedent, consequent, count, xy, x, y, n
FROM $rules
ORDER BY $rank, xy DESC, antecedent, consequent
