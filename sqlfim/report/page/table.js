// The rule table. Its search and its order also choose what the plot and the graph show.
function showRules() {
  const PAGE = 15;
  const columns = [
    { key: "antecedent", title: "If" },
    { key: "consequent", title: "Then" },
    { key: "lift", title: "Lift", text: (lift) => lift.toFixed(2) },
    { key: "confidence", title: "Confidence", text: (share) => `${(share * 100).toFixed(1)}%` },
    { key: "support", title: "Support", text: percent },
    { key: "count", title: "Baskets", text: grouped },
    { key: "leverage", title: "Leverage", text: (share) => share.toFixed(4) },
    { key: "p_value", title: "p-value", text: (p) => (p < 0.001 ? "< 0.001" : p.toFixed(3)) },
  ].filter((column) => data.rules[0][column.key] !== null);
  const [search, more, shown] = ["search", "more", "shown"].map((id) => document.getElementById(id));
  const [head, body] = document.querySelectorAll("#rules thead tr, #rules tbody");
  let [order, falling, length, found] = [columns[2], true, PAGE, []];

  // Labels enter the page only as text nodes.
  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  function cell(rule, { key, text }) {
    if (text) return element("td", "number", text(rule[key]));
    return element("td", key, ...rule[key].map((item) => element("bdi", "", item)));
  }

  function list() {
    const row = (rule) => element("tr", "", ...columns.map((column) => cell(rule, column)));
    body.replaceChildren(...found.slice(0, length).map(row));
    shown.textContent = `${body.children.length} of ${grouped(found.length)} rules`;
    more.hidden = length >= found.length;
  }

  function choose() {
    const words = search.value.toLowerCase().split(/\s+/);
    const compare = order.text
      ? (one, other) => one - other
      : (one, other) => together(one).localeCompare(together(other));
    found = data.rules.filter((rule) => {
      const labels = [...rule.antecedent, ...rule.consequent].join("\n").toLowerCase();
      return words.every((word) => labels.includes(word));
    });
    found.sort((one, other) => compare(one[order.key], other[order.key]) * (falling ? -1 : 1));
    for (const column of columns) {
      column.heading.ariaSort = column === order ? (falling ? "descending" : "ascending") : null;
    }
    length = PAGE;
    list();
    drawPlot(found);
    drawGraph(found);
  }

  for (const column of columns) {
    const button = element("button", "", column.title);
    button.onclick = () => {
      falling = column === order ? !falling : Boolean(column.text) && column.key !== "p_value";
      order = column;
      choose();
    };
    column.heading = element("th", column.text ? "number" : "", button);
    head.append(column.heading);
  }
  let typing;
  search.oninput = () => {
    clearTimeout(typing); // charts are redrawn once the keys pause
    typing = setTimeout(choose, 120);
  };
  more.onclick = () => {
    length *= 3;
    list();
  };
  document.getElementById("items")?.on("plotly_click", ({ points }) => {
    search.value = data.items[points[0].pointIndex].items[0];
    choose();
    document.getElementById("plot").scrollIntoView({ behavior: "smooth" });
  });
  choose();
}

if (data.rules.length) showRules();
