-- Yields packed baskets with the codes of other levels, which a function lays out.
SELECT * EXCLUDE (recoded), unnest(recoded)
FROM (
    SELECT * EXCLUDE (head, tail, worth), $recode(head, tail, coalesce(worth, [])) AS recoded
    FROM $rows
)
