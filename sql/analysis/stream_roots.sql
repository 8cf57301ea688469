-- Yields a stream's single root. Estimates each have their own window, so they get a common scale.
SELECT 0 AS root,
       CASE WHEN $estimated THEN 1_000_000_000 ELSE any_value(window_baskets) END AS counted,
       $name AS stream
FROM $listing
