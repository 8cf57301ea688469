-- Yields the positions of a dataset's baskets from $copies_from on, and for each of them that of
-- the latest basket before $old_until that is the same in every way, if there is one.
WITH described AS (
    SELECT position,
           position >= $copies_from AS is_copy,
           (coalesce(id_text, id_number::VARCHAR),
            hash(*COLUMNS(* EXCLUDE (position, id_number, id_text)))) AS content
    FROM $table
    WHERE (position < $old_until OR position >= $copies_from)
      AND head IN (SELECT head FROM $table WHERE position >= $copies_from)
)
SELECT position
FROM described
QUALIFY row_number() OVER (PARTITION BY content, is_copy ORDER BY position DESC)
        <= count_if(is_copy) OVER (PARTITION BY content)
