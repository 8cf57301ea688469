-- Yields the confident rules with one item on the right, as steps from an itemset to a subset.
-- The items after the one that crosses stay on the left for good, so they must not be too many.
WITH shortened AS (
    SELECT id AS source, root, $ceiling AS ceiling, len(items) AS size,
           unnest(items) AS item, unnest(range(len(items)))::TINYINT AS position,
           xor(key, unnest(hashes)) AS key
    FROM $keyed
    WHERE len(items) > 1 AND list_has_all(items, $antecedent::VARCHAR[])
)
SELECT source, position, id AS target, observed
FROM shortened
JOIN $keyed USING (root, key)
WHERE observed <= ceiling
  AND NOT list_contains($antecedent::VARCHAR[], item)
  AND size - 1 - position <= $max_antecedent
