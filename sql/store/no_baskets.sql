-- Yields no rows, in the columns of decoded_baskets.sql, so that a file without datasets has them.
SELECT NULL::INTEGER AS dataset_id, NULL::VARCHAR AS dataset, NULL::BIGINT AS position,
       NULL::UBIGINT AS head, NULL::INTEGER[] AS tail, NULL::VARCHAR AS basket,
       NULL::VARCHAR[] AS labels, NULL::MAP(VARCHAR, VARCHAR) AS kept, NULL::DOUBLE[] AS worth
WHERE false
