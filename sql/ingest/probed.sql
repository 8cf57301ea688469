-- Yields the positions of a dataset's probes, and for each the latest earlier basket that equals it.
-- A probe is a basket that was stored only to find its equal, and is removed together with it.
-- Kept values are equal if they have one meaning, but those that are also spelled alike go first.
WITH described AS (
    SELECT position, kept,
           position >= $first_probe AS is_probe,
           (coalesce(id_text, id_number::VARCHAR), hash(head, tail, worth, $meanings)) AS content
    FROM $table
    WHERE (position < $before OR position >= $first_probe)
      AND head IN (SELECT head FROM $table WHERE position >= $first_probe)
),
compared AS (
    SELECT *, bool_or(is_probe) OVER (PARTITION BY content, kept) AS is_spelled_alike
    FROM described
)
SELECT position
FROM compared
QUALIFY row_number() OVER (
            PARTITION BY content, is_probe ORDER BY is_spelled_alike DESC, position DESC
        ) <= count_if(is_probe) OVER (PARTITION BY content)
