-- Yields a row if two sequences of baskets, each as (place, content), have a passage in common.
-- The rarest baskets of the first serve as landmarks. In a common passage, neighbouring landmarks
-- are all found in the second at one and the same shift, and chance does not do that.
WITH rarest AS (
    SELECT content, min(place) AS place
    FROM $first
    GROUP BY content
    ORDER BY count(*), content
    LIMIT $landmarks
),
landmarks AS (
    SELECT *, row_number() OVER (ORDER BY place) AS landmark FROM rarest
)
SELECT second.place - landmarks.place AS shift
FROM $second AS second
JOIN landmarks USING (content)
QUALIFY landmark - lag(landmark, $found - 1) OVER (PARTITION BY shift ORDER BY landmark) < $among
LIMIT 1
