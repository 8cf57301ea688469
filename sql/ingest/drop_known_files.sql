-- Removes what some new rows make needless: a state of the same file that was left unfinished, the
-- same state under the same name, and all but the latest states of a file that keeps growing.
DELETE FROM sqlfim_store.known_files
WHERE rowid IN (
    SELECT old.rowid
    FROM sqlfim_store.known_files AS old
    JOIN $rows AS new USING (file_id)
    WHERE old.$owner = $owner_id
    QUALIFY (NOT old.finished AND coalesce(old.bytes, 0) <= new.bytes)
         OR (old.digest = new.digest AND old.path IS NOT DISTINCT FROM new.path)
         OR dense_rank() OVER (PARTITION BY file_id ORDER BY old.bytes DESC) > $states_kept
)
