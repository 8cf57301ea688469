-- An expression: the number, time or flag that some kept text spells, or else the text. A column
-- that has turned to text holds its older values as DuckDB prints them, not as the source had them.
coalesce(
    TRY_CAST($text AS DOUBLE)::VARCHAR,
    TRY_CAST($text AS TIMESTAMPTZ)::VARCHAR,
    if(lower($text) IN ('true', 'false'), lower($text), $text)
)
