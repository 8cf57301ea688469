// Items as the page shows them: each is a link to its own view.
import { addressOf } from "address.js";
import { html, separated } from "dom.js";

export function addressOfItem({ label }) {
  return addressOf("item", { label });
}

/** Text of the user's own. It cannot change the direction of the text around it. */
export function isolated(text) {
  return html("bdi", {}, text);
}

export function itemLink(item) {
  return html("a.item", { href: addressOfItem(item) }, isolated(item.title));
}

export function itemLinks(items) {
  return separated(items.map(itemLink), " + ");
}

/** Items in a sentence: "a", "a and b", "a, b and c". */
export function inWords(items) {
  const before = (place) => (place === items.length - 1 ? " and " : ", ");
  return items.map((item, place) => [
    place > 0 && before(place),
    html("strong", {}, isolated(item.title)),
  ]);
}
