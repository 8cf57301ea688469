// A few rules as a graph: items on the left join at a rule, which leads to an item on the right.
import { absent, html, svg } from "dom.js";
import { itemLink } from "parts/items.js";

/** The distinct items of one side, each as near as can be to the middle of its rules. */
function column(rules, side) {
  function middle(item) {
    const places = rules.flatMap((rule, place) => (rule[side].includes(item) ? [place] : []));
    return places.reduce((sum, place) => sum + place) / places.length;
  }
  const items = [...new Set(rules.flatMap((rule) => rule[side]))];
  return items.sort((one, other) => middle(one) - middle(other));
}

// Each column's rows are equally tall, so a row's height in percent follows from its place.
const heightOf = (row, rows) => (100 * (rows.indexOf(row) + 0.5)) / rows.length;

function curve(x, from, to, stroke) {
  return svg("path", {
    d: `M${x},${from} C${x + 25},${from} ${x + 25},${to} ${x + 50},${to}`,
    stroke,
  });
}

export function graph(listed, colourOf) {
  if (!listed.length) return absent("No rule matches, so there is nothing to draw.");
  const ends = [...new Set(listed.map((rule) => rule.consequent[0]))];
  const end = (rule) => ends.indexOf(rule.consequent[0]);
  const rules = listed.toSorted((one, other) => end(one) - end(other));
  const [left, right] = [column(rules, "antecedent"), column(rules, "consequent")];
  const curves = rules.map((rule) => {
    const height = heightOf(rule, rules);
    return [
      rule.antecedent.map((item) => curve(0, heightOf(item, left), height, "#aebbc3")),
      curve(50, height, heightOf(rule.consequent[0], right), colourOf(rule)),
    ];
  });
  const labels = (name, items) =>
    html(`div.${name}`, {}, ...items.map((item) => html("div", {}, itemLink(item))));
  const joints = rules.map((rule) => html("span.joint", { style: { background: colourOf(rule) } }));
  const picture = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, curves);
  return html(
    "div.graph",
    {},
    labels("antecedent", left),
    html("div.joints", {}, picture, joints),
    labels("consequent", right),
  );
}
