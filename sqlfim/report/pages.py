"""Contents as HTML: one file with its data, script and styles inside, and a notebook's card."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from html import escape
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from sqlfim.analysis.result import Result
from sqlfim.errors import ConflictError
from sqlfim.report.contents import Contents

CARD_ROWS = 10

_files = PackageLoader("sqlfim.report", "page")
_templates = Environment(loader=_files, autoescape=True, undefined=StrictUndefined)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


@dataclass(frozen=True, repr=False)
class Page:
    """A report that is in no file. A notebook shows it inline."""

    html: str

    def __repr__(self) -> str:
        return "<Report: a notebook shows it inline, and report('report.html') writes it to a file>"

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and script apart from the notebook's.
        return (
            f'<iframe title="Report" srcdoc="{escape(self.html)}" '
            'sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 820px; border: 1px solid #e0e7eb"></iframe>'
        )


def html_of(contents: Contents) -> str:
    template = _templates.get_template("report.html")
    return template.render(cover=contents.cover, data=contents.as_json(), modules=_modules())


def card(summary: str, listing: Callable[[], Result]) -> str:
    """The summary and the first itemsets, as a notebook shows them."""
    lines = "".join(f"<p>{escape(line)}</p>\n" for line in summary.split("\n"))
    try:
        return lines + listing().table(CARD_ROWS).html()
    except ConflictError:  # the summary says why there are none
        return lines


@cache
def _modules() -> dict[str, str]:
    """The script's files as data addresses, so that they can import each other within one page."""
    scripts = _templates.list_templates(extensions=["js"])
    sources = {name: _files.get_source(_templates, name)[0] for name in scripts}
    return {
        name.removeprefix("script/"): "data:text/javascript;charset=utf-8," + quote(source)
        for name, source in sources.items()
    }
