-- Yields some stored baskets for people to read, in load order.
SELECT coalesce(id_text, coalesce(id_number, position + 1)::VARCHAR) AS basket,
       [entry.label FOR entry IN entries] AS items,
       CASE WHEN $has_names THEN [entry.name FOR entry IN entries] END AS names,
       CASE WHEN worth IS NOT NULL THEN coalesce(list_sum(worth), 0) END AS value
       $kept
FROM (SELECT *, list_sort($entries) AS entries FROM $rows)
