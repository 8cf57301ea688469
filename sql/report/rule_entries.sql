-- Yields a row for each item of each rule. `leads_to` says whether the rule leads to that item.
SELECT id, root, unnest(antecedent) AS item, false AS leads_to,
       len(antecedent) AS size, support, confidence
FROM $rules
UNION ALL
SELECT id, root, consequent[1], true, len(antecedent), support, confidence
FROM $rules
