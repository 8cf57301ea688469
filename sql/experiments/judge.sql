-- Yields one row on how an answer differs from the truth. Support errors are relative, and are taken
-- over the itemsets that the answer may hold.
WITH compared AS (
    SELECT answer.support IS NOT NULL AS reported, frequent,
           abs(answer.support / truth.support - 1) AS error
    FROM $answer AS answer
    FULL JOIN $truth AS truth USING (items)
)
SELECT count(*) FILTER (frequent) AS frequent_itemsets,
       count(*) FILTER (frequent AND NOT reported) AS false_negatives,
       count(*) FILTER (reported AND NOT frequent) AS acceptable_false_positives,
       count(*) FILTER (frequent IS NULL) AS unacceptable_false_positives,
       coalesce(avg(error), 0) AS mean_error,
       coalesce(max(error), 0) AS worst_error,
       false_negatives + unacceptable_false_positives = 0 AND worst_error <= $epsilon
           AS epsilon_close
FROM compared
