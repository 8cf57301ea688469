-- What each dataset and each stream has taken from files, so that nothing is counted twice. A row is
-- one state of a file under one name: a file that grows or is renamed gets another row.
CREATE TABLE sqlfim_store.known_files (
    dataset_id     INTEGER,  -- one of these two is set
    stream_id      INTEGER,
    file_id        BIGINT,   -- the same for all the states of one file
    path           VARCHAR,  -- NULL for standard input
    sheet          VARCHAR,  -- the --sheet that was read, if one was named
    separator      VARCHAR,  -- for delimited text

    -- The content, after any decompression. The digests are XXH3's 128 bits, in hexadecimal.
    bytes          BIGINT,
    digest         VARCHAR,
    opening_digest VARCHAR,  -- of the first `opening_bytes`
    opening_bytes  INTEGER,

    -- While the file system says the same of the path, the file is not read again.
    inode          BIGINT,
    disk_bytes     BIGINT,
    changed_ns     BIGINT,

    -- A stream takes a file a batch at a time: see sqlfim/streaming/bookmarks.py.
    finished       BOOLEAN,
    baskets        BIGINT,
    baskets_digest UBIGINT,
    last_basket    VARCHAR   -- the id of the last one taken, or else its time
);

-- A bookmark of format 1 knows a file by its baskets alone. The files that a dataset of format 1
-- knows stay in its settings until they are met again.
INSERT INTO sqlfim_store.known_files BY NAME
SELECT stream_id, row_number() OVER () AS file_id, path, false AS finished, baskets,
       digest AS baskets_digest
FROM sqlfim_store.stream_sources;

DROP TABLE sqlfim_store.stream_sources;
