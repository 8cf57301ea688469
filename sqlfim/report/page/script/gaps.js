// Compares two segments as `sqlfim compare` would. It is done here, from each segment's counts,
// since a page has no room for the comparison of every two segments.
import { data, opened } from "data.js";
import { whole } from "figures.js";

// The chance of listing any gap at all between two segments that do not differ.
const ALPHA = 0.05;

const keyOf = (items) => items.map((item) => item.place).join();

/** A listing of the itemsets that are common in either part: all, or only those that tell. */
export function gapsBetween(a, b, everything) {
  const counted = opened(data.segment_counts);
  if (!counted.rows.length) return counted;
  const places = [a, b].map((part) => data.parts.indexOf(part));
  const both = ({ counts }) => places.map((place) => counts[place]);
  const countsByKey = new Map(counted.rows.map((row) => [keyOf(row.items), both(row)]));
  countsByKey.set(keyOf([]), [a.baskets, b.baskets]);
  const common = counted.rows.filter((row) => places.some((at) => row.frequent_in.includes(at)));

  // An itemset tells if it differs, and each item still does among the baskets with its others.
  function tells({ items, count_a, count_b, difference }) {
    const bases = [[], ...items.map((item) => items.filter((other) => other !== item))];
    return bases.every((base) => {
      const [total_a, total_b] = countsByKey.get(keyOf(base));
      // Where one side has none of the other items, there is nothing to compare this item on.
      const sameWay = (count_a / total_a - count_b / total_b) * difference > 0;
      return sameWay && chanceOf([count_a, count_b], [total_a, total_b]) < ALPHA / common.length;
    });
  }

  const compared = common.map((row) => measured(row.items, both(row), a, b));
  const rows = everything ? compared : compared.filter(tells);
  const choice =
    `Of the ${whole(compared.length)} items and combinations that are common in either segment, ` +
    `${whole(rows.length)} differ by more than chance, with every item adding to the difference.`;
  return {
    rows,
    columns: compared[0] ?? {},
    notes: everything ? counted.notes : [choice, ...counted.notes],
    absent: compared.length ? choice : "Neither segment has a common item.",
  };
}

function measured(items, [count_a, count_b], a, b) {
  const [support_a, support_b] = [count_a / a.baskets, count_b / b.baskets];
  const [difference, ratio] = [support_a - support_b, support_a / support_b];
  return { items, count_a, count_b, support_a, support_b, difference, ratio };
}

/** A cautious p-value for two counts out of two totals: exp(-G / 2), with the G of the G-test. */
function chanceOf(counts, totals) {
  const pooled = (counts[0] + counts[1]) / (totals[0] + totals[1]);
  const term = (seen, expected) => (seen ? seen * Math.log(seen / expected) : 0);
  const [inA, inB] = counts.map(
    (count, side) =>
      term(count, totals[side] * pooled) + term(totals[side] - count, totals[side] * (1 - pooled)),
  );
  return Math.exp(-(inA + inB));
}
