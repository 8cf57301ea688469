-- Yields the confident rules with one item on the right, as steps from an itemset to a subset.
-- Confidence only falls as items cross over, so every confident rule is a path of such steps.
WITH shortened AS (
    SELECT id AS source, root, $most AS most,
           unnest(items) AS item, unnest(range(len(items)))::TINYINT AS position,
           xor(key, unnest(hashes)) AS key
    FROM $keyed
    WHERE len(items) > 1 AND list_has_all(items, $antecedent::VARCHAR[])
)
SELECT source, position, id AS target, observed
FROM shortened
JOIN $keyed USING (root, key)
WHERE observed <= most AND NOT list_contains($antecedent::VARCHAR[], item)
