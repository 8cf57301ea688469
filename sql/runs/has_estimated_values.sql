-- Yields whether a run has values that come from a sample.
SELECT EXISTS (FROM sqlfim_store.roots WHERE run_id = $run_id AND counted < baskets)
   AND EXISTS (FROM sqlfim_store.itemsets WHERE run_id = $run_id AND value IS NOT NULL)
