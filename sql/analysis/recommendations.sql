-- Yields, for each basket (id, items), the items that it lacks, each with its best rule.
-- An antecedent meets only the baskets that hold its rarest item, and a signature dismisses most.
WITH singles AS MATERIALIZED (
    SELECT root, items[1] AS item, id AS code, 1::UBIGINT << (id % 64)::UBIGINT AS bit
    FROM $keyed
    WHERE len(items) = 1
),
antecedents AS (
    SELECT id AS antecedent, min(code) AS rarest, list(code) AS codes, bit_or(bit) AS signature
    FROM (
        SELECT id, root, len(items) AS size, unnest(items) AS item
        FROM $keyed
        WHERE id IN (SELECT antecedent FROM $rules)
    )
    JOIN singles USING (root, item)
    GROUP BY id, size
    HAVING count(*) = size  -- a stream's estimates can list an itemset without one of its items
),
entries AS MATERIALIZED (
    SELECT id AS basket, root, code, bit
    FROM (SELECT id, unnest(items) AS item FROM $baskets)
    JOIN singles USING (item)
),
contents AS (
    SELECT basket, list(code) AS codes, bit_or(bit) AS signature
    FROM entries
    GROUP BY basket, root
),
suspected AS (
    SELECT basket, antecedent, a.codes AS needed, b.codes
    FROM (SELECT *, unnest(codes) AS rarest FROM contents) AS b
    JOIN antecedents AS a USING (rarest)
    WHERE a.signature & b.signature = a.signature
),
ranked AS MATERIALIZED (
    SELECT *, row_number() OVER (ORDER BY $rank, xy DESC, antecedent DESC, consequent) AS place
    FROM $rules
),
best AS (
    SELECT basket, consequent AS code, min(place) AS place
    FROM suspected
    JOIN ranked USING (antecedent)
    WHERE list_has_all(codes, needed)
    GROUP BY basket, consequent
)
SELECT root, basket, row_number() OVER (PARTITION BY basket, root ORDER BY place) AS rank,
       antecedent, consequent, count, xy, x, y, n
FROM best
ANTI JOIN entries USING (basket, code)
JOIN ranked USING (place)
QUALIFY rank <= $limit
ORDER BY basket, root, rank
