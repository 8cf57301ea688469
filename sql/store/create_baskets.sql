-- Makes the empty table of one dataset's baskets.
CREATE TABLE $table AS
SELECT NULL::BIGINT AS position,   -- rising in load order, with gaps where baskets were forgotten
       NULL::UBIGINT AS head,      -- bit c is set when the basket holds the item with code c < 64
       NULL::INTEGER[] AS tail,    -- its other codes, rising
       NULL::BIGINT AS id_number,  -- the user's id for it, if that is a plain integer
       NULL::VARCHAR AS id_text,   -- ... or if it is anything else
       $kept AS kept,              -- a struct of its kept columns
       NULL::DOUBLE[] AS worth     -- what each of its items is worth, in the order of their codes
LIMIT 0
