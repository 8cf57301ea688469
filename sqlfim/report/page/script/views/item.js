// One item: its share, what leads to it, and what follows from it.
import { addressOf } from "address.js";
import { bars } from "charts/bars.js";
import { data, isSegmented, itemLabelled, rowOf, titleOf } from "data.js";
import { absent, card, fact, firstFew, html, note } from "dom.js";
import { about, baskets, percent, plural, roundPercent, whole, worth } from "figures.js";
import { bounds, CONFIDENCE, SUPPORT } from "measures.js";
import { isolated, itemLinks } from "parts/items.js";
import { finding } from "views/findings.js";
import { barOf, itemsetBars } from "views/itemsets.js";
import { onward } from "views/overview.js";
import { briefTable } from "views/rules.js";
import { countsBySegment } from "views/segments.js";
import { historyOf } from "views/stream.js";

const FIRST_ROWS = 8;

// The two directions: on which side of a rule the item stands, and which side is shown.
const LEADING = { own: "consequent", other: "antecedent", filter: "then", total: "leading" };
const FOLLOWING = { own: "antecedent", other: "consequent", filter: "if", total: "following" };

export function itemView(part, choices) {
  const label = choices.get("label") ?? "";
  const item = itemLabelled(label);
  if (!item) return card("wide", isolated(label), "", absent("This page has no such item."));
  const name = () => html("strong", {}, isolated(item.title));
  const holdsIt = (row) => row.items.includes(item);
  const findings = [...part.findings.rows, ...part.substitutes.rows].filter(holdsIt);
  const history = data.stream && historyOf([[item]]);
  return [
    card(
      "wide.profile",
      isolated(item.title),
      item.title !== label && ["Code ", isolated(label)],
      share(part, item),
    ),
    card(
      "leading",
      "What leads to it",
      [
        "Of the baskets with each of these, the share that also hold ",
        name(),
        ". The tick is its share of all baskets.",
      ],
      neighbours(part, item, LEADING),
    ),
    card(
      "following",
      "What follows from it",
      [
        "Of the baskets with ",
        name(),
        ", the share that also hold each of these. The tick is that item's share of all baskets.",
      ],
      neighbours(part, item, FOLLOWING),
    ),
    findings.length > 0 &&
      card(
        "findings",
        "Its findings",
        "These allow for the sizes of baskets.",
        html("ol.cards", {}, findings.map(finding)),
      ),
    history && card("wide", "Its share over time", "", history),
    combinations(part, item),
    isSegmented && segments(item),
    strongest(part, item),
  ];
}

function share({ items }, item) {
  const row = rowOf(items, item);
  if (!row)
    return absent(
      items.rows.length
        ? "It is not among the items that are listed here, so the page has no share or rules for it."
        : items.absent,
    );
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

/** The item's rules in one direction. Those of a single item come first, as the plainest. */
function neighbours(part, item, { own, other, filter, total }) {
  if (!part.rules.rows.length) return absent(part.rules.absent);
  const rules = part.rules.rows.filter((rule) => rule[own].includes(item));
  const all = rowOf(part.rule_totals, item)?.[total] ?? 0;
  // Where the item is not alone on the left, a rule's confidence is not about its baskets.
  const plain = rules.filter((rule) => own === "consequent" || rule.antecedent.length === 1);
  plain.sort(
    (one, two) => one.antecedent.length - two.antecedent.length || two.confidence - one.confidence,
  );
  const line = (rule) => ({
    label: itemLinks(rule[other]),
    bars: [{ ...barOf(rule, CONFIDENCE), mark: rule.confidence / rule.lift }],
  });
  return [
    plain.length
      ? bars(plain.slice(0, FIRST_ROWS).map(line))
      : absent(
          `No common combination gives such a rule, with a confidence of ${roundPercent(data.min_confidence)} or more.`,
        ),
    all > rules.length &&
      note(
        `The page has room for the best ${whole(rules.length)} of its ${whole(all)} such rules.`,
      ),
    rules.length > 0 &&
      onward(`${plural(rules.length, "rule")} with it under “${filter}”`, "rules", {
        [filter]: item.label,
      }),
  ];
}

function combinations(part, item) {
  const rows = part.combinations.rows.filter((row) => row.items.includes(item));
  if (!rows.length) return null;
  return card(
    "top-combinations",
    "Its commonest combinations",
    "The share of all baskets that hold all of their items.",
    itemsetBars(rows.slice(0, FIRST_ROWS)),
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
  );
}
