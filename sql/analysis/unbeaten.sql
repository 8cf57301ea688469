-- Yields the rules that no simpler one matches or beats: one with the same consequent, and without
-- some items of the antecedent. The removals to try are a list of keys, made from its hashes.
WITH sides AS (
    SELECT r.*, a.hashes, a.key AS antecedent_key, w.key AS whole_key
    FROM $rules AS r
    JOIN $keyed AS a ON a.id = r.antecedent
    JOIN $keyed AS w ON w.id = r.whole
    WHERE len(a.hashes) > 1
),
simpler AS (
    SELECT whole, antecedent, root, xy, x, antecedent_key, whole_key, unnest($removals) AS removed
    FROM sides
),
beaten AS (
    SELECT whole, antecedent
    FROM simpler AS r
    JOIN $keyed AS a ON a.root = r.root AND a.key = xor(antecedent_key, removed)
    JOIN $keyed AS w ON w.root = r.root AND w.key = xor(whole_key, removed)
    WHERE w.observed::HUGEINT * x::BIGINT >= xy::BIGINT::HUGEINT * a.observed
)
FROM $rules
ANTI JOIN beaten USING (whole, antecedent)
