-- Yields, for each cart and root, the places of the best offers among the first `depth` of each
-- match. An item is offered once, and never to a cart that rules it out.
WITH reached AS (
    SELECT cart, unnest(range(first_slot, least(first_slot + $depth, last_slot + 1)))::INTEGER AS slot
    FROM $matches
),
best AS (
    SELECT cart, root, consequent AS code, min(place) AS place
    FROM reached
    JOIN $offers USING (slot)
    GROUP BY cart, root, consequent
)
SELECT cart, root, place, row_number() OVER (PARTITION BY cart, root ORDER BY place) AS rank
FROM best
ANTI JOIN $cart_items USING (cart, code)
QUALIFY rank <= $length
