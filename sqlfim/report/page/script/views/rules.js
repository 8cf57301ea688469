// The view of all rules: their table, and two charts that follow its filters.
import { dots, liftColours } from "charts/dots.js";
import { graph } from "charts/graph.js";
import { absent, card, fill, html } from "dom.js";
import { about, percent, times } from "figures.js";
import { CONFIDENCE, COUNT, LIFT, measuresIn, RULE_MEASURES, VALUE } from "measures.js";
import { inWords } from "parts/items.js";
import { explorer, glossary, table } from "parts/table.js";

const GRAPH_RULES = 12;
const SIDES = [
  { key: "antecedent", title: "If", items: true, filter: "if", asking: "“If” holds" },
  { key: "consequent", title: "Then", items: true, filter: "then", asking: "“Then” is" },
];
const LEFT_SIZE = { key: "size", title: "Number of “if” items", text: String, unshown: true };
export const WHAT_A_RULE_IS =
  "A rule says that a basket with the “if” items tends to hold the “then” item too. " +
  "It does not say that one causes the other.";

function inASentence({ antecedent, consequent, confidence, lift }) {
  return [
    "Of the baskets with ",
    inWords(antecedent),
    `, ${about(percent(confidence))} also had `,
    inWords(consequent),
    `. That is ${about(times(lift))} its share of all baskets.`,
  ];
}

/** A few rules with their main figures, and what those mean. */
export function briefTable(listing, rules) {
  const measures = measuresIn(listing, [LIFT, CONFIDENCE, COUNT, VALUE]);
  return [table([...SIDES, ...measures], rules), glossary(measures)];
}

export function rulesView({ rules: listing }) {
  if (!listing.rows.length) return card("wide.explorer", "Rules", "", absent(listing.absent));
  const { colourOf, key } = liftColours(listing.rows);
  const [scatter, graphed] = [dots(colourOf, inASentence), html("div")];
  function onRows(rules) {
    scatter.show(rules);
    fill(graphed, graph(rules.slice(0, GRAPH_RULES), colourOf));
    return rules.length > 0 && ["The first row in words: ", inASentence(rules[0])];
  }
  const columns = [...SIDES, ...measuresIn(listing, [...RULE_MEASURES, LEFT_SIZE])];
  const explored = explorer({ listing, columns, noun: "rule", sortedBy: "lift", onRows });
  return [
    card("wide.explorer", "Rules", WHAT_A_RULE_IS, explored),
    card(
      "scatter",
      "How common, and how reliable",
      "A dot for each rule that matches. Common rules are to the right, and reliable ones at the top.",
      key,
      scatter.element,
    ),
    card(
      "network",
      "How the first rules connect",
      "Items on the left join at a rule, which leads to the item on the right.",
      graphed,
    ),
  ];
}
