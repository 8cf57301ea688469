-- Rules, and the one statement of each measure's formula. Of n baskets, x hold the antecedent,
-- y the consequent, and xy both. Callers pass all four as doubles.
CREATE OR REPLACE MACRO sqlfim_store.support(xy, x, y, n) AS xy / n;
CREATE OR REPLACE MACRO sqlfim_store.antecedent_support(xy, x, y, n) AS x / n;
CREATE OR REPLACE MACRO sqlfim_store.consequent_support(xy, x, y, n) AS y / n;
CREATE OR REPLACE MACRO sqlfim_store.confidence(xy, x, y, n) AS xy / x;
CREATE OR REPLACE MACRO sqlfim_store.lift(xy, x, y, n) AS (xy * n) / (x * y);
CREATE OR REPLACE MACRO sqlfim_store.leverage(xy, x, y, n) AS (xy * n - x * y) / (n * n);
CREATE OR REPLACE MACRO sqlfim_store.conviction(xy, x, y, n) AS
    CASE WHEN xy = x THEN 'infinity'::DOUBLE ELSE (x * (n - y)) / (n * (x - xy)) END;
-- A denominator of whole numbers is under 1 only when it is 0, and then so is its numerator.
CREATE OR REPLACE MACRO sqlfim_store.zhangs_metric(xy, x, y, n) AS
    (xy * n - x * y) / greatest(xy * (n - x), x * (y - xy), 1);
CREATE OR REPLACE MACRO sqlfim_store.jaccard(xy, x, y, n) AS xy / (x + y - xy);
CREATE OR REPLACE MACRO sqlfim_store.certainty(xy, x, y, n) AS
    (xy * n - x * y) / greatest(x * (n - y), 1);
CREATE OR REPLACE MACRO sqlfim_store.kulczynski(xy, x, y, n) AS (xy / x + xy / y) / 2;
CREATE OR REPLACE MACRO sqlfim_store.cosine(xy, x, y, n) AS xy / sqrt(x * y);
CREATE OR REPLACE MACRO sqlfim_store.imbalance_ratio(xy, x, y, n) AS abs(x - y) / (x + y - xy);

-- A certified run proves each support to within a relative `tolerance`, which bounds the count that
-- a flawless sample would have had. The tolerance is 0 for an exact run, and NULL with no proof.
CREATE OR REPLACE MACRO sqlfim_store.fewest(observed, tolerance) AS observed / (1 + tolerance);
CREATE OR REPLACE MACRO sqlfim_store.most(observed, n, tolerance) AS
    least(observed / (1 - tolerance), n);

-- The bounds on a ratio take each count at its worst. Both sides together are never more frequent
-- than either, so confidence is at most 1, and lift at most 1 over the support of either side.
CREATE OR REPLACE MACRO sqlfim_store.confidence_low(xy, x, y, n, tolerance) AS
    sqlfim_store.fewest(xy, tolerance) / sqlfim_store.most(x, n, tolerance);
CREATE OR REPLACE MACRO sqlfim_store.confidence_high(xy, x, y, n, tolerance) AS
    least(sqlfim_store.most(xy, n, tolerance), sqlfim_store.fewest(x, tolerance))
    / sqlfim_store.fewest(x, tolerance);
CREATE OR REPLACE MACRO sqlfim_store.lift_low(xy, x, y, n, tolerance) AS
    (sqlfim_store.fewest(xy, tolerance) * n)
    / (sqlfim_store.most(x, n, tolerance) * sqlfim_store.most(y, n, tolerance));
CREATE OR REPLACE MACRO sqlfim_store.lift_high(xy, x, y, n, tolerance) AS
    (least(sqlfim_store.most(xy, n, tolerance), sqlfim_store.fewest(least(x, y), tolerance)) * n)
    / (sqlfim_store.fewest(x, tolerance) * sqlfim_store.fewest(y, tolerance));

-- The p-value is that of Fisher's one-sided test, by the saddlepoint formula: its exact sum can run
-- to thousands of terms a rule.

-- P(Z > score) for a standard normal Z, in Börjesson and Sundberg's form. A macro copies its
-- argument to each place that names it, so this long one goes through a list, to be planned once.
CREATE OR REPLACE MACRO sqlfim_store.normal_tail(score) AS list_transform([score], lambda z: abs(
    (z < 0)::INTEGER
    - exp(-z * z / 2) / (sqrt(2 * pi()) * (0.661 * abs(z) + 0.339 * sqrt(z * z + 5.51)))
))[1];

CREATE OR REPLACE MACRO sqlfim_store.g_term(cell, expected) AS
    2 * cell * ln(greatest(cell, 0.5) / greatest(expected, 1e-30));

-- Barndorff-Nielsen's r*, from the signed roots of G and of chi-squared. It is 0/0 where they
-- vanish, so there it is blended into its limit.
CREATE OR REPLACE MACRO sqlfim_store.r_star(g, chi, at_zero) AS
    g + (g * ln((abs(chi) + 1e-9) / (abs(g) + 1e-9)) + 0.001 * at_zero) / (g * g + 0.001);

