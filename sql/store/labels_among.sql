-- Yields those of some texts that are the labels of known items.
SELECT label
FROM $known
WHERE label IN (SELECT unnest($typed::VARCHAR[]))
