-- Yields a sample of the baskets. Each is taken or left on its own, whatever their load order.
SELECT position, head, tail, worth
FROM $rows TABLESAMPLE $sample
