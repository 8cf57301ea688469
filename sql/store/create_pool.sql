-- Makes a dataset's empty pool: a Bernoulli sample, in which ticket order is a random order.
CREATE TABLE $pool AS
SELECT NULL::DOUBLE AS ticket, position, head, tail, kept, worth
FROM $baskets
LIMIT 0
