-- PostgreSQL. Yields every spelling of an item, the commonest first.
-- They are compared by bytes, since a column's own equality may join what a load keeps apart.
SELECT item COLLATE "C"
FROM (SELECT $entries AS item FROM $table WHERE $named) AS entries
GROUP BY 1
ORDER BY count(*) DESC, 1
