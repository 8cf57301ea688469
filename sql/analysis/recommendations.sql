-- Yields the offers that were chosen for each cart, in their order, with the counts behind them.
SELECT c.root, cart, rank, CASE WHEN NOT best_seller THEN antecedent END AS antecedent,
       consequent, count, value, xy, x, y, n, best_seller
FROM $offers
JOIN $chosen AS c USING (place)
ORDER BY cart, c.root, rank