CREATE OR REPLACE MACRO sqlfim_store.saddlepoint(xy, x, y, n, deviation) AS sqlfim_store.r_star(
    sign(xy * n - x * y) * sqrt(abs(
        sqlfim_store.g_term(xy, x * y / n)
        + sqlfim_store.g_term(x - xy, x * (n - y) / n)
        + sqlfim_store.g_term(y - xy, (n - x) * y / n)
        + sqlfim_store.g_term(n - x - y + xy, (n - x) * (n - y) / n)
    )),
    (xy - x * y / n) / deviation,
    (1 - 2 * x / n) * (1 - 2 * y / n) / (6 * deviation)
);

CREATE OR REPLACE MACRO sqlfim_store.ln_choose(n, k) AS
    lgamma(n + 1) - lgamma(k + 1) - lgamma(greatest(n - k, 0) + 1);

-- The exact sum's first two terms. With very small counts they are nearly all of it, and there the
-- saddlepoint formula falls short.
CREATE OR REPLACE MACRO sqlfim_store.first_terms(xy, x, y, n) AS
    exp(sqlfim_store.ln_choose(x, xy) + sqlfim_store.ln_choose(n - x, y - xy)
        - sqlfim_store.ln_choose(n, y))
    * (1 + (x - xy) * (y - xy) / ((xy + 1) * (greatest(n - x - y + xy, 0) + 1)));

-- It is 1 when the two sides could not have met less often.
CREATE OR REPLACE MACRO sqlfim_store.p_value(xy, x, y, n) AS greatest(
    (xy <= x + y - n)::INTEGER,
    least(sqlfim_store.first_terms(xy, x, y, n), 1),
    sqlfim_store.normal_tail(sqlfim_store.saddlepoint(
        xy - 0.5, x, y, n, sqrt(greatest(x * (n - x) * y * (n - y), 1) / (n * n * n))
    ))
);

-- Every rule with one item as its consequent, whatever its confidence, from one run onwards. A
-- filter on the outside would come too late for `latest_rules`, after every run's rules were made.
CREATE OR REPLACE MACRO sqlfim_store.rules_since(first_run) AS TABLE
WITH chosen AS NOT MATERIALIZED (
    FROM sqlfim_store.itemsets WHERE run_id >= first_run
),
splits AS (
    SELECT run_id, root, items, observed, value, unnest(items) AS item
    FROM chosen
    WHERE len(items) > 1
),
sides AS (
    SELECT run_id, root, observed, value,
           list_filter(items, lambda other: other <> item) AS antecedent, [item] AS consequent
    FROM splits
),
counted AS (
    SELECT w.run_id, s.segment, w.antecedent, w.consequent,
           a.names AS antecedent_names, c.names AS consequent_names, r.tolerance,
           round(w.observed * (s.baskets::DOUBLE / s.counted))::BIGINT AS count,
           w.value * (s.baskets::DOUBLE / s.counted) AS value,
           w.observed::DOUBLE AS xy, a.observed::DOUBLE AS x, c.observed::DOUBLE AS y,
           s.counted::DOUBLE AS n
    FROM sides AS w
    JOIN chosen AS a
      ON a.run_id = w.run_id AND a.root = w.root AND a.items = w.antecedent
    JOIN chosen AS c
      ON c.run_id = w.run_id AND c.root = w.root AND c.items = w.consequent AND len(c.items) = 1
    JOIN sqlfim_store.roots AS s ON s.run_id = w.run_id AND s.root = w.root
    JOIN sqlfim_store.runs AS r ON r.run_id = w.run_id
    WHERE r.status = 'finished' AND r.has_subsets
)
SELECT run_id, segment, antecedent, consequent, count,
       sqlfim_store.support(xy, x, y, n) AS support,
       sqlfim_store.antecedent_support(xy, x, y, n) AS antecedent_support,
       sqlfim_store.consequent_support(xy, x, y, n) AS consequent_support,
       sqlfim_store.confidence(xy, x, y, n) AS confidence,
       sqlfim_store.lift(xy, x, y, n) AS lift,
       sqlfim_store.leverage(xy, x, y, n) AS leverage,
       sqlfim_store.conviction(xy, x, y, n) AS conviction,
       sqlfim_store.zhangs_metric(xy, x, y, n) AS zhangs_metric,
       sqlfim_store.jaccard(xy, x, y, n) AS jaccard,
       sqlfim_store.certainty(xy, x, y, n) AS certainty,
       sqlfim_store.kulczynski(xy, x, y, n) AS kulczynski,
       sqlfim_store.cosine(xy, x, y, n) AS cosine,
       sqlfim_store.imbalance_ratio(xy, x, y, n) AS imbalance_ratio,
       sqlfim_store.p_value(xy, x, y, n) AS p_value,
       value,
       sqlfim_store.confidence_low(xy, x, y, n, tolerance) AS confidence_low,
       sqlfim_store.confidence_high(xy, x, y, n, tolerance) AS confidence_high,
       sqlfim_store.lift_low(xy, x, y, n, tolerance) AS lift_low,
       sqlfim_store.lift_high(xy, x, y, n, tolerance) AS lift_high,
       antecedent_names, consequent_names
FROM counted;

CREATE OR REPLACE VIEW sqlfim.rules AS
FROM sqlfim_store.rules_since(0);

CREATE OR REPLACE VIEW sqlfim.latest_rules AS
FROM sqlfim_store.rules_since(
    (SELECT max(run_id) FROM sqlfim_store.runs WHERE status = 'finished')
);
