-- Yields the groups in order, each with the values of its key as text. A whole number has no ".0".
WITH parts AS (
    SELECT group_id, baskets, checksum, unnest(key) FROM $groups
)
SELECT group_id, baskets, checksum,
       CASE WHEN typeof(COLUMNS('^by_')) IN ('DOUBLE', 'FLOAT')
            THEN regexp_replace(COLUMNS('^by_')::VARCHAR, '\.0$$', '')
            ELSE COLUMNS('^by_')::VARCHAR
       END
FROM parts
ORDER BY group_id
