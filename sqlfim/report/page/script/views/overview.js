// The view that the page opens with: what matters first, and then the start of each listing.
import { addressOf } from "address.js";
import { data } from "data.js";
import { absent, card, html, note } from "dom.js";
import { plural } from "figures.js";
import { VALUE } from "measures.js";
import { findingsCard, substitutesCard } from "views/findings.js";
import { itemsetBars } from "views/itemsets.js";
import { briefTable, WHAT_A_RULE_IS } from "views/rules.js";
import { streamCards } from "views/stream.js";

const FIRST_BARS = 10;
const FIRST_RULES = 6;

/** A link to the rest of what a card begins. */
export function onward(text, view, choices) {
  return html("p.onward", {}, html("a", { href: addressOf(view, choices) }, text));
}

function commonest(part, view, noun, explanation) {
  const { rows, notes, absent: reason } = part[view];
  const content = rows.length
    ? [
        itemsetBars(rows.slice(0, FIRST_BARS)),
        notes.map(note),
        onward(`All ${plural(rows.length, noun)}`, view),
      ]
    : absent(reason);
  return card(`top-${view}`, `The commonest ${view}`, explanation, content);
}

function mostValuable(part, view, explanation) {
  const { rows, columns } = part[view];
  if (!("value" in columns)) return null;
  const first = rows.toSorted((one, other) => other.value - one.value).slice(0, FIRST_BARS);
  return card(
    `valuable.valuable-${view}`,
    `The most valuable ${view}`,
    explanation,
    itemsetBars(first, VALUE),
    onward(`All ${view} by value`, view, { sort: "value" }),
  );
}

function strongestRules({ rules }) {
  const content = rules.rows.length
    ? [
        briefTable(rules, rules.rows.slice(0, FIRST_RULES)),
        onward(`Explore ${plural(rules.rows.length, "rule")}`, "rules"),
      ]
    : absent(rules.absent);
  return card("wide.top-rules", "The rules with the highest lift", WHAT_A_RULE_IS, content);
}

export function overview(part) {
  const findings = findingsCard(part);
  return [
    data.stream ? streamCards(part) : findings,
    commonest(part, "items", "item", "The share of baskets that hold each."),
    commonest(
      part,
      "combinations",
      "combination",
      "The share of baskets that hold all of their items.",
    ),
    mostValuable(part, "items", "What each was worth, over all baskets."),
    mostValuable(
      part,
      "combinations",
      "What their own items were worth, in the baskets that hold them all.",
    ),
    substitutesCard(part),
    strongestRules(part),
    data.stream && findings,
  ];
}
