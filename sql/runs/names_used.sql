-- Yields the names of some labels.
SELECT label, name
FROM $names
SEMI JOIN $used USING (label)
