"""Turn a page into one HTML file that needs no network."""

import html
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from burnish.messages import Face, Message, current_language, speaking_to
from burnish.report.page import MOST_ROWS, Block, Chart, Page, first_of, shown

MARKUP_KEYS = ("hovertemplate", "texttemplate")
# The words of a long table's controls. The page's script fills in the figures.
PAGING = {
    "search": Message("Search"),
    "previous": Message("Previous"),
    "next": Message("Next"),
    "range": Message("{first}–{last} of {total}", first="{first}", last="{last}", total="{total}"),
    "none": Message("No row matches."),
}
_AXIS = {
    "automargin": True,
    "gridcolor": "#e9ecef",
    "zerolinecolor": "#ced4da",
    "title": {"standoff": 10},
}
_FONTS = 'system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
_COLOURS = ["#b4561f", "#2a6f97", "#4c956c", "#8e5ea2", "#d9a404", "#c2456b", "#3aa6a6", "#6c757d"]
CHART_THEME = {
    "font": {"family": _FONTS, "size": 13, "color": "#1f2933"},
    "colorway": _COLOURS,
    "margin": {"t": 30, "r": 15, "b": 45, "l": 50},
    "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}
# Plotly would name months in English, whatever the page's language.
_DATE_FORMATS = {"month": "%Y-%m", "dayMonth": "%m-%d", "dayMonthYear": "%Y-%m-%d"}
CHART_CONFIG = {"locale": "iso", "locales": {"iso": {"format": _DATE_FORMATS}}}


def write_page(build: Callable[[], Page], path: Path) -> None:
    """Build a report, and write it as one file."""
    path.write_text(as_html(build), encoding="utf-8")


def as_html(build: Callable[[], Page]) -> str:
    """Build a report in the words of a page, with Plotly inside it if it has a chart."""
    with speaking_to(Face.PAGE):
        return _html(build())


def _html(page: Page) -> str:
    charted = any(isinstance(b, Chart) for section in page.sections for b in section.blocks)
    plotly = (files("plotly") / "package_data/plotly.min.js").read_text("utf-8") if charted else ""
    template = _templates().get_template("page.html")
    return template.render(page=page, plotly=plotly, language=current_language(), words=PAGING)


def fragment(blocks: Sequence[Block]) -> str:
    """Text, figures and tables as HTML for a notebook's cell."""
    still = [block for block in blocks if not isinstance(block, Chart)]
    return _templates().get_template("fragment.html").render(blocks=still)


def plotly_figure(chart: Chart) -> dict[str, Any]:
    """A chart as the plain JSON that Plotly draws, in burnish's look."""
    layout = {"template": {"layout": CHART_THEME}, **chart.layout}
    return {"data": _inert(chart.traces), "layout": _inert(layout), "config": CHART_CONFIG}


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("burnish.report", "assets"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"shown": shown, "inert": _inert, "kind": lambda b: type(b).__name__}
    templates.filters["plotly_figure"] = plotly_figure
    templates.globals |= {"first_of": first_of, "most_rows": MOST_ROWS}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates


def _inert(value: object) -> object:
    """Plain JSON whose strings Plotly draws as they are. It would otherwise obey tags in them."""
    if isinstance(value, np.ndarray | np.generic):
        return _inert(value.tolist())
    if isinstance(value, Mapping):
        return {key: item if key in MARKUP_KEYS else _inert(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_inert(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    return html.escape(str(value), quote=False)
