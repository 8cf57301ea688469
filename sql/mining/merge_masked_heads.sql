-- Cuts each row's head down to its prefix's frequent extensions. Yields the distinct results,
-- weighted.
SELECT prefix, head & mask AS head, count(*) AS weight
FROM $rows
JOIN $masks USING (prefix)
GROUP BY ALL
