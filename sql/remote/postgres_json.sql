-- PostgreSQL. Yields each basket as a line of JSON.
SELECT row_to_json(basket)::text
FROM (SELECT $position AS position, items FROM $baskets AS baskets) AS basket
