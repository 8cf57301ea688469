// All that the reader chooses is kept in the address, so that Back and a shared link work.

import { keepingFocus } from "dom.js";

let followers = [];

/** What the address asks for. */
export function asked() {
  return new URLSearchParams(location.hash.slice(1));
}

/** The address of a view, in the segment that is open unless `choices` names another. */
export function addressOf(view, choices = {}) {
  return changed(new URLSearchParams(), { view, segment: asked().get("segment"), ...choices });
}

/** Changes some choices, and keeps the others. With `replace`, Back passes over the old ones. */
export function choose(choices, { replace = false } = {}) {
  const address = changed(asked(), choices);
  if (replace) location.replace(address);
  else location.assign(address);
}

/** Calls `update` now, and whenever the choices change while the present view is open. */
export function follow(update) {
  followers.push(update);
  update(asked());
}

/** Calls `open` now and whenever one of the `keys` changes. Other changes go to the followers. */
export function route(keys, open) {
  let opened;
  function arrive() {
    const choices = asked();
    const place = JSON.stringify(keys.map((key) => choices.get(key)));
    if (place === opened) {
      for (const update of followers) update(choices);
      return;
    }
    [opened, followers] = [place, []];
    open(choices);
    scrollTo(0, history.state?.scrolled ?? 0);
  }
  addEventListener("hashchange", () => keepingFocus(arrive));
  addEventListener("click", ({ target }) => {
    if (target.closest("a")) history.replaceState({ scrolled: scrollY }, "");
  });
  arrive();
}

// A choice is one value, a list of them, or null for none. The address is written out whole,
// since in a notebook's frame a bare "#..." would lead to the notebook's own address.
function changed(parameters, choices) {
  for (const [key, values] of Object.entries(choices)) {
    parameters.delete(key);
    for (const value of [values ?? []].flat()) parameters.append(key, value);
  }
  // An empty fragment would make the browser jump to the top.
  return `${location.href.split("#")[0]}#${parameters.toString() || "&"}`;
}
