-- Yields rules, the best first. Of two that rank alike, the one in more baskets goes first.
SELECT root, antecedent, consequent, count, value, xy, x, y, n
FROM $rules
ORDER BY $rank, xy DESC, antecedent, consequent
