// The views of a page that `compare` wrote.
import { data, itemLabelled, opened } from "data.js";
import { card } from "dom.js";
import { isolated } from "parts/items.js";
import { differenceCards } from "views/differences.js";

export function comparisonView() {
  const { a, b, differences } = data.comparison;
  return differenceCards(a, b, opened(differences));
}

export function itemInComparison(_part, choices) {
  const { a, b, differences } = data.comparison;
  const label = choices.get("label") ?? "";
  const item = itemLabelled(label);
  const rows = opened(differences).rows.filter((row) => row.items.includes(item));
  return [
    card(
      "wide.profile",
      isolated(item?.title ?? label),
      "Only the differences that hold this item.",
    ),
    differenceCards(a, b, { ...differences, rows, absent: "No listed difference holds it." }),
  ];
}
