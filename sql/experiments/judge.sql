-- Yields one row on how an answer differs from the truth. Support errors are relative, and are taken
-- over the itemsets that the answer may hold. They are compared with ε in whole numbers.
WITH compared AS (
    SELECT answer.count IS NOT NULL AS reported, frequent,
           truth.count::HUGEINT * $counted AS expected,
           abs(answer.count::HUGEINT * $baskets - expected) AS gap,
           gap / expected AS error
    FROM (SELECT items::VARCHAR[] AS items, count FROM $answer) AS answer
    FULL JOIN $truth AS truth USING (items)
)
SELECT count(*) FILTER (frequent) AS frequent_itemsets,
       count(*) FILTER (frequent AND NOT reported) AS false_negatives,
       count(*) FILTER (reported AND NOT frequent) AS acceptable_false_positives,
       count(*) FILTER (frequent IS NULL) AS unacceptable_false_positives,
       coalesce(avg(error), 0) AS mean_error,
       coalesce(max(error), 0) AS worst_error,
       false_negatives + unacceptable_false_positives = 0
           AND count(*) FILTER (gap * $denominator > expected * $numerator) = 0 AS epsilon_close
FROM compared
