-- Yields the positions of the chosen baskets in some groups, each with its group's root.
SELECT position, root
FROM $chosen AS chosen
JOIN (SELECT key, root FROM $groups JOIN $roots USING (group_id)) AS wanted
  ON chosen.key IS NOT DISTINCT FROM wanted.key
