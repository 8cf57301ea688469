-- Yields the values of a text column that are most like one of the texts that a user typed, and
-- among equals the commonest.
SELECT by_1
FROM $rows
WHERE by_1 IS NOT NULL
GROUP BY by_1
ORDER BY list_max([jaro_winkler_similarity(lower(by_1), lower(text)) FOR text IN $typed::VARCHAR[]]) DESC,
         count(*) DESC, by_1
LIMIT $most
