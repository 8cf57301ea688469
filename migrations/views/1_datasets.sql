-- The public views of datasets.

CREATE OR REPLACE VIEW sqlfim.datasets AS
SELECT name, baskets, items, longest_basket, json_keys(kept) AS kept_columns
FROM sqlfim_store.datasets;

CREATE OR REPLACE VIEW sqlfim.items AS
SELECT d.name AS dataset, i.label AS item, i.count, i.count / d.baskets AS support
FROM sqlfim_store.items AS i
JOIN sqlfim_store.datasets AS d USING (dataset_id);

CREATE OR REPLACE VIEW sqlfim.baskets AS
WITH entries AS (
    SELECT dataset_id, position,
           unnest(list_filter(range(64), lambda c: (head >> c::UBIGINT) & 1 = 1) || tail) AS code
    FROM sqlfim_store.baskets
),
contents AS (
    SELECT dataset_id, position, list_sort(list(label)) AS items
    FROM entries
    JOIN sqlfim_store.items USING (dataset_id, code)
    GROUP BY dataset_id, position
)
SELECT d.name AS dataset,
       coalesce(b.id_text, coalesce(b.id_number, b.position + 1)::VARCHAR) AS basket,
       coalesce(c.items, []) AS items,
       map(json_keys(d.kept), b.kept) AS kept
FROM sqlfim_store.baskets AS b
JOIN sqlfim_store.datasets AS d USING (dataset_id)
LEFT JOIN contents AS c USING (dataset_id, position);
