-- Yields the positions of a dataset's probes, and for each the latest earlier basket that equals it.
-- A probe is a basket that was stored only to find its equal, and is removed together with it.
WITH described AS (
    SELECT position,
           position >= $first_probe AS is_probe,
           (coalesce(id_text, id_number::VARCHAR),
            hash(*COLUMNS(* EXCLUDE (position, id_number, id_text)))) AS content
    FROM $table
    WHERE (position < $before OR position >= $first_probe)
      AND head IN (SELECT head FROM $table WHERE position >= $first_probe)
)
SELECT position
FROM described
QUALIFY row_number() OVER (PARTITION BY content, is_probe ORDER BY position DESC)
        <= count_if(is_probe) OVER (PARTITION BY content)
