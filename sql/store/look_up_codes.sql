-- An expression on a basket's row: the entry for each of its codes, by rising code. A code is a
-- place in the list of all entries, so no join is needed, and the first rows come at once.
list_select(
    (SELECT coalesce(list(entry ORDER BY code ASC), []) FROM $entries),
    [code + 1 FOR code IN [c FOR c IN range(64) IF (head >> c::UBIGINT) & 1 = 1] || tail]
)
