// A box in which the reader types a few letters, and chooses exactly one item.
import { allItems } from "data.js";
import { fill, html } from "dom.js";
import { plural } from "figures.js";
import { fold, matching } from "folding.js";
import { isolated } from "parts/items.js";

const OFFERS = 8;
let pickers = 0;

/** The items that match, with those first whose names are, or begin with, what was typed. */
function offered(typed) {
  const [matches, start] = [matching(typed), fold(typed.trim())];
  const closeness = ({ title }) => {
    if (fold(title) === start) return 2;
    return fold(title).startsWith(start) ? 1 : 0;
  };
  const found = allItems.filter((item) => matches([[item]]));
  return found
    .map((item) => ({ item, closeness: closeness(item) }))
    .sort((one, other) => other.closeness - one.closeness)
    .map(({ item }) => item);
}

export function picker({ name, ariaLabel, placeholder }, pick) {
  const list = html("ul.offers", { id: `offers-${pickers++}`, role: "listbox" });
  const input = html("input", { name, ariaLabel, placeholder, role: "combobox", type: "search" });
  input.autocomplete = "off";
  input.setAttribute("aria-controls", list.id);
  let [found, marked] = [[], 0];

  function option(item, place) {
    const properties = { id: `${list.id}-${place}`, role: "option", onclick: () => accept(item) };
    return html("li", { ...properties, ariaSelected: place === marked }, isolated(item.title));
  }

  function show(open) {
    const rest = found.length - OFFERS;
    fill(
      list,
      found.slice(0, OFFERS).map(option),
      rest > 0 && html("li.rest", {}, `${plural(rest, "more item")}: keep typing.`),
      !found.length && html("li.rest", {}, "This page has no such item."),
    );
    list.hidden = !open;
    input.ariaExpanded = open;
    input.setAttribute("aria-activedescendant", open ? `${list.id}-${marked}` : "");
  }

  function offer() {
    [found, marked] = [offered(input.value), 0];
    show(true);
  }

  function accept(item) {
    input.value = "";
    input.blur();
    pick(item);
  }

  input.onfocus = offer;
  input.oninput = offer;
  input.onblur = () => show(false);
  input.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) {
      marked = Math.max(0, Math.min(marked + move, OFFERS - 1, found.length - 1));
      show(true);
      event.preventDefault();
    }
    if (event.key === "Enter" && !event.isComposing && found.length) accept(found[marked]);
    if (event.key === "Escape") input.blur();
  };
  // The box keeps the focus, or the list would close before the click arrives.
  list.onmousedown = (event) => event.preventDefault();
  show(false);
  return html("div.picker", {}, input, list);
}
