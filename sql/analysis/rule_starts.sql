-- Yields where the paths start: each itemset, with the items asked for moved to its consequent.
WITH wholes AS (
    SELECT id AS whole, root, $most AS most,
           xor(key, coalesce(list_aggregate(
               list_transform($consequent::VARCHAR[], lambda item: hash($salt || item)), 'bit_xor'
           ), 0)) AS key
    FROM $keyed
    WHERE listed AND len(items) > greatest(len($consequent::VARCHAR[]), 1)
      AND list_has_all(items, $antecedent::VARCHAR[] || $consequent::VARCHAR[])
)
SELECT whole, id AS antecedent, 127::TINYINT AS position, most
FROM wholes
JOIN $keyed USING (root, key)
WHERE observed <= most
