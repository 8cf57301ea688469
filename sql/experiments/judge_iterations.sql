-- Yields a row on how VISTA's majority differed from the truth after each iteration.
WITH truth AS (
    FROM $truth
),
-- The k-th vote for a candidate keeps it in the majority until its next vote, or until k is too few.
held AS (
    SELECT candidate, iteration AS since,
           least(lead(iteration, 1, last + 1) OVER voting,
                 (row_number() OVER voting * $denominator - 1) // nullif($numerator, 0) + 1) AS lost
    FROM sqlfim_store.ballots,
         (SELECT max(iteration) AS last FROM sqlfim_store.iterations WHERE run_id = $run_id)
    WHERE run_id = $run_id
    WINDOW voting AS (PARTITION BY candidate ORDER BY iteration)
),
majorities AS (
    SELECT unnest(range(since, lost)) AS iteration, frequent, true AS reported
    FROM held
    JOIN (FROM sqlfim_store.candidates WHERE run_id = $run_id) USING (candidate)
    LEFT JOIN truth USING (items)
)
SELECT iteration, sample_size,
       count(*) FILTER (frequent) AS true_positives,
       (SELECT count(*) FROM truth WHERE frequent) - true_positives AS false_negatives,
       count(*) FILTER (NOT frequent) AS acceptable_false_positives,
       count(*) FILTER (reported AND frequent IS NULL) AS unacceptable_false_positives
FROM (FROM sqlfim_store.iterations WHERE run_id = $run_id)
LEFT JOIN majorities USING (iteration)
GROUP BY iteration, sample_size
ORDER BY iteration
