// Tables. A column has a `key` and a `title`, and then `items`, a figure's `text`, or a `cell`.
// One that is `unshown` only serves as a filter.
import { asked, choose, follow } from "address.js";
import { data } from "data.js";
import { absent, fill, html, note } from "dom.js";
import { plural, whole } from "figures.js";
import { bounds } from "measures.js";
import { filters } from "parts/filters.js";
import { itemLinks } from "parts/items.js";
import { download } from "spreadsheet.js";

const FIRST_ROWS = 15;
// Each "Show more" multiplies the rows by this.
const GROWTH = 4;

export function table(columns, rows, heading = plainHeading) {
  const line = (row) => html("tr", {}, ...columns.map((column) => cell(row, column)));
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, columns.map(heading))),
    html("tbody", {}, rows.map(line)),
  );
}

/** What the columns mean, to stand under a table. */
export function glossary(columns) {
  const entry = ({ title, meaning }) =>
    meaning && html("div", {}, html("dt", {}, title), html("dd", {}, meaning));
  return html("dl.glossary", {}, columns.map(entry));
}

/**
 * A listing with its filters, sorting, download and glossary. `noun` is what a row is called.
 * `onRows` gets the rows that pass, in their order, and may give a line to stand above them.
 */
export function explorer({ listing, columns, noun, sortedBy, onRows }) {
  const sides = columns.filter((column) => column.filter);
  const measures = columns.filter((column) => column.text);
  const { controls, passing } = filters(sides, measures);
  const shown = columns.filter((column) => !column.unshown);
  const results = html("div.results");

  function show(rows, order, length) {
    const first = rows.slice(0, length);
    const more = { onclick: () => show(rows, order, length * GROWTH) };
    const save = { onclick: () => download(`${noun}s`, shown, rows) };
    const all = listing.rows.length;
    const matching = rows.length < all ? ` that match, of ${whole(all)}` : "";
    const status = `Showing ${whole(first.length)} of ${plural(rows.length, noun)}${matching}.`;
    fill(
      results,
      table(shown, first, (column) => sortingHeading(column, order)),
      html(
        "p.footer",
        {},
        html("span", { role: "status" }, status),
        length < rows.length && html("button.more", more, "Show more"),
        html("button.download", save, `Download ${whole(rows.length)} as CSV`),
      ),
    );
  }

  const reading = html("p.reading");
  follow((choices) => {
    const order = orderAsked(columns, sortedBy);
    const rows = passing(listing.rows, choices).sort(comparing(order));
    fill(reading, onRows?.(rows));
    if (rows.length) show(rows, order, FIRST_ROWS);
    else fill(results, absent(`No ${noun} on this page matches. Remove a filter to see more.`));
  });
  return [controls, reading, results, listing.notes.map(note), glossary(shown)];
}

function cell(row, column) {
  if (column.items) return html(`td.items.${column.key}`, {}, itemLinks(row[column.key]));
  if (column.cell) return html(`td.${column.key}`, {}, column.cell(row));
  const [figure, range] = [row[column.key], bounds(row, column)];
  return html(
    `td.figure.${column.key}`,
    { data: { title: column.title } },
    figure !== null && data.estimated && !column.exact && html("span.about", {}, "about "),
    figure === null ? "–" : column.text(figure),
    range && html("small", {}, ` ${range}`),
  );
}

function plainHeading({ title, text, meaning = "" }) {
  return html(text ? "th.figure" : "th", { scope: "col", title: meaning }, title);
}

/** Figures start from the highest, and names from A. */
const startsFalling = (column) => Boolean(column.text) && !column.low;

function orderAsked(columns, usual) {
  const keyed = (key) => columns.find((column) => column.key === key);
  const column = keyed(asked().get("sort")) ?? keyed(usual);
  return { column, falling: startsFalling(column) !== asked().has("reversed") };
}

function sortingHeading(column, order) {
  const heading = plainHeading(column);
  if (column.unsorted) return heading;
  const sorted = column === order.column;
  if (sorted) heading.ariaSort = order.falling ? "descending" : "ascending";
  const reversed = sorted && !asked().has("reversed") ? "yes" : null;
  const onclick = () => choose({ sort: column.key, reversed });
  return fill(heading, html("button.plain", { name: column.key, onclick }, column.title));
}

function comparing({ column, falling }) {
  const { key, items, sortKey = (row) => row[key] } = column;
  const compare = items ? alphabetically : ascending;
  return (one, other) => compare(sortKey(one), sortKey(other)) * (falling ? -1 : 1);
}

function ascending(one, other) {
  if (one === other) return 0;
  return one < other ? -1 : 1;
}

function alphabetically(some, others) {
  for (let at = 0; at < some.length && at < others.length; at++) {
    if (some[at] !== others[at]) return some[at].place - others[at].place;
  }
  return some.length - others.length;
}
