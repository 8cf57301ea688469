-- Yields the rules in which every item on the left adds significantly: among the baskets that hold
-- the other items on the left, it goes with the consequent more often than chance explains.
WITH removals AS (
    SELECT r.*, a.key AS antecedent_key, i.key AS itemset_key, unnest(a.hashes) AS removed
    FROM $rules AS r
    JOIN $keyed AS a ON a.id = r.antecedent
    JOIN $keyed AS i ON i.id = r.itemset
),
among_the_others AS (
    -- Where the left side has no other item, that is among all the baskets.
    SELECT itemset, antecedent, xy, x,
           i.observed::DOUBLE AS y, coalesce(a.observed, n)::DOUBLE AS n
    FROM removals AS r
    JOIN $keyed AS i ON i.root = r.root AND i.key = xor(itemset_key, removed)
    LEFT JOIN $keyed AS a ON a.root = r.root AND a.key = xor(antecedent_key, removed)
),
idle AS (
    SELECT itemset, antecedent
    FROM among_the_others
    WHERE sqlfim_store.p_value(xy, x, y, n) > $level
)
FROM $rules
ANTI JOIN idle USING (itemset, antecedent)
