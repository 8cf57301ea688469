-- Whether a rule's lift reaches a fraction, in whole numbers.
xy::BIGINT::HUGEINT * n::BIGINT * $denominator >= x::BIGINT::HUGEINT * y::BIGINT * $numerator
