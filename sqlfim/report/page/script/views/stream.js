// A stream's past: what is rising, what is fading, and supports over time.
import { lines, sparkline } from "charts/lines.js";
import { data, opened } from "data.js";
import { absent, card, note } from "dom.js";
import { dates, percent, plural, roundPercent, whole } from "figures.js";
import { itemLinks } from "parts/items.js";
import { explorer, table } from "parts/table.js";
import { ITEMS } from "views/itemsets.js";
import { onward } from "views/overview.js";

const MOST_LINES = 5;
const FIRST_ROWS = 15;

const EARLIER = {
  key: "earlier_support",
  title: "Earlier",
  meaning: "The share of the stream's earlier baskets that hold every item of the row.",
  text: percent,
  share: true,
  exact: true,
};
const NOW = {
  ...EARLIER,
  key: "support",
  title: "Now",
  meaning: "The same share, now.",
  exact: false,
};
const CHANGE = {
  key: "history",
  title: "Over time",
  unsorted: true,
  cell: ({ items }) => supportsOf(items) && sparkline(supportsOf(items)),
};
const TRENDS = {
  rising: ["What is rising", "Common now, and rare in the stream's earlier baskets."],
  fading: ["What is fading", "Common in the stream's earlier baskets, and rare now."],
};

function supportsOf(items) {
  const same = (row) =>
    row.items.length === items.length && row.items.every((item) => items.includes(item));
  return opened(data.stream.history).rows.find(same)?.supports;
}

/** A chart of those of the itemsets whose history the page has, or nothing if it has none. */
export function historyOf(itemsets) {
  const series = itemsets
    .filter(supportsOf)
    .slice(0, MOST_LINES)
    .map((items) => ({ name: () => itemLinks(items), figures: supportsOf(items) }));
  if (!series.length) return null;
  const { times, batches } = data.stream;
  const across = times
    ? { title: "Date", places: times, text: dates(times.at(-1) - times[0]) }
    : { title: "Batch", places: batches, text: whole };
  return lines(across, { title: "Share of baskets", text: roundPercent }, series);
}

function trendCard(trend) {
  const trends = opened(data.stream.trends);
  const rows = trends.rows.filter((row) => row.trend === trend);
  if (!rows.length) {
    return card(
      trend,
      ...TRENDS[trend],
      absent(trends.rows.length ? `Nothing is ${trend}.` : trends.absent),
    );
  }
  const more = rows.length - FIRST_ROWS;
  return card(
    trend,
    ...TRENDS[trend],
    historyOf(rows.map((row) => row.items)),
    table([ITEMS, CHANGE, EARLIER, NOW], rows.slice(0, FIRST_ROWS)),
    trends.notes.map(note),
    more > 0 && onward(plural(more, "more trend"), "trends"),
  );
}

export function streamCards({ items }) {
  const { history } = data.stream;
  const chart = historyOf(items.rows.map((row) => row.items));
  return [
    Object.keys(TRENDS).map(trendCard),
    card(
      "wide.history",
      "The commonest items over time",
      "Each point is the share of the baskets that arrived since the point before it.",
      chart ?? absent(history.absent),
      history.notes.map(note),
    ),
  ];
}

export function trendsView() {
  const listing = opened(data.stream.trends);
  const trend = { key: "trend", title: "Trend", cell: (row) => row.trend };
  const columns = [ITEMS, trend, CHANGE, EARLIER, NOW];
  return card(
    "wide.explorer",
    "Trends",
    "Items and combinations that are common now and were rare earlier, or the reverse.",
    listing.rows.length
      ? explorer({ listing, columns, noun: "trend", sortedBy: "support" })
      : absent(listing.absent),
  );
}
