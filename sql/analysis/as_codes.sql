-- Yields a listing with its items under the name that the miner's steps know.
SELECT *, items AS codes FROM $listing
