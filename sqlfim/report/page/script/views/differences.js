// What differs between two groups of baskets: those of a comparison, or two segments.
import { COLOURS } from "charts/axes.js";
import { bars, legend } from "charts/bars.js";
import { absent, card, html } from "dom.js";
import { decimal, percent, plural, points, whole } from "figures.js";
import { measuresIn, P_VALUE } from "measures.js";
import { inWords, isolated, itemLinks } from "parts/items.js";
import { explorer } from "parts/table.js";
import { ITEMS } from "views/itemsets.js";

const FIRST_ROWS = 8;

const gapSize = (row) => Math.abs(row.difference);

/** A group has a `name` and its `baskets`. The listing has the columns of `sqlfim compare`. */
export function differenceCards(a, b, listing) {
  if (!listing.rows.length)
    return card("wide.differences", "What differs", "", absent(listing.absent));
  const rows = listing.rows.toSorted((one, other) => gapSize(other) - gapSize(one));
  const columns = [ITEMS, ...measuresIn(listing, measures(a, b))];
  return [
    card(
      "wide.headline",
      "The largest difference",
      "",
      html("p.lead", {}, inASentence(rows[0], a, b)),
    ),
    commonerIn(
      a,
      [a, b],
      rows.filter((row) => row.difference > 0),
    ),
    commonerIn(
      b,
      [a, b],
      rows.filter((row) => row.difference < 0),
    ),
    card(
      "wide.explorer",
      "All differences",
      ["A is ", isolated(a.name), ", and B is ", isolated(b.name), "."],
      explorer({ listing, columns, noun: "difference", sortedBy: "difference" }),
    ),
  ];
}

function inASentence(row, a, b) {
  const of = (group, count) => [
    ` of the baskets of `,
    isolated(group.name),
    ` (${whole(count)} of ${whole(group.baskets)})`,
  ];
  return [
    inWords(row.items),
    row.items.length > 1 ? " were together in " : " was in ",
    [percent(row.support_a), of(a, row.count_a)],
    [`, and in ${percent(row.support_b)}`, of(b, row.count_b), "."],
  ];
}

function commonerIn(group, groups, rows) {
  const line = (row) => ({
    label: itemLinks(row.items),
    bars: [row.support_a, row.support_b].map((size) => ({ size, text: percent(size) })),
  });
  const entry = ({ name, baskets }, side) => ({
    name: [isolated(name), `: ${plural(baskets, "basket")}`],
    colour: COLOURS[side],
  });
  return card(
    "commoner",
    ["More common in ", isolated(group.name)],
    "The share of each group's baskets that hold the items, with the largest gap first.",
    rows.length
      ? [legend(groups.map(entry)), bars(rows.slice(0, FIRST_ROWS).map(line))]
      : absent("Nothing that is listed is more common here."),
  );
}

function measures(a, b) {
  const ofGroup = (side, { name }) => ({
    support: {
      key: `support_${side}`,
      title: `Support ${side.toUpperCase()}`,
      meaning: `The share of the baskets of ${name} that hold every item of the row.`,
      text: percent,
      share: true,
    },
    count: { key: `count_${side}`, title: `Baskets ${side.toUpperCase()}`, text: whole },
    value: {
      key: `value_${side}`,
      title: `Value ${side.toUpperCase()}`,
      meaning: `What the row's own items were worth, in the baskets of ${name} that hold them all.`,
      text: decimal,
    },
  });
  const [inA, inB] = [ofGroup("a", a), ofGroup("b", b)];
  return [
    inA.support,
    inB.support,
    {
      key: "difference",
      title: "Gap",
      meaning: "Support A less support B, in percentage points. It sorts by size, either way.",
      text: points,
      share: true,
      sortKey: gapSize,
    },
    {
      key: "ratio",
      title: "Ratio",
      meaning: "Support A over support B. It is ∞ where no basket of B holds the items.",
      text: decimal,
    },
    inA.count,
    inB.count,
    {
      key: "share_a",
      title: "Share in A",
      meaning: "Of the baskets in either group that hold the items, the share that are in A.",
      text: percent,
      share: true,
    },
    inA.value,
    inB.value,
    P_VALUE,
  ];
}
