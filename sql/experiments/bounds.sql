-- Yields the bounds as a table.
SELECT bound, sample_size, sample_size / nullif($baskets, 0) AS share_of_baskets, basis
FROM (VALUES
    ('LT', $lt, $longest),
    ('MFI', $mfi, $maximal),
    ('MFI, balanced', $balanced, $maximal),
    ('certified', $certified, 'the first look; the sample grows with the itemsets that it shows')
) AS bounds (bound, sample_size, basis)
