-- Yields the known items whose label or name is one of some texts, in any case.
-- Going through upper case first makes letters such as the two Greek sigmas alike.
WITH folded AS (
    SELECT replace(lower(upper(text)), 'ß', 'ss') AS text FROM $typed
)
SELECT label, name
FROM $known
WHERE replace(lower(upper(label)), 'ß', 'ss') IN (FROM folded)
   OR replace(lower(upper(name)), 'ß', 'ss') IN (FROM folded)
