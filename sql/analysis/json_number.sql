-- A JSON value. JSON has no infinite number, so that one becomes the string "Infinity".
CASE WHEN isfinite($value) THEN to_json($value) ELSE to_json(to_json($value)::VARCHAR) END
