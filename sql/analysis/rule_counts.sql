-- Yields rules as the ids of their itemsets, with the four counts that every measure comes from.
-- Estimates over different windows can make a side rarer than the whole; it is raised to match.
SELECT w.root, r.whole, r.antecedent, c.id AS consequent, w.count,
       w.observed::DOUBLE AS xy,
       greatest(a.observed, w.observed)::DOUBLE AS x,
       greatest(c.observed, w.observed)::DOUBLE AS y,
       s.counted::DOUBLE AS n
FROM ($rules) AS r
JOIN $keyed AS w ON w.id = r.whole
JOIN $keyed AS a ON a.id = r.antecedent
JOIN $keyed AS c ON c.root = w.root AND c.key = xor(w.key, a.key)
JOIN $roots AS s ON s.root = w.root
WHERE $wanted
