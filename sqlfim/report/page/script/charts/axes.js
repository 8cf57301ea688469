// What the line and dot charts share: scales, a grid with its labels, and a tip under the pointer.
import { fill, html, svg } from "dom.js";

export const COLOURS = ["#0f766e", "#d97706", "#2563eb", "#be185d", "#4d7c0f", "#7c3aed"];
const MARGIN = { left: 52, right: 14, top: 24, bottom: 42 };

/** A scale turns a figure into a `share` of its axis, and has round figures as its `ticks`. */
export function linear(highest, text) {
  const top = highest || 1;
  const magnitude = 10 ** Math.floor(Math.log10(top / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((each) => top / each <= 5);
  const steps = Math.ceil(top / step - 1e-9);
  const ticks = Array.from({ length: steps + 1 }, (_, place) => place * step);
  return { ticks, text, share: (figure) => figure / ticks.at(-1) };
}

export function logarithmic(lowest, highest, text) {
  const [from, to] = [lowest / 1.1, highest * 1.1];
  const factors = to / from < 10 ? [1, 1.5, 2, 3, 4, 5, 7] : [1, 2, 5];
  const round = [];
  for (let decade = 10 ** Math.floor(Math.log10(from)); decade <= to; decade *= 10) {
    round.push(...factors.map((factor) => factor * decade));
  }
  const within = round.filter((tick) => from <= tick && tick <= to);
  return {
    ticks: within.length > 1 ? within : [...new Set([lowest, highest])],
    text,
    share: (figure) => Math.log(figure / from) / Math.log(to / from),
  };
}

/** A scale over rising `places`, some of which are its ticks. */
export function spanning(places, text) {
  const [from, length] = [places[0], places.at(-1) - places[0]];
  return { ticks: places, text, share: (place) => (length ? (place - from) / length : 0.5) };
}

/** Draws the grid for two scales, each with a `title`, and gives their figures' pixels. */
export function frame(width, height, across, up) {
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
  const x = (figure) => left + across.share(figure) * (right - left);
  const y = (figure) => bottom - up.share(figure) * (bottom - top);
  const label = (at, text, anchor) => svg("text", { ...at, "text-anchor": anchor }, text);
  const picture = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${up.title} by ${across.title}`,
    },
    up.ticks.map((tick) => [
      svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      label({ x: left - 8, y: y(tick) + 4 }, up.text(tick), "end"),
    ]),
    withRoom(across, x, width).map(({ tick, middle }) => [
      svg("line", { x1: x(tick), x2: x(tick), y1: top, y2: bottom + 4 }),
      label({ x: middle, y: bottom + 18 }, across.text(tick), "middle"),
    ]),
    label({ x: 0, y: 11, class: "title" }, up.title, "start"),
    label({ x: right, y: height - 4, class: "title" }, across.title, "end"),
  );
  return { picture, x, y };
}

/** The ticks that have room for their labels, from the last back, each with its label's middle. */
function withRoom({ ticks, text }, x, width) {
  const [LETTER, GAP] = [6.5, 28];
  let free = width;
  return ticks.toReversed().flatMap((tick) => {
    const half = (text(tick).length * LETTER) / 2;
    const middle = Math.min(x(tick), width - half);
    if (middle + half > free || middle < half) return [];
    free = middle - half - GAP;
    return [{ tick, middle }];
  });
}

/**
 * A chart that is drawn for its width, and again when that changes, as when a phone is turned.
 * `draw(width)` gives its `content`, and `tipAt(x, y)`, which says what is under the pointer.
 * Nothing here takes a touch for itself, so a swipe over a chart scrolls the page.
 */
export function chart(draw) {
  const [element, tip] = [html("div.chart"), html("div.tip", { hidden: true })];
  let [width, drawn] = [0, null];
  function redraw() {
    if (!width) return;
    drawn = draw(width);
    tip.hidden = true;
    fill(element, drawn.content, tip);
  }
  function point(event) {
    const box = element.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const content = drawn?.tipAt?.(x, y);
    fill(tip, content).hidden = !content;
    tip.style.left = `${Math.max(0, Math.min(x + 14, width - tip.offsetWidth))}px`;
    tip.style.top = `${y + 16}px`;
  }
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    requestAnimationFrame(redraw);
  }).observe(element);
  element.onpointermove = point;
  element.onclick = point;
  element.onpointerleave = () => {
    tip.hidden = true;
  };
  return { element, redraw };
}
