-- Yields where the paths start: each itemset, with the items asked for moved to its consequent.
-- Its ceiling is the highest count that an antecedent can have, if the rule is to be confident.
WITH itemsets AS (
    SELECT id AS itemset, root, $ceiling AS ceiling, len(items)::TINYINT AS position,
           xor(key, coalesce(list_aggregate(
               list_transform($consequent::VARCHAR[], lambda item: hash($salt || item)), 'bit_xor'
           ), 0)) AS key
    FROM $keyed
    WHERE listed AND count >= $min_count
      AND len(items) > greatest(len($consequent::VARCHAR[]), 1)
      AND list_has_all(items, $antecedent::VARCHAR[] || $consequent::VARCHAR[])
)
SELECT itemset, id AS antecedent, position, ceiling
FROM itemsets
JOIN $keyed USING (root, key)
WHERE observed <= ceiling
