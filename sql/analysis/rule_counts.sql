-- Yields rules as the ids of their itemsets, with the four counts that every measure comes from:
-- of n baskets, x hold the antecedent, y the consequent and xy both.
-- Estimates over different windows can make a side rarer than both together; it is raised to match.
SELECT i.root, r.itemset, r.antecedent, c.id AS consequent, i.count, i.value,
       i.observed::DOUBLE AS xy,
       greatest(a.observed, i.observed)::DOUBLE AS x,
       greatest(c.observed, i.observed)::DOUBLE AS y,
       s.counted::DOUBLE AS n
FROM ($rules) AS r
JOIN $keyed AS i ON i.id = r.itemset
JOIN $keyed AS a ON a.id = r.antecedent
JOIN $keyed AS c ON c.root = i.root AND c.key = xor(i.key, a.key)
JOIN $roots AS s ON s.root = i.root
WHERE $wanted
