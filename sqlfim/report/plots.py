"""One of the page's charts as a Plotly figure, for a notebook or a slide."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sqlfim.errors import ConflictError, ParameterError
from sqlfim.report.contents import Contents, Listing, titles_of
from sqlfim.report.options import Chart

BARS, LINES = 15, 8
_COLOURS = ["#0f766e", "#d97706", "#2563eb", "#be185d", "#4d7c0f", "#7c3aed", "#0369a1", "#57534e"]
_LIFT_COLOURS = ["#9fd8cd", "#1b9e92", "#27498f", "#8a1c7c"]
_SHARE = {"tickformat": ".3~%"}


def figure(contents: Contents, chart: Chart) -> go.Figure:
    """The chart of the first part of the contents."""
    draw = {
        Chart.rules: _rules,
        Chart.items: lambda contents: _bars(contents, contents.parts[0].items),
        Chart.combinations: lambda contents: _bars(contents, contents.parts[0].combinations),
        Chart.convergence: _convergence,
        Chart.history: _history,
    }
    segment = contents.parts[0].segment
    title = contents.cover.title + ("" if segment is None else f", {segment or '(missing)'}")
    title += f": {chart}" + (" (estimates)" if contents.estimated else "")
    layout = {"title": _inert(title), "template": "plotly_white", "colorway": _COLOURS}
    return draw[chart](contents).update_layout(layout)


def _rules(contents: Contents) -> go.Figure:
    rules = _rows(contents.parts[0].rules)
    sides = zip(
        *(_titles(contents, rules[side]) for side in ("antecedent", "consequent")), strict=True
    )
    rising = np.argsort(rules["lift"], kind="stable")  # so that the strongest are drawn on top
    dots = go.Scattergl(
        mode="markers",
        x=np.array(rules["support"])[rising],
        y=np.array(rules["confidence"])[rising],
        text=np.array([f"{left} → {right}" for left, right in sides], object)[rising],
        marker={
            "color": np.array(rules["lift"])[rising],
            "colorscale": _LIFT_COLOURS,
            "colorbar": {"title": "lift"},
        },
        hovertemplate="%{text}<br>support %{x}, confidence %{y}, lift %{marker.color:.2f}",
        name="",
    )
    support, confidence = {"title": "support", "type": "log"}, {"title": "confidence"}
    return go.Figure(dots, {"xaxis": support | _SHARE, "yaxis": confidence | _SHARE})


def _bars(contents: Contents, listing: Listing) -> go.Figure:
    rows = _rows(listing, BARS)
    bars = go.Bar(x=rows["support"], y=_titles(contents, rows["items"]), orientation="h")
    if "support_low" in rows:
        bars.error_x = {
            "array": np.subtract(rows["support_high"], rows["support"]),
            "arrayminus": np.subtract(rows["support"], rows["support_low"]),
        }
    # As categories, labels are not taken for numbers or dates.
    labels = {"type": "category", "autorange": "reversed"}
    return go.Figure(bars, {"xaxis": {"title": "support"} | _SHARE, "yaxis": labels})


def _convergence(contents: Contents) -> go.Figure:
    if not contents.sampling:
        raise ParameterError("Only a certified or a VISTA run has a chart of its convergence.")
    sizes, series = contents.sampling["sizes"], contents.sampling["series"]
    lines = [go.Scatter(x=sizes, y=counts, name=name) for name, counts in series.items()]
    return go.Figure(lines, {"xaxis_title": "baskets sampled", "yaxis_title": "itemsets"})


def _history(contents: Contents) -> go.Figure:
    if not (stream := contents.stream):
        raise ParameterError("Only a stream has a chart of its history.")
    history = _rows(stream["history"])
    supports = dict(zip(map(tuple, history["items"]), history["supports"], strict=True))
    items = _rows(contents.parts[0].items, LINES)["items"]
    places = np.array(stream["times"], "datetime64[ms]") if stream["times"] else stream["batches"]
    lines = [
        go.Scatter(x=places, y=supports[tuple(labels)], name=title)
        for labels, title in zip(items, _titles(contents, items), strict=True)
    ]
    across = "time" if stream["times"] else "batch"
    return go.Figure(lines, {"xaxis_title": across, "yaxis": {"title": "support"} | _SHARE})


def _rows(listing: Listing, many: int | None = None) -> dict[str, list[Any]]:
    """The first rows, by column. An empty chart would hide why there are none."""
    if not len(listing.rows):
        raise ConflictError(f"There is nothing to draw. {listing.absent}")
    return dict(listing.rows.slice(0, many).to_pydict())


def _titles(contents: Contents, itemsets: list[list[str]]) -> list[str]:
    titles = titles_of([label for labels in itemsets for label in labels], contents.names)
    return [_inert(" + ".join(titles[label] for label in labels)) for labels in itemsets]


def _inert(text: str) -> str:
    """Plotly reads tags in any text."""
    return escape(text, quote=False)
