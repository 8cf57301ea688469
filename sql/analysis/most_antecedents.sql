-- The highest count that an antecedent can have, if a rule of this itemset is to be confident.
least(observed::HUGEINT * $denominator // $numerator, 1::HUGEINT << 62)::BIGINT
