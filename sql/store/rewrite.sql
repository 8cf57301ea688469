-- Writes a table of baskets afresh, in the same order, with `kept` as it is to be.
CREATE OR REPLACE TABLE $table AS
SELECT * REPLACE ($kept AS kept)
FROM $table
