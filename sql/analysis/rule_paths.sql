-- Yields the confident rules with one more item in their consequent. Items cross over from the last
-- to the first, so each rule is reached once, and the positions of those still to cross stay put.
SELECT itemset, target AS antecedent, s.position, ceiling
FROM $rules AS r
JOIN $steps AS s ON s.source = r.antecedent
WHERE s.position < r.position AND s.observed <= ceiling
LIMIT $room
