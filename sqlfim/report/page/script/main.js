// Starts the page: its tabs, the figures in its header, and the view that the address asks for.
import { addressOf, route } from "address.js";
import { data, isSegmented, openedPart, partNamed } from "data.js";
import { fact, fill, html } from "dom.js";
import { inflected, whole } from "figures.js";
import { addressOfItem } from "parts/items.js";
import { picker } from "parts/picker.js";
import { copySelection } from "spreadsheet.js";
import { comparisonView, itemInComparison } from "views/comparison.js";
import { itemView } from "views/item.js";
import { combinationsView, itemsView } from "views/itemsets.js";
import { overview } from "views/overview.js";
import { rulesView } from "views/rules.js";
import { samplingChart } from "views/sampling.js";
import { segmentSwitch, segmentsView } from "views/segments.js";
import { trendsView } from "views/stream.js";

const byId = (id) => document.getElementById(id);

/** The views that this page has. The first is the one that it opens with. */
function viewsOf({ comparison, stream, parts }) {
  if (comparison) {
    return [
      { name: "differences", tab: "Differences", draw: comparisonView },
      { name: "item", draw: itemInComparison },
    ];
  }
  return [
    { name: "overview", tab: "Overview", draw: overview },
    stream && { name: "trends", tab: "Trends", draw: trendsView },
    { name: "items", tab: "Items", draw: itemsView },
    { name: "item", draw: itemView },
    { name: "combinations", tab: "Combinations", draw: combinationsView },
    { name: "rules", tab: "Rules", draw: rulesView },
    parts.length > 1 && { name: "segments", tab: "Segments", draw: segmentsView },
  ].filter(Boolean);
}

/** The totals of the part that is open. What is not known is left out, and never shown as 0. */
function totals(part) {
  const figures = [
    [part.baskets, "basket", data.stream ? " in the window" : ""],
    [part.items.total, "common item"],
    [part.combinations.total, "combination"],
    [part.rules.total, "rule"],
  ];
  return figures
    .filter(([count]) => count !== null)
    .map(([count, noun, more = ""]) => fact(whole(count), inflected(count, noun) + more));
}

const views = viewsOf(data);

function open(choices) {
  const view = views.find(({ name }) => name === choices.get("view")) ?? views[0];
  const part = partNamed(choices.get("segment")) ?? data.parts[0];
  const tabLink = (each) => {
    const ariaCurrent = each === view ? "page" : null;
    return each.tab && html("a", { href: addressOf(each.name), ariaCurrent }, each.tab);
  };
  fill(byId("tabs"), views.map(tabLink));
  if (part) fill(byId("totals"), totals(openedPart(part)));
  if (isSegmented) fill(byId("switch"), "Segment", segmentSwitch("segment", "Segment", part));
  fill(byId("view"), view.draw(part, choices));
}

const finder = { name: "find", ariaLabel: "Find an item", placeholder: "Find an item" };
fill(
  byId("finder"),
  picker(finder, (item) => location.assign(addressOfItem(item))),
);
if (data.sampling) fill(byId("sampling"), samplingChart(data.sampling));
document.addEventListener("copy", copySelection);
route(["view", "segment", "label", "against", "all"], open);
