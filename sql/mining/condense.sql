-- Yields the rows of (root, codes, count, ...) that have no proper superset in their root with the
-- same `must_match`. That is the count for closed itemsets, and a constant for maximal ones.
-- The lists may be of any type, and the family need not hold its subsets.
WITH keyed AS MATERIALIZED (
    SELECT *, row_number() OVER () AS id, $must_match AS must_match,
           list_aggregate(list_transform(codes, lambda code: hash(code, 1)), 'bit_xor') AS key
    FROM $itemsets
),
-- Most itemsets are one item short of another. Keys propose that one, and the lists confirm it.
shortened AS (
    SELECT id AS superset, root, must_match, xor(key, hash(unnest(codes), 1)) AS key
    FROM keyed
),
proposed AS (
    SELECT id, any_value(superset) AS superset
    FROM shortened
    JOIN keyed USING (root, must_match, key)
    GROUP BY id
),
covered AS (
    SELECT small.id
    FROM proposed
    JOIN keyed AS small USING (id)
    JOIN keyed AS big ON big.id = superset
    WHERE len(big.codes) > len(small.codes) AND list_has_all(big.codes, small.codes)
),
rest AS MATERIALIZED (
    FROM keyed ANTI JOIN covered USING (id)
),
-- Each of the rest meets only those that hold its rarest item. A signature of 64 bits, one for each
-- item's rank, dismisses most of those before their lists are compared.
entries AS MATERIALIZED (
    SELECT id, root, must_match, len(codes) AS size, unnest(codes) AS code
    FROM rest
),
ranks AS (
    SELECT code, row_number() OVER (ORDER BY count(*) DESC, code) - 1 AS rank
    FROM entries
    GROUP BY code
),
signed AS MATERIALIZED (
    SELECT id, root, must_match, size, max(rank) AS rarest, list(rank) AS ranks,
           bit_or(1::UBIGINT << (rank % 64)::UBIGINT) AS signature
    FROM entries
    JOIN ranks USING (code)
    GROUP BY ALL
),
-- Dense data has many itemsets that differ only in the 16 commonest items. They make one kind, and
-- kinds are compared before their members are. A kind's number is a hash, so it only proposes.
smalls AS MATERIALIZED (
    SELECT * EXCLUDE (ranks), signature >> 16 AS rare_bits,
           hash(root, must_match, rarest, rare_bits) AS kind
    FROM signed
),
holders AS MATERIALIZED (
    SELECT *, signature >> 16 AS rare_bits, hash(root, must_match, rank, rare_bits) AS kind
    FROM (SELECT id, root, must_match, size, signature, unnest(ranks) AS rank FROM signed)
    SEMI JOIN (SELECT root, must_match, rarest AS rank FROM signed) USING (root, must_match, rank)
),
suspected_kinds AS MATERIALIZED (
    SELECT small.kind AS small_kind, big.kind AS big_kind
    FROM (SELECT DISTINCT root, must_match, rank, rare_bits, kind FROM holders) AS big
    JOIN (SELECT DISTINCT root, must_match, rarest AS rank, rare_bits, kind FROM smalls) AS small
    USING (root, must_match, rank)
    WHERE small.rare_bits & big.rare_bits = small.rare_bits
),
suspected AS MATERIALIZED (
    SELECT small.id, big.id AS superset
    FROM suspected_kinds
    JOIN smalls AS small ON small.kind = small_kind
    JOIN holders AS big ON big.kind = big_kind
    WHERE small.signature & big.signature = small.signature AND small.size < big.size
),
-- The test is in HAVING, since the planner would take one in WHERE for a way to join every two
-- itemsets of a root.
contained AS (
    SELECT small.id
    FROM suspected
    JOIN signed AS small USING (id)
    JOIN signed AS big ON big.id = superset
    GROUP BY small.id
    HAVING bool_or(
        (small.root, small.must_match) = (big.root, big.must_match)
        AND list_has_all(big.ranks, small.ranks)
    )
)
SELECT * EXCLUDE (id, must_match, key)
FROM rest
ANTI JOIN contained USING (id)
