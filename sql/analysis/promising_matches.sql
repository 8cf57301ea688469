-- Yields the matches, each cut short after its last offer that is as good as the worst on its
-- cart's draft list. Where the draft is not full, any offer may still get on it.
WITH worst AS (
    SELECT cart, root, place FROM $draft WHERE rank = $length
),
bounded AS (
    SELECT m.*, coalesce(worst.place, (SELECT max(place) FROM $offers)) AS worst_place
    FROM $matches AS m
    LEFT JOIN worst USING (cart, root)
)
SELECT m.cart, m.root, m.first_slot, least(m.last_slot, o.slot) AS last_slot
FROM bounded AS m
ASOF JOIN $offers AS o ON o.antecedent = m.antecedent AND m.worst_place >= o.place
