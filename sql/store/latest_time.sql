-- Yields the number of baskets without a time, `by_1`; the latest time that can be trusted; and the
-- number of strays after it, with the first of their times.
--
-- Strays come after a leap, which is a gap of over $shortest_leap between two times. They lie in
-- the future, in any time zone; or they are a few baskets, and such a gap is unusual in this data.
WITH times AS (
    SELECT by_1 AS time, count(*) AS baskets
    FROM $rows
    GROUP BY time
),
gaps AS (
    SELECT time,
           epoch(time) - epoch(lag(time) OVER (ORDER BY time)) AS seconds,
           sum(baskets) OVER (ORDER BY time DESC) AS later_baskets,  -- from this time on
           sum(baskets) OVER () AS all_baskets
    FROM times
    WHERE time IS NOT NULL
),
usual AS (  -- the median gap, but for the longest, which may be the leap itself
    SELECT coalesce(quantile_disc(seconds, 0.5), 0) AS usual_seconds
    FROM (SELECT seconds FROM gaps WHERE seconds IS NOT NULL ORDER BY seconds DESC OFFSET 1)
),
strays AS (
    SELECT min(time) AS first_stray, coalesce(max(later_baskets), 0) AS strays
    FROM gaps, usual
    WHERE seconds > epoch($shortest_leap::INTERVAL)
      AND (
          time > now() + INTERVAL 1 DAY
          OR later_baskets <= $most_strays
             AND later_baskets < all_baskets / 2
             AND seconds > $unusual_factor * usual_seconds
      )
)
SELECT (SELECT coalesce(sum(baskets), 0) FROM times WHERE time IS NULL),
       (SELECT max(time) FROM times WHERE first_stray IS NULL OR time < first_stray)::VARCHAR,
       strays,
       first_stray::VARCHAR
FROM strays
