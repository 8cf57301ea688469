// The report's charts. Each is drawn only if the page has a place for it.
const data = JSON.parse(document.getElementById("data").textContent);
const [TEAL, AMBER, SOFT, GRID] = ["#0f766e", "#d97706", "#5a6b76", "#edf1f4"];
const SERIES = [TEAL, AMBER, "#2563eb", "#be185d", "#65a30d", "#7c3aed", "#0ea5e9", "#57534e"];
const GRAPH_RULES = 16;

const lifts = data.rules.map((rule) => rule.lift);
const liftColours = {
  colorscale: [[0, "#a7dcd2"], [0.35, "#1b9e92"], [0.7, "#27498f"], [1, "#8a1c7c"]],
  cmin: Math.min(...lifts),
  cmax: Math.max(...lifts),
};

// Plotly reads tags in any text, so a label reaches it only through here.
function inert(label, room = 120) {
  const letters = [...label.replace(/\s/g, " ")];
  // Similar products differ at either end of their names, so the middle goes.
  if (letters.length > room) letters.splice(Math.floor(room * 0.55), letters.length - room + 1, "…");
  return letters.join("").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const percent = (share) => `${(share * 100).toPrecision(3)}%`;
const grouped = (count) => count.toLocaleString("en");
const together = (items) => items.join(" + ");
const room = (id, share) => Math.floor((document.getElementById(id).clientWidth * share) / 6.5);

function described(rule) {
  return (
    `<b>${inert(together(rule.antecedent))}<br>→ ${inert(together(rule.consequent))}</b><br>` +
    `support ${percent(rule.support)}, confidence ${percent(rule.confidence)}, ` +
    `lift ${rule.lift.toFixed(2)}`
  );
}

function axis(title, more) {
  const text = { text: title, standoff: 8 };
  return { title: text, gridcolor: GRID, zeroline: false, automargin: true, ...more };
}

// Labels stand at numbered places, so that none is taken for a date or merged with its like.
function labelAxis(ticktext, places, more) {
  const ticks = { tickvals: places, ticktext, ticklabelstandoff: 6, tickfont: { color: "#16252e" } };
  return axis("", { ...ticks, showgrid: false, fixedrange: true, ...more });
}

function draw(id, traces, layout) {
  const common = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: SOFT },
    margin: { l: 4, r: 4, t: 4, b: 4 },
    hoverlabel: { bgcolor: "white", bordercolor: "#c5d0d6", font: { color: "#16252e" } },
    legend: { orientation: "h", yanchor: "bottom", y: 1.02 },
    showlegend: false,
    height: 380,
  };
  Plotly.react(id, traces, { ...common, ...layout }, { displayModeBar: false, responsive: true });
}

function drawBars(id, rows, color) {
  if (!rows.length) return;
  const places = rows.map((_, place) => -place);
  const labels = rows.map((row) => together(row.items));
  const letters = room(id, 0.52);
  const wrapped = rows.map(({ items }, at) => {
    if (items.length === 1 || labels[at].length <= letters) return [labels[at]];
    const half = Math.ceil(items.length / 2);
    return [together(items.slice(0, half)), `+ ${together(items.slice(half))}`];
  });
  const ticks = wrapped.map((lines) => lines.map((line) => inert(line, letters)).join("<br>"));
  const bars = {
    type: "bar",
    orientation: "h",
    x: rows.map((row) => row.support),
    y: places,
    text: rows.map((row) => percent(row.support)),
    textposition: "outside",
    cliponaxis: false,
    hovertext: rows.map((row, at) => `${inert(labels[at])}<br>${grouped(row.count)} baskets`),
    hoverinfo: "text",
    marker: { color, cornerradius: 3 },
  };
  draw(id, [bars], {
    height: (wrapped.some((lines) => lines.length > 1) ? 38 : 24) * rows.length + 16,
    margin: { l: 4, r: 48, t: 4, b: 4 },
    bargap: 0.3,
    xaxis: { visible: false, fixedrange: true, range: [0, Math.max(...bars.x)] },
    yaxis: labelAxis(ticks, places),
  });
}

function drawPlot(rules) {
  const rising = rules.toSorted((one, other) => one.lift - other.lift); // the strongest on top
  const dots = {
    mode: "markers",
    x: rising.map((rule) => rule.support),
    y: rising.map((rule) => rule.confidence),
    hovertext: rising.map(described),
    hoverinfo: "text",
    marker: {
      ...liftColours,
      color: rising.map((rule) => rule.lift),
      size: 8,
      opacity: 0.85,
      line: { color: "white", width: 0.5 },
      colorbar: { title: { text: "lift" }, thickness: 10, outlinewidth: 0 },
    },
  };
  const spread = Math.max(...dots.x) / Math.min(...dots.x);
  const scale = spread > 8 ? { type: "log", dtick: spread > 100 ? 1 : "D2" } : { type: "linear" };
  draw("plot", [dots], {
    xaxis: axis("support", { ...scale, tickformat: ".3~p" }),
    yaxis: axis("confidence", { tickformat: ".3~p" }),
  });
}

