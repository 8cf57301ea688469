-- Makes the empty table of one dataset's baskets.
CREATE TABLE $table (
    position BIGINT,   -- rising in load order, with gaps where baskets were forgotten
    head UBIGINT,      -- bit c is set when the basket holds the item with code c < 64
    tail INTEGER[],    -- its other codes, rising
    id_number BIGINT,  -- the user's id for it, if that is a plain integer
    id_text VARCHAR $id_compression,  -- ... or if it is anything else
    kept $kept_type,   -- a struct of its kept columns
    worth DOUBLE[]     -- what each of its items is worth, in the order of their codes
)
