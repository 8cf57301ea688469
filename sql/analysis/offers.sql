-- Yields what can be offered to a cart: the rules, and after them, for `fill`, the best sellers.
-- A best seller is a rule whose antecedent is empty, and has a negative id in each root.
-- `place` ranks all the offers. `slot` keeps those of one antecedent together, the best first.
WITH offers AS (
    SELECT root, antecedent, consequent, count, value, xy, x, y, n, false AS best_seller
    FROM $rules
    UNION ALL
    SELECT root, -1 - root, id, count, value, observed, counted, observed, counted, true
    FROM $keyed
    JOIN $roots USING (root)
    WHERE $fill AND len(items) = 1
),
ranked AS (
    SELECT *, row_number() OVER (
        ORDER BY best_seller, CASE WHEN best_seller THEN xy END DESC,
                 $rank, xy DESC, antecedent DESC, consequent
    )::INTEGER AS place
    FROM offers
)
SELECT *, row_number() OVER (ORDER BY antecedent, place)::INTEGER AS slot
FROM ranked
