// One item: its share, what leads to it, and what follows from it.
import { addressOf } from "address.js";
import { bars } from "charts/bars.js";
import { data, isSegmented, itemLabelled, rowOf, titleOf } from "data.js";
import { absent, card, fact, firstFew, html, note } from "dom.js";
import { about, baskets, percent, plural, whole, worth } from "figures.js";
import { bounds, CONFIDENCE, SUPPORT } from "measures.js";
import { isolated, itemLinks } from "parts/items.js";
import { finding } from "views/findings.js";
import { barOf, itemsetBars } from "views/itemsets.js";
import { onward } from "views/overview.js";
import { briefTable } from "views/rules.js";
import { countsBySegment } from "views/segments.js";
import { historyOf } from "views/stream.js";

const FIRST_ROWS = 8;
const FIRST_FINDINGS = 3;

// The two directions of a rule: on which side the item stands, which side is shown beside it, and
// under which filter the view of all rules has the rest.
const DIRECTIONS = {
  leading: {
    own: "consequent",
    other: "antecedent",
    filter: "then",
    title: "What leads to it",
    explanation:
      "Of the baskets with each of these, the share that also hold this item. " +
      "The tick is its share of all baskets.",
  },
  following: {
    own: "antecedent",
    other: "consequent",
    filter: "if",
    title: "What follows from it",
    explanation:
      "Of the baskets with this item, the share that also hold each of these. " +
      "The tick is that one's share of all baskets.",
  },
};
const UNLISTED = "It is not among the items listed here, so the page has no share or rules for it.";

export function itemView(part, choices) {
  const label = choices.get("label") ?? "";
  const item = itemLabelled(label);
  if (!item) return card("wide", isolated(label), "", absent("This page has no such item."));
  const code = item.title !== label && ["Code ", isolated(label)];
  const history = data.stream && historyOf([[item]]);
  return [
    card("wide.profile", isolated(item.title), code, share(part, item)),
    Object.keys(DIRECTIONS).map((direction) => neighbours(part, item, direction)),
    findings(part, item),
    history && card("wide", "Its share over time", "", history),
    combinations(part, item),
    isSegmented && segments(item),
    strongest(part, item),
  ];
}

function share({ items }, item) {
  const row = rowOf(items, item);
  if (!row) return absent(items.rows.length ? UNLISTED : items.absent);
  const range = bounds(row, SUPPORT);
  const place = 1 + items.rows.filter((other) => other.support > row.support).length;
  return html(
    "dl.facts",
    {},
    fact(about(percent(row.support)), `of baskets hold it${range ? ` (${range})` : ""}`),
    "count" in row && fact(about(baskets(row.count)), "baskets"),
    "value" in row && fact(about(worth(row.value)), "is what it was worth"),
    fact(`No. ${whole(place)}`, `of ${plural(items.rows.length, "item")}, by share`),
  );
}

/** Rules of a single item come first, as the plainest. */
function plainestFirst(one, other) {
  return one.antecedent.length - other.antecedent.length || other.confidence - one.confidence;
}

function neighbours({ rules, rule_totals }, item, direction) {
  const { own, other, filter, title, explanation } = DIRECTIONS[direction];
  if (!rules.rows.length) return card(direction, title, "", absent(rules.absent));
  const its = rules.rows.filter((rule) => rule[own].includes(item));
  const total = rowOf(rule_totals, item)?.[direction] ?? its.length;
  // Where the item has company on its side, a rule's confidence is not about its baskets alone.
  const alone = its.filter((rule) => rule[own].length === 1).sort(plainestFirst);
  const line = (rule) => ({
    label: itemLinks(rule[other]),
    bars: [{ ...barOf(rule, CONFIDENCE), mark: rule.confidence / rule.lift }],
  });
  const none = ["The page has no such rule.", ...rules.notes].join(" ");
  const cut = `The page has room for the best ${whole(its.length)} of its ${whole(total)} such rules.`;
  const all = `${plural(its.length, "rule")} with it under “${filter}”`;
  return card(
    direction,
    title,
    explanation,
    alone.length ? bars(alone.slice(0, FIRST_ROWS).map(line)) : absent(none),
    its.length < total && note(cut),
    its.length > 0 && onward(all, "rules", { [filter]: item.label }),
  );
}

function findings(part, item) {
  const all = [...part.findings.rows, ...part.substitutes.rows];
  const its = all.filter((row) => row.items.includes(item));
  if (!its.length) return null;
  const cards = html("ol.cards", {}, its.slice(0, FIRST_FINDINGS).map(finding));
  const rest = its.length - FIRST_FINDINGS;
  const more = rest > 0 && note(`The overview has ${whole(rest)} more.`);
  return card("findings", "Its findings", "These allow for the sizes of baskets.", cards, more);
}

function combinations(part, item) {
  const rows = part.combinations.rows.filter((row) => row.items.includes(item));
  if (!rows.length) return null;
  return card(
    "top-combinations",
    "Its commonest combinations",
    "The share of all baskets that hold all of their items.",
    itemsetBars(rows.slice(0, FIRST_ROWS)),
    part.combinations.notes.map(note),
    onward(`${plural(rows.length, "combination")} with it`, "combinations", { has: item.label }),
  );
}

function segments(item) {
  function line({ part, count }) {
    const href = addressOf("item", { label: item.label, segment: part.segment });
    const size = (count ?? 0) / part.baskets;
    const detail = `${whole(count)} of ${whole(part.baskets)}`;
    const bar =
      count === null ? { size, text: "not listed" } : { size, text: percent(size), detail };
    return { label: html("a", { href }, isolated(titleOf(part))), bars: [bar] };
  }
  const lines = countsBySegment(item).map(line);
  const longest = Math.max(...lines.map(({ bars: [bar] }) => bar.size));
  return card(
    "by-segment",
    "In each segment",
    "The share of each segment's baskets that hold it. In a small segment, that says little.",
    firstFew(lines, FIRST_ROWS, "segment", (some) => bars(some, longest)),
  );
}

function strongest({ rules }, item) {
  const its = rules.rows.filter(
    (rule) => rule.antecedent.includes(item) || rule.consequent.includes(item),
  );
  if (!its.length) return null;
  return card(
    "wide.top-rules",
    "Its rules with the highest lift",
    "",
    briefTable(rules, its.slice(0, FIRST_ROWS)),
    rules.notes.map(note),
  );
}
