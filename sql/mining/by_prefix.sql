-- Yields rows with those of each prefix together.
FROM $rows
$order
