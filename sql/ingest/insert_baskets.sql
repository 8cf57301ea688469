-- Adds a stream of packed baskets to a dataset's table.
INSERT INTO $table BY NAME
FROM $rows
