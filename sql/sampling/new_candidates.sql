-- Reads votes for itemsets that are no candidates yet. Yields each of those itemsets once, with its
-- new number and the iterations that voted for it.
SELECT ($first + row_number() OVER () - 1)::INTEGER AS candidate, codes, iterations
FROM (SELECT codes, list(iteration) AS iterations FROM $ballots GROUP BY codes)
