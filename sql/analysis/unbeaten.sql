-- Yields the rules that no simpler one matches or beats: one with the same consequent, and without
-- some items of the antecedent. It tries removing each item, or else every subset of them.
WITH sides AS (
    SELECT r.*, a.hashes, a.key AS antecedent_key, i.key AS itemset_key
    FROM $rules AS r
    JOIN $keyed AS a ON a.id = r.antecedent
    JOIN $keyed AS i ON i.id = r.itemset
    WHERE len(a.hashes) > 1
),
removals AS (
    -- The bits of a number choose a subset, whose key is the XOR of the hashes chosen.
    SELECT itemset, antecedent, root, xy, x, antecedent_key, itemset_key,
           unnest(CASE WHEN NOT $every_subset THEN hashes ELSE list_transform(
               range(1, (1::BIGINT << len(hashes)) - 1),
               lambda bits: list_aggregate(
                   list_filter(hashes, lambda _, place: (bits >> (place - 1)) & 1 = 1), 'bit_xor'
               )
           ) END) AS removed
    FROM sides
),
beaten AS (
    SELECT itemset, antecedent
    FROM removals AS r
    JOIN $keyed AS a ON a.root = r.root AND a.key = xor(antecedent_key, removed)
    JOIN $keyed AS i ON i.root = r.root AND i.key = xor(itemset_key, removed)
    WHERE i.observed::HUGEINT * x::BIGINT >= xy::BIGINT::HUGEINT * a.observed
)
FROM $rules
ANTI JOIN beaten USING (itemset, antecedent)
