// The views of all items and of all combinations, and the bars of the first few.
import { bars } from "charts/bars.js";
import { absent, card } from "dom.js";
import { about } from "figures.js";
import { bounds, ITEMSET_MEASURES, measuresIn, SUPPORT } from "measures.js";
import { itemLinks } from "parts/items.js";
import { explorer } from "parts/table.js";

export const ITEMS = { key: "items", title: "Items", items: true, filter: "has", asking: "Holds" };
const SIZE = { key: "size", title: "Number of items", text: String, unshown: true };

/** A row's bar for one measure, with its bounds if it has any. */
export function barOf(row, measure) {
  const { key, text } = measure;
  const detail = bounds(row, measure);
  const range = detail && [row[`${key}_low`], row[`${key}_high`]];
  return { size: row[key], text: about(text(row[key])), detail, range };
}

export function itemsetBars(rows, measure = SUPPORT) {
  return bars(rows.map((row) => ({ label: itemLinks(row.items), bars: [barOf(row, measure)] })));
}

function listed(listing, noun, columns) {
  if (!listing.rows.length) return absent(listing.absent);
  const measures = measuresIn(listing, [...ITEMSET_MEASURES, SIZE]);
  return explorer({ listing, noun, columns: [...columns, ...measures], sortedBy: "support" });
}

export function itemsView({ items }) {
  const columns = [{ ...ITEMS, title: "Item", asking: "Is" }];
  const explanation = "Choose an item to see what leads to it, and what follows from it.";
  return card("wide.explorer", "Items", explanation, listed(items, "item", columns));
}

export function combinationsView({ combinations }) {
  const explanation = "Sets of two or more items that are often in the same basket.";
  return card(
    "wide.explorer",
    "Combinations",
    explanation,
    listed(combinations, "combination", [ITEMS]),
  );
}
