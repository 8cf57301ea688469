// Makes elements. Text enters the page only through here, as text nodes, and never as markup.
import { plural } from "figures.js";

/** An HTML element. `name` may carry classes, as in "p.note". Empty children are passed over. */
export function html(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const { style = {}, data = {}, ...plain } = properties;
  Object.assign(element, plain);
  Object.assign(element.style, style);
  Object.assign(element.dataset, data);
  return fill(element, children);
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

/** Replaces what an element holds. Children may come in nested lists, with gaps for "none". */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Redraws. If that replaces the control that the keyboard is on, its successor gets the focus. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const namesakes = () => [...document.getElementsByName(focused.name)];
  const place = namesakes().indexOf(focused);
  redraw();
  if (!focused.isConnected) namesakes()[place]?.focus({ preventScroll: true });
}

/** The nodes, with a separator between each two. It is real text, so that it is copied too. */
export function separated(nodes, separator) {
  return nodes.map((node, place) => [place > 0 && html("span.separator", {}, separator), node]);
}

/** A section of the page, with a heading and a line that says how to read it. */
export function card(name, title, explanation, ...content) {
  return html(
    `section.${name}`,
    {},
    html("h2", {}, title),
    explanation && html("p.explanation", {}, explanation),
    content,
  );
}

/** Stands where something would be, and says why it is not there. */
export function absent(...reason) {
  return html("p.absent", {}, reason);
}

export function note(text) {
  return html("p.note", {}, text);
}

/** A large figure with its meaning under it, for a list of `.facts`. */
export function fact(figure, meaning) {
  return html("div", {}, html("dd", {}, figure), html("dt", {}, meaning));
}

/** Folds away all but the first few of some things. `gathered` makes an element of several. */
export function firstFew(things, few, noun, gathered) {
  const rest = things.slice(few);
  if (rest.length < 2) return gathered(things);
  const summary = html("summary", {}, plural(rest.length, `more ${noun}`));
  return [gathered(things.slice(0, few)), html("details", {}, summary, gathered(rest))];
}
