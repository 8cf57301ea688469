-- Yields the labels of some codes.
SELECT code, label
FROM $items
SEMI JOIN $wanted USING (code)