// Three columns: antecedent items, rules and consequent items. Each item sits near its rules.
function drawGraph(listed) {
  const first = listed.slice(0, GRAPH_RULES);
  const ends = [...new Set(first.map((rule) => rule.consequent[0]))];
  const end = (rule) => ends.indexOf(rule.consequent[0]);
  const rules = first.toSorted((one, other) => end(one) - end(other));
  const height = (at, many) => 1 - (at + 0.5) / many;
  const [left, right] = ["antecedent", "consequent"].map((side) => {
    const centre = (item) => {
      const places = rules.flatMap((rule, at) => (rule[side].includes(item) ? [at] : []));
      return places.reduce((sum, at) => sum + at) / places.length;
    };
    const items = [...new Set(rules.flatMap((rule) => rule[side]))];
    items.sort((one, other) => centre(one) - centre(other));
    return new Map(items.map((item, at) => [item, height(at, items.length)]));
  });
  const edge = (x, from, to, color) => ({
    type: "path",
    layer: "below",
    path: `M ${x},${from} C ${x + 0.5},${from} ${x + 0.5},${to} ${x + 1},${to}`,
    line: { color, width: 1.4 },
  });
  const y = rules.map((_, at) => height(at, rules.length));
  const shapes = rules.flatMap((rule, at) => [
    ...rule.antecedent.map((item) => edge(0, left.get(item), y[at], "#b9c5cc")),
    edge(1, y[at], right.get(rule.consequent[0]), "#7cc7bb"),
  ]);
  const nodes = (x, places, marker, more) => ({
    mode: "markers",
    x: places.map(() => x),
    y: places,
    marker,
    hoverinfo: "skip",
    cliponaxis: false,
    ...more,
  });
  const most = Math.max(...rules.map((rule) => rule.support));
  const size = rules.map((rule) => 7 + 11 * Math.sqrt(rule.support / most));
  const ruleMarker = { ...liftColours, color: rules.map((rule) => rule.lift), size, opacity: 1 };
  const side = (items, more) => {
    const ticks = [...items.keys()].map((item) => inert(item, room("graph", 0.3)));
    return labelAxis(ticks, [...items.values()], { range: [0, 1], ...more });
  };
  const arrowhead = { color: TEAL, size: 11, symbol: "triangle-right" };
  draw(
    "graph",
    [
      nodes(0, [...left.values()], { color: SOFT, size: 7 }),
      nodes(1, y, ruleMarker, { hoverinfo: "text", hovertext: rules.map(described) }),
      nodes(2, [...right.values()], arrowhead, { yaxis: "y2" }),
    ],
    {
      shapes,
      height: Math.max(380, 16 * left.size),
      xaxis: { visible: false, fixedrange: true, range: [-0.08, 2.1] },
      yaxis: side(left),
      yaxis2: side(right, { overlaying: "y", side: "right" }),
    },
  );
}

// VISTA logs its majority set, and the certified rule what it has yet to decide.
function drawConvergence(steps) {
  if (!steps.length) return;
  const vista = steps[0].majority !== null;
  const series = (column, name) => ({
    name,
    x: steps.map((step) => step.sample_size),
    y: steps.map((step) => step[column]),
    hovertext: steps.map((step) => `iteration ${step.iteration}`),
  });
  const line = vista ? series("majority", "in the majority set") : series("itemsets", "found");
  const moving = vista ? series("change", "changed") : series("borderline", "borderline");
  const mode = steps.length > 60 ? "lines" : "lines+markers";
  draw("convergence", [{ ...line, mode }, { ...moving, mode }], {
    height: 300,
    colorway: SERIES,
    showlegend: true,
    hovermode: "x unified",
    xaxis: axis("baskets sampled"),
    yaxis: axis("itemsets", { rangemode: "tozero" }),
  });
}

function drawTrends(trends) {
  if (!trends.length) return;
  const lines = trends.map((trend) => ({
    name: inert(together(trend.items), 40),
    x: trend.batches,
    y: trend.supports,
    mode: trend.batches.length > 30 ? "lines" : "lines+markers",
  }));
  draw("trends", lines, {
    colorway: SERIES,
    showlegend: true,
    hovermode: "x unified",
    xaxis: axis("batch"),
    yaxis: axis("support", { tickformat: ".3~p", rangemode: "tozero" }),
  });
}

drawBars("items", data.items, TEAL);
drawBars("itemsets", data.itemsets, "#27498f");
drawConvergence(data.iterations);
drawTrends(data.trends);
