// The columns of figures: what each is called, how it is written, and what it means.
// A `share` is filtered in percent. A `low` column starts from its lowest figure when sorted.
import { baskets, chance, decimal, percent, worth } from "figures.js";

export const SUPPORT = {
  key: "support",
  title: "Support",
  meaning: "The share of all baskets that hold every item of the row.",
  text: percent,
  share: true,
};

export const COUNT = {
  key: "count",
  title: "Baskets",
  meaning: "How many baskets hold every item of the row.",
  text: baskets,
};

export const VALUE = {
  key: "value",
  title: "Value",
  meaning: "What the row's own items were worth, in the baskets that hold them all.",
  text: worth,
};

export const CONFIDENCE = {
  key: "confidence",
  title: "Confidence",
  meaning: "Of the baskets that hold the “if” items, the share that also hold the “then” item.",
  text: percent,
  share: true,
};

export const LIFT = {
  key: "lift",
  title: "Lift",
  meaning:
    "How many times as common the “then” item is in those baskets as in all baskets. " +
    "1 is no link. Large baskets alone can raise it, which the findings allow for.",
  text: decimal,
};

const LEVERAGE = {
  key: "leverage",
  title: "Leverage",
  meaning: "The support, less what it would be if the two sides had nothing to do with each other.",
  text: percent,
  share: true,
};

export const P_VALUE = {
  key: "p_value",
  title: "p-value",
  meaning: "How often chance alone would give so strong a result. Among many rows, some are lucky.",
  text: chance,
  low: true,
  exact: true,
};

export const ITEMSET_MEASURES = [SUPPORT, COUNT, VALUE];
export const RULE_MEASURES = [LIFT, CONFIDENCE, SUPPORT, COUNT, VALUE, LEVERAGE, P_VALUE];

/** Those of the measures that a listing has figures for. */
export function measuresIn(listing, measures) {
  return measures.filter(({ key }) => key in listing.columns);
}

/** The proved bounds of a row's figure in words, if it has any. */
export function bounds(row, { key, text }) {
  const [low, high] = [row[`${key}_low`], row[`${key}_high`]];
  return low < high ? `${text(low)} to ${text(high)}` : null;
}
