// The findings: families of items that go together, and pairs that avoid each other, in words.
import { absent, card, firstFew, html, note, separated } from "dom.js";
import { decimal, expected, plural, times, whole } from "figures.js";
import { inWords, itemLink } from "parts/items.js";
import { download } from "spreadsheet.js";

const FIRST_FINDINGS = 6;
const FIRST_MEMBERS = 6;
const COLUMNS = [
  { key: "items", items: true },
  { key: "pair", items: true },
  ...["count", "expected", "lift", "value", "p_value"].map((key) => ({ key })),
];

function strength(lift) {
  const [figure, words] =
    lift > 1 ? [times(lift), "as often as"] : [`${whole(100 * (1 - lift))}% less`, "often than"];
  return html("p.strength", {}, figure, html("small", {}, ` ${words} expected`));
}

export function finding({ items, pair, count, expected: usual, lift, value }) {
  const members = (links) => html("p.members", {}, separated(links, ", "));
  const ordered = [...new Set([...pair, ...items])];
  return html(
    "li.finding",
    {},
    strength(lift),
    firstFew(ordered.map(itemLink), FIRST_MEMBERS, "item", members),
    html(
      "p.evidence",
      {},
      items.length > pair.length ? [inWords(pair), " were"] : "They were",
      ` together in ${plural(count, "basket")}, where chance would give ${expected(usual)}.`,
      typeof value === "number" && ` There the two were worth ${decimal(value)}.`,
    ),
  );
}

function listed(listing, name, noun) {
  const cards = (findings) => html("ol.cards", {}, findings);
  const save = { onclick: () => download(name, COLUMNS, listing.rows) };
  return [
    firstFew(listing.rows.map(finding), FIRST_FINDINGS, noun, cards),
    listing.notes.map(note),
    html("button.download.corner", save, "Download as CSV"),
  ];
}

export function findingsCard({ findings }) {
  if (!findings.rows.length) {
    return card("wide.findings", "What goes together", "", absent(findings.absent));
  }
  return card(
    "wide.findings",
    "What goes together",
    "Items that share baskets more often than chance would have it, even allowing for large " +
      "baskets, in which anything meets. The clearest come first.",
    listed(findings, "findings", "finding"),
  );
}

export function substitutesCard({ substitutes }) {
  if (!substitutes.rows.length) return null;
  return card(
    "wide.substitutes",
    "What is seldom together",
    "Pairs that share fewer baskets than chance would give. One may stand in for the other.",
    listed(substitutes, "substitutes", "pair"),
  );
}
