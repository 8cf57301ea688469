-- Yields a stream's present itemsets, with counts out of its root's.
SELECT root, items,
       CASE WHEN $estimated THEN ceil(support * counted)::BIGINT ELSE count END AS observed,
       count, NULL::DOUBLE AS value, true AS listed
FROM $listing
JOIN $roots USING (root)
