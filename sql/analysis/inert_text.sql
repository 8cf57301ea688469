-- A CSV cell. Text that a spreadsheet would run gets an apostrophe before it, and so does such text
-- that starts with apostrophes already, which makes the change reversible. A number stays as it is.
CASE WHEN regexp_full_match($value::VARCHAR, '[+-][0-9.]*') THEN $value::VARCHAR
     ELSE regexp_replace($value::VARCHAR, '^(''*\s*[=+@-])', '''\1')
END
