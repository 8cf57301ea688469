-- Yields the rows of a listing that are rarer than each of their subsets, the empty one included.
-- No subset in the run lacks one of the included items.
WITH shortened AS (
    SELECT id AS superset, root, observed, unnest(items) AS item, xor(key, unnest(hashes)) AS key
    FROM $keyed
),
generated AS (
    SELECT superset AS id
    FROM shortened
    JOIN $keyed USING (root, key, observed)
    WHERE NOT list_contains($included::VARCHAR[], item)
),
generators AS (
    SELECT root, items FROM $keyed ANTI JOIN generated USING (id)
)
FROM $listing
SEMI JOIN generators USING (root, items)
WHERE support < 1
