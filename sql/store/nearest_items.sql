-- Yields the items whose labels or names are most like a text. Holding the text counts as being
-- very like it, though less than being equal.
SELECT label, name
FROM $known
ORDER BY greatest(
             jaro_winkler_similarity(lower(label), lower($typed)),
             jaro_winkler_similarity(lower(name), lower($typed)),
             CASE WHEN contains(lower(concat(label, name)), lower($typed)) THEN 0.9 END
         ) DESC, label
LIMIT $most
