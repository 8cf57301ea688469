-- Draws from a dataset's baskets in a range of positions, and pools them in the order of random tickets.
INSERT INTO sqlfim_store.pool
SELECT dataset_id, hash(hash(position, $seed::BIGINT)) / 2.0 ^ 64 AS ticket,
       position, head, tail, kept, worth
FROM (
    FROM sqlfim_store.baskets
    WHERE dataset_id = $dataset_id AND position >= $first AND position < $end
) TABLESAMPLE $sample
ORDER BY ticket
