// A dot for each rule, by its support and confidence, coloured by its lift.
import { chart, frame, linear, logarithmic } from "charts/axes.js";
import { absent, html } from "dom.js";
import { decimal, roundPercent } from "figures.js";

const HEIGHT = 380;
const RADIUS = 3.5;
// Of the rules in one square of this many pixels, only the highest lift is drawn. The others would
// lie under it, and leaving them out keeps 50,000 rules quick.
const SQUARE = 4;
const LIFT_COLOURS = ["#9fd8cd", "#5cbcae", "#1b9e92", "#21749a", "#27498f", "#5b3288", "#8a1c7c"];

function extent(rules, key) {
  let [low, high] = [Infinity, -Infinity];
  for (const rule of rules) {
    low = Math.min(low, rule[key]);
    high = Math.max(high, rule[key]);
  }
  return [low, high];
}

/** The colours of lifts. They are set by all of the rules, so a filter does not change them. */
export function liftColours(rules) {
  const [lowest, highest] = extent(rules, "lift");
  function colourOf({ lift }) {
    const share = Math.log(lift / lowest) / Math.log(highest / lowest) || 0;
    return LIFT_COLOURS[Math.round(share * (LIFT_COLOURS.length - 1))];
  }
  const ramp = html("span.ramp", {
    style: { background: `linear-gradient(90deg, ${LIFT_COLOURS})` },
  });
  const key = html("p.key", {}, `Lift ${decimal(lowest)}`, ramp, decimal(highest));
  return { colourOf, key };
}

/** The chart's `element`, and `show(rules)`, which draws it anew. */
export function dots(colourOf, described) {
  let rules = [];

  function draw(width) {
    if (!rules.length) return { content: absent("No rule matches, so there is nothing to draw.") };
    const { picture, x, y } = frame(
      width,
      HEIGHT,
      { ...logarithmic(...extent(rules, "support"), roundPercent), title: "Support" },
      { ...linear(extent(rules, "confidence")[1], roundPercent), title: "Confidence" },
    );
    const squares = new Map();
    for (const rule of rules) {
      const square =
        Math.round(x(rule.support) / SQUARE) * HEIGHT + Math.round(y(rule.confidence) / SQUARE);
      if (!(squares.get(square)?.lift >= rule.lift)) squares.set(square, rule);
    }
    const visible = [...squares.values()]
      .sort((one, other) => one.lift - other.lift)
      .map((rule) => ({ rule, x: x(rule.support), y: y(rule.confidence) }));
    function tipAt(across, down) {
      const distance = (dot) => Math.hypot(dot.x - across, dot.y - down);
      const nearest = visible.reduce((best, dot) => (distance(dot) <= distance(best) ? dot : best));
      return distance(nearest) < 4 * RADIUS && described(nearest.rule);
    }
    return { content: [picture, painted(visible, width, colourOf)], tipAt };
  }

  const { element, redraw } = chart(draw);
  function show(matching) {
    rules = matching;
    redraw();
  }
  return { element, show };
}

function painted(visible, width, colourOf) {
  // At least twice the pixels, so that it is sharp in print too.
  const density = Math.max(2, devicePixelRatio);
  const canvas = html("canvas", { width: width * density, height: HEIGHT * density });
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  pen.globalAlpha = 0.85;
  for (const { rule, x, y } of visible) {
    pen.fillStyle = colourOf(rule);
    pen.beginPath();
    pen.arc(x, y, RADIUS, 0, 2 * Math.PI);
    pen.fill();
  }
  return canvas;
}
