// The controls that narrow a table. They only write the address, and the table follows that.
import { asked, choose, follow } from "address.js";
import { itemLabelled } from "data.js";
import { fill, html } from "dom.js";
import { matching } from "folding.js";
import { isolated } from "parts/items.js";
import { picker } from "parts/picker.js";

const ENDS = { min: "at least", max: "at most" };

/**
 * `sides` are the columns of items, each with the `filter` under which the address keeps the
 * items that it must hold. Each of the `measures` gets a lowest and a highest figure.
 */
export function filters(sides, measures) {
  const limits = measures.flatMap((measure) =>
    Object.keys(ENDS).map((end) => ({ name: `${measure.key}_${end}`, measure, end })),
  );
  const pickers = itemPickers(sides);
  const names = ["search", ...[...pickers, ...limits].map(({ name }) => name)];
  const clear = () => choose(Object.fromEntries(names.map((name) => [name, null])));
  const active = html("p.active");
  follow((choices) => {
    const tags = [
      searchTag(choices),
      itemTags(pickers, choices),
      limitTags(limits, choices),
    ].flat();
    const clearing = html("button.plain.clear", { onclick: clear }, "Clear all");
    fill(active, tags, tags.length > 0 && clearing);
  });
  const search = field("search", { type: "search", placeholder: "Any words" });
  const controls = html(
    "div.filters",
    {},
    html("div.fields", {}, html("label", {}, "Search", search), pickers.map(itemField)),
    html(
      "details",
      {},
      html("summary", {}, "Filter by figures"),
      html("div.fields.limits", {}, measures.map(limitFields)),
    ),
    active,
  );
  function passing(rows, choices) {
    const tests = [
      limitTests(limits, choices),
      itemTests(pickers, choices),
      searchTests(sides, choices),
    ].flat();
    return rows.filter((row) => tests.every((passes) => passes(row)));
  }
  return { controls, passing };
}

/** One filter for the items that each side must hold, and one for those that no side may hold. */
function itemPickers(sides) {
  const holding = sides.map(({ key, filter, asking }) => ({
    name: filter,
    asking,
    passes: (row, item) => row[key].includes(item),
  }));
  const lacks = (row, item) => !holding.some(({ passes }) => passes(row, item));
  return [...holding, { name: "without", asking: "Without", passes: lacks }];
}

function itemTests(pickers, choices) {
  return pickers.flatMap(({ name, passes }) => {
    const items = choices.getAll(name).map(itemLabelled);
    return items.map((item) => (row) => passes(row, item));
  });
}

function searchTests(sides, choices) {
  if (!choices.get("search")) return [];
  const matches = matching(choices.get("search"));
  return [(row) => matches(sides.map(({ key }) => row[key]))];
}

function limitTests(limits, choices) {
  return given(limits, choices).map(({ measure, end, figure }) => {
    // Rounding takes away the error of the division, so a figure on the limit itself passes.
    const limit = measure.share ? Number((figure / 100).toPrecision(12)) : figure;
    return (row) => (end === "min" ? row[measure.key] >= limit : row[measure.key] <= limit);
  });
}

/** The limits for which the address has a number. */
function given(limits, choices) {
  return limits
    .map((limit) => ({ ...limit, figure: Number.parseFloat(choices.get(limit.name)) }))
    .filter(({ figure }) => Number.isFinite(figure));
}

/** A box that is tied to the address. One spell of typing is one step for Back. */
function field(name, properties) {
  const input = html("input", { name, autocomplete: "off", ...properties });
  let typing = false;
  input.oninput = () => {
    choose({ [name]: input.value || null }, { replace: typing });
    typing = true;
  };
  input.onblur = () => {
    typing = false;
  };
  follow((choices) => {
    const wanted = choices.get(name) ?? "";
    if (input.value === wanted) return;
    input.value = wanted;
    typing = false;
  });
  return input;
}

function itemField({ name, asking }) {
  const add = ({ label }) => choose({ [name]: [...new Set([...asked().getAll(name), label])] });
  const box = picker({ name, ariaLabel: asking, placeholder: "Choose an item" }, add);
  return html("div.field", {}, asking, box);
}

function limitFields({ key, title, share }) {
  const boxes = Object.entries(ENDS).map(([end, placeholder]) => {
    const ariaLabel = `${title}, ${placeholder}`;
    return field(`${key}_${end}`, { type: "number", step: "any", placeholder, ariaLabel });
  });
  return html("div.field", {}, share ? `${title} (%)` : title, html("div.pair", {}, boxes));
}

/** One filter that is in force, which a click takes away. */
function tag(without, ...text) {
  return html("button.tag", { title: "Remove this filter", onclick: () => choose(without) }, text);
}

function searchTag(choices) {
  const search = choices.get("search");
  return search ? [tag({ search: null }, "Words: ", isolated(search))] : [];
}

function itemTags(pickers, choices) {
  return pickers.flatMap(({ name, asking }) => {
    const labels = choices.getAll(name);
    return labels.map((label) => {
      const others = labels.filter((other) => other !== label);
      return tag({ [name]: others }, `${asking} `, isolated(itemLabelled(label)?.title ?? label));
    });
  });
}

function limitTags(limits, choices) {
  return given(limits, choices).map(({ name, measure, end, figure }) =>
    tag({ [name]: null }, `${measure.title} ${ENDS[end]} ${figure}${measure.share ? "%" : ""}`),
  );
}
