-- Yields the codes of some labels.
SELECT label, code
FROM $items
SEMI JOIN $wanted USING (label)
