-- Yields a stretch of the random order, cut into roots of equal size.
SELECT (place - $start) // $per_root AS root, * EXCLUDE (place, position)
FROM ($layers)
WHERE place >= $start AND place < $stop
