-- Reads baskets with the outcomes of two conditions. Yields those that pass either, and which.
SELECT by_1::BOOLEAN AS in_a, ($b)::BOOLEAN AS in_b,
       bit_count(head) + len(tail) AS size, head, tail, worth
FROM $rows
WHERE in_a OR in_b
