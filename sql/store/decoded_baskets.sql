-- Yields one dataset's baskets, with their labels by rising code, as `worth` is. The name is a
-- constant, so that a query for another dataset never reads this one.
SELECT $dataset_id AS dataset_id, $name AS dataset, position, head, tail,
       coalesce(id_text, coalesce(id_number, position + 1)::VARCHAR) AS basket,
       $labels AS labels,
       map([$keys]::VARCHAR[], [$texts]::VARCHAR[]) AS kept,
       worth
FROM $table
