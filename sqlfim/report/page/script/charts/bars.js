// Bars are plain elements, so that a long name wraps in any script, and is never cut.
import { html } from "dom.js";

/**
 * A row has a `label`, and `bars` that each have a `size`, a `text` and perhaps a `detail`.
 * A bar may have a `range` within which its true size lies, and a `mark` to compare it with.
 * Lists that are to share one scale give the same `reach`, which is the size of a full bar.
 */
export function bars(rows, reach = 0) {
  const reaches = (bar) => [bar.size, bar.mark ?? 0, bar.range?.[1] ?? 0];
  const longest = Math.max(reach, ...rows.flatMap((row) => row.bars.flatMap(reaches))) || 1;
  const length = (size) => `${(100 * Math.max(size, 0)) / longest}%`;

  function drawn({ size, text, detail, range, mark }) {
    const spread = range && { left: length(range[0]), width: length(range[1] - range[0]) };
    return html(
      "div.bar",
      {},
      html(
        "div.track",
        {},
        html("div.filled", { style: { width: length(size) } }),
        range && html("div.range", { style: spread }),
        mark && html("div.mark", { style: { left: length(mark) } }),
      ),
      html("div.size", {}, text, detail && html("small", {}, ` ${detail}`)),
    );
  }

  const line = (row) =>
    html("li", {}, html("div.label", {}, row.label), html("div", {}, row.bars.map(drawn)));
  return html("ol.bars", {}, rows.map(line));
}

/** Says which colour is which. */
export function legend(entries) {
  const entry = ({ name, colour }) =>
    html("li", {}, html("span.swatch", { style: { background: colour } }), html("span", {}, name));
  return html("ul.legend", {}, entries.map(entry));
}
