-- PostgreSQL. Yields the number of baskets, and the most entries in one.
SELECT count(*), max(cardinality(items))
FROM $baskets AS baskets
