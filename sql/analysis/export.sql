-- Writes a relation's rows, in their order, to a file.
COPY (SELECT $columns FROM $rows) TO $path ($options)
