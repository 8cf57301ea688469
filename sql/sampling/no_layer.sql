-- Yields nothing: what has been drawn before the first draw.
SELECT NULL::BIGINT AS position WHERE false
