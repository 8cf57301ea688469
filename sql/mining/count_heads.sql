-- Reads weighted heads. Yields the count of each bit under each prefix, and the rows that hold it.
-- Summing by byte first joins the bits to at most 255 values a byte, however many rows there are.
WITH bytes AS (
    SELECT prefix, shift, (head >> shift) & 255::UBIGINT AS byte,
           sum(weight)::BIGINT AS weight, count(*) AS rows
    FROM $heads
    CROSS JOIN (SELECT unnest($shifts)::UBIGINT AS shift)
    WHERE byte <> 0
    GROUP BY ALL
),
bits AS (
    SELECT range::UBIGINT AS bit FROM range(8)
)
SELECT prefix, (shift + bit)::INTEGER AS slot,
       sum(weight)::BIGINT AS count, sum(rows)::BIGINT AS rows
FROM bytes
JOIN bits ON (byte >> bit) & 1::UBIGINT = 1
GROUP BY ALL
HAVING count >= $cutoff
