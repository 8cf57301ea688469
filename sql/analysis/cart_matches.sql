-- Yields each cart with every antecedent that it holds, as the slots of that antecedent's offers.
-- A cart rules out at most `size` of the items offered, so no offer after the first `length + size`
-- can be among its best `length`.
WITH slots AS MATERIALIZED (
    SELECT root, antecedent, min(slot) AS first_slot, count(*) AS offers
    FROM $offers
    GROUP BY root, antecedent
),
-- A signature has a bit for each item, and shows at a glance that a cart lacks most antecedents.
antecedents AS (
    SELECT antecedent, first_slot, offers, min(id) AS rarest, list(id) AS codes,
           bit_or(1::UBIGINT << (id % 64)::UBIGINT) AS signature
    FROM (
        SELECT k.root, antecedent, first_slot, offers, len(items) AS size, unnest(items) AS item
        FROM $keyed AS k
        JOIN slots ON slots.antecedent = k.id
    )
    JOIN (SELECT root, id, items[1] AS item FROM $keyed WHERE len(items) = 1) USING (root, item)
    GROUP BY antecedent, first_slot, offers, size
    HAVING count(*) = size  -- A stream's estimates can list an itemset without one of its items.
),
contents AS MATERIALIZED (
    SELECT cart, root, count(*) AS size, list(code) FILTER (is_held) AS codes,
           bit_or(1::UBIGINT << (code % 64)::UBIGINT) FILTER (is_held) AS signature
    FROM $cart_items
    GROUP BY cart, root
),
-- An antecedent meets only the carts that hold its rarest item. Best sellers meet every cart.
matches AS (
    SELECT cart, root, size, antecedent, first_slot, offers
    FROM (SELECT *, unnest(codes) AS rarest FROM contents) AS c
    JOIN antecedents AS a USING (rarest)
    WHERE a.signature & c.signature = a.signature
      AND (len(a.codes) = 1 OR list_has_all(c.codes, a.codes))
    UNION ALL
    SELECT cart::INTEGER, root, coalesce(size, 0), antecedent, first_slot, offers
    FROM range($carts) AS carts(cart)
    JOIN slots ON antecedent < 0
    LEFT JOIN contents USING (cart, root)
)
SELECT cart, root, antecedent, first_slot,
       first_slot + least(offers, $length + size) - 1 AS last_slot
FROM matches
