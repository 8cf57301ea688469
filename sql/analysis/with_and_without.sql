-- Yields lists of codes, and what is left of each without one item.
SELECT codes FROM $family
UNION
SELECT list_filter(codes, lambda code: code <> $item) FROM $family WHERE codes <> [$item]
