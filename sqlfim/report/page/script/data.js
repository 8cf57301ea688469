// What the page holds, which `report/contents.py` describes, with its tables turned into rows.
import { fold } from "folding.js";

export const data = JSON.parse(document.getElementById("data").textContent);

const ITEM_COLUMNS = ["items", "pair", "antecedent", "consequent"];

/** Every item. Its `label` is what the data has, and its `title` is what the reader sees. */
const items = data.items.map(([label, title]) => ({
  label,
  title,
  searched: fold(`${title} ${label}`),
}));
const alphabet = new Intl.Collator("en", { numeric: true });
items
  .toSorted((one, other) => alphabet.compare(one.title, other.title))
  .forEach((item, place) => {
    item.place = place;
  });

const byLabel = new Map(items.map((item) => [item.label, item]));

export const allItems = items;
export const hasNames = items.some((item) => item.title !== item.label);
export const itemLabelled = (label) => byLabel.get(label);

const itemsAt = (places) => places.map((place) => items[place]);
const withInfinity = (cell) => (cell === "Infinity" || cell === "-Infinity" ? Number(cell) : cell);

/** A listing as it is stored, column by column, with its `rows` added. */
export function opened(listing) {
  if (!listing || listing.rows) return listing;
  const columns = Object.entries(listing.columns);
  listing.rows = Array.from(columns[0]?.[1] ?? [], () => ({}));
  for (const [name, cells] of columns) {
    const read = ITEM_COLUMNS.includes(name) ? itemsAt : withInfinity;
    for (const [place, cell] of cells.entries()) listing.rows[place][name] = read(cell);
  }
  return listing;
}

/** A part is one segment, or the whole result where it has no segments. */
export function openedPart(part) {
  for (const name of ["items", "combinations", "rules", "rule_totals", "findings", "substitutes"]) {
    opened(part[name]);
  }
  return part;
}

export const isSegmented = data.parts.some((part) => part.segment !== null);
export const partNamed = (segment) => data.parts.find((part) => part.segment === segment);
export const titleOf = (part) => part.segment || "(missing)";

/** The row of a listing that is about just this item. */
export function rowOf(listing, item) {
  return opened(listing)?.rows.find((row) => row.items.length === 1 && row.items[0] === item);
}
