-- Takes the baskets at some positions off the counts of a dataset's items.
UPDATE sqlfim_store.items AS stored
SET count = stored.count - leaving.count
FROM (
    SELECT code, count(*) AS count
    FROM (
        SELECT unnest([c FOR c IN range(64) IF (head >> c::UBIGINT) & 1 = 1] || tail) AS code
        FROM $table
        SEMI JOIN $chosen USING (position)
    )
    GROUP BY code
) AS leaving
WHERE stored.dataset_id = $dataset_id AND stored.code = leaving.code
