// The segments side by side, and any two of them compared.
import { addressOf, choose } from "address.js";
import { data, opened, partNamed, rowOf, titleOf } from "data.js";
import { absent, card, html } from "dom.js";
import { percent, plural, whole } from "figures.js";
import { gapsBetween } from "gaps.js";
import { isolated, itemLinks } from "parts/items.js";
import { table } from "parts/table.js";
import { differenceCards } from "views/differences.js";

/** A list of the segments, whose choice the address keeps under `name`. */
export function segmentSwitch(name, ariaLabel, chosen) {
  const option = (part) =>
    html(
      "option",
      { selected: part === chosen },
      `${titleOf(part)} (${plural(part.baskets, "basket")})`,
    );
  const onchange = ({ target }) => choose({ [name]: data.parts[target.selectedIndex].segment });
  return html("select", { name, ariaLabel, onchange }, data.parts.map(option));
}

/** An item's count in each segment, or null where that is not known. */
export function countsBySegment(item) {
  const counts = rowOf(data.segment_counts, item)?.counts;
  return data.parts.map((part, place) => ({
    part,
    count: counts?.[place] ?? rowOf(part.items, item)?.count ?? null,
  }));
}

export function segmentsView(part, choices) {
  const others = data.parts.filter((other) => other !== part);
  const against = partNamed(choices.get("against")) ?? others[0];
  const everything = choices.has("all");
  const onchange = ({ target }) => choose({ all: target.checked ? "yes" : null });
  const chooser = html(
    "div.fields",
    {},
    html("label", {}, "A", segmentSwitch("segment", "Segment A", part)),
    html("label", {}, "B", segmentSwitch("against", "Segment B", against)),
    html(
      "label.check",
      {},
      html("input", { type: "checkbox", name: "all", checked: everything, onchange }),
      "List every gap, even if chance could explain it",
    ),
  );
  const group = (each) => ({ name: titleOf(each), baskets: each.baskets });
  return [
    card(
      "wide.chooser",
      "Compare two segments",
      "Both sides are counted exactly, however rare the items are on one of them.",
      chooser,
    ),
    against === part
      ? card("wide", "What differs", "", absent("Choose two different segments."))
      : differenceCards(group(part), group(against), gapsBetween(part, against, everything)),
    card("wide.segments", "All segments", "", summaryTable()),
  ];
}

function summaryTable() {
  const all = data.parts.reduce((sum, part) => sum + part.baskets, 0);
  const rows = data.parts.map((part) => ({
    part,
    baskets: part.baskets,
    share: part.baskets / all,
    combinations: part.combinations.total,
    rules: part.rules.total,
  }));
  const link = ({ part }) =>
    html("a", { href: addressOf("overview", { segment: part.segment }) }, isolated(titleOf(part)));
  function commonest({ part }) {
    const [first] = opened(part.items).rows;
    if (first) return [itemLinks(first.items), ` ${percent(first.support)}`];
    return part.items.total === null
      ? "Not listed: open the segment to see why."
      : "None is common.";
  }
  return table(
    [
      { key: "segment", title: "Segment", cell: link },
      { key: "commonest", title: "Commonest item", cell: commonest },
      { key: "baskets", title: "Baskets", text: whole },
      { key: "share", title: "Share", text: percent },
      { key: "combinations", title: "Combinations", text: whole },
      { key: "rules", title: "Rules", text: whole },
    ],
    rows,
  );
}
