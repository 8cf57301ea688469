// Lines over time, or over a growing sample.
import { COLOURS, chart, frame, linear, spanning } from "charts/axes.js";
import { legend } from "charts/bars.js";
import { html, svg } from "dom.js";

const HEIGHT = 280;
// With more points than this, dots would crowd the line.
const MOST_DOTS = 24;

/**
 * `across` has the rising `places`, and each of the `series` has a figure for each place, and a
 * function that gives its `name`. Both axes have a `title`, and a `text` for their figures.
 */
export function lines(across, up, series) {
  const { places } = across;
  const highest = Math.max(...series.flatMap(({ figures }) => figures));
  const key = (after = () => "") =>
    legend(series.map((each, at) => ({ name: [each.name(), after(each)], colour: COLOURS[at] })));

  function draw(width) {
    const { picture, x, y } = frame(
      width,
      HEIGHT,
      { ...spanning(places, across.text), title: across.title },
      { ...linear(highest, up.text), title: up.title },
    );
    series.forEach(({ figures }, at) => {
      const points = places.map((place, step) => [x(place), y(figures[step])]);
      const dots = points.length > MOST_DOTS ? [] : points;
      picture.append(
        svg("polyline", { points: points.join(" "), stroke: COLOURS[at] }),
        ...dots.map(([cx, cy]) => svg("circle", { cx, cy, r: 3, fill: COLOURS[at] })),
      );
    });
    function tipAt(pointer) {
      const distances = places.map((place) => Math.abs(x(place) - pointer));
      const step = distances.indexOf(Math.min(...distances));
      const heading = html("strong", {}, `${across.title}: ${across.text(places[step])}`);
      return [heading, key(({ figures }) => `: ${up.text(figures[step])}`)];
    }
    return { content: picture, tipAt };
  }

  return [key(), chart(draw).element];
}

/** A line small enough for a table's cell, from zero to its own highest figure. */
export function sparkline(figures) {
  const [WIDTH, TALL] = [120, 26];
  const highest = Math.max(...figures) || 1;
  const points = figures.map((figure, step) => [
    (WIDTH * step) / Math.max(figures.length - 1, 1),
    TALL * (1 - figure / highest),
  ]);
  const line = svg("polyline", { points: points.join(" ") });
  return svg("svg", { class: "sparkline", viewBox: `0 0 ${WIDTH} ${TALL}` }, line);
}
