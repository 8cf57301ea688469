// Rows on their way to a spreadsheet, as a CSV file or through the clipboard. Text stays text.
import { data, hasNames } from "data.js";
import { html } from "dom.js";

// As in sqlfim's other exports, an apostrophe goes before text that a spreadsheet would run.
const FORMULA = /^'*\s*[=+@-]/;
const NUMBER = /^[+-][\d.,]*%?$/;
// Excel reads a file as UTF-8 only if it starts with this.
const BYTE_ORDER_MARK = "\ufeff";

function inert(text) {
  return FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
}

function quoted(text) {
  return `"${inert(text).replaceAll('"', '""')}"`;
}

/** A table's column as the CSV's columns: items come with their codes, figures with bounds. */
function fields({ key, items }, rows) {
  if (!items) {
    const keys = [key, `${key}_low`, `${key}_high`].filter((each) => each in rows[0]);
    return keys.map((each) => [each, (row) => row[each]]);
  }
  const joined = (spelling) => (row) => row[key].map((item) => item[spelling]).join(" + ");
  return [[key, joined("title")], ...(hasNames ? [[`${key}_codes`, joined("label")]] : [])];
}

function csv(columns, rows) {
  const all = columns.flatMap((column) => fields(column, rows));
  const cell = (value) => (typeof value === "string" ? quoted(value) : String(value ?? ""));
  const lines = rows.map((row) => all.map(([, read]) => cell(read(row))));
  return [all.map(([name]) => name), ...lines].map((line) => `${line.join(",")}\r\n`).join("");
}

export function download(name, columns, rows) {
  const file = new Blob([BYTE_ORDER_MARK, csv(columns, rows)], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  html("a", { href, download: `${data.title} ${name}.csv` }).click();
  URL.revokeObjectURL(href);
}

/** Copies what is selected as plain text, in which a spreadsheet finds no formula. */
export function copySelection(event) {
  const selected = getSelection().toString();
  if (!selected || event.target.closest?.("input")) return;
  // A spreadsheet would take a leading quotation mark off, and run what follows it.
  const pasted = (cell) => (cell.startsWith('"') ? quoted(cell) : inert(cell));
  event.clipboardData.setData("text/plain", selected.replace(/[^\t\r\n]+/g, pasted));
  event.preventDefault();
}
