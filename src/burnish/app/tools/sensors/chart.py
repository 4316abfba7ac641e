"""A chart that asks the server for the stretch in view, so that a log of any length is quick."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from nicegui import ui
from nicegui.events import GenericEventArguments

from burnish.app.results import figure
from burnish.jobs.repair.view import SeriesView
from burnish.report.page import Chart

CONFIG = {"doubleClick": "autosize", "showTips": False}
MOST_BESIDE_NEIGHBOURS = 2000  # readings in view: with more, the curves only hide each other
# A drag gives the axis' new ends, and a double click none. A resized window gives neither event.
ON_ZOOM = """(change) => {
  if ("xaxis.range[0]" in change) emit([change["xaxis.range[0]"], change["xaxis.range[1]"]]);
  else if (change["xaxis.autorange"]) emit([]);
}"""
ON_CLICK = """(click) => {
  const mark = click.points.find((point) => point.data.name === "faults");
  if (mark) emit(mark.customdata);
}"""


class ZoomingChart:
    """One series. `on_mark` is given the number, within the series, of a fault that is clicked."""

    def __init__(self, on_mark: Callable[[int], Awaitable[None]]) -> None:
        blank = Chart([], {"xaxis": {"visible": False}, "yaxis": {"visible": False}})
        self._plot = ui.plotly(figure(blank, **CONFIG)).classes("series-chart")
        self._plot.on("plotly_relayout", self._zoomed, js_handler=ON_ZOOM)
        self._plot.on("plotly_click", lambda event: on_mark(event.args), js_handler=ON_CLICK)
        self._view: SeriesView
        self._window = range(0)
        self._chosen: int | None = None
        self._neighbours = True
        self._n_asked = 0

    async def show(self, view: SeriesView, neighbours: bool, *, is_new: bool) -> None:
        """Draw a series. Unless it `is_new`, the zoom and the chosen fault stay."""
        self._view, self._neighbours = view, neighbours
        if is_new:
            self._chosen = None
        await self._draw(view.whole if is_new else self._window)

    async def choose(self, fault: int) -> None:
        """Zoom in on a fault, and shade it."""
        self._chosen = fault
        await self._draw(self._view.around(fault))

    async def zoom_out(self) -> None:
        """Show three times as much."""
        window, whole = self._window, self._view.whole
        await self._draw(whole[max(window.start - len(window), 0) : window.stop + len(window)])

    async def zoom_to_whole(self) -> None:
        """Show every reading."""
        await self._draw(self._view.whole)

    async def _zoomed(self, event: GenericEventArguments) -> None:
        await self._draw(self._view.between(*event.args) if event.args else self._view.whole)

    async def _draw(self, window: range) -> None:
        self._window = window
        self._n_asked = asked = self._n_asked + 1
        view, chosen = self._view, self._chosen
        neighbours = self._neighbours and len(window) <= MOST_BESIDE_NEIGHBOURS

        def drawn() -> dict[str, Any]:
            return figure(view.chart(window, chosen, neighbours), **CONFIG)

        latest = await asyncio.to_thread(drawn)
        if asked == self._n_asked and not self._plot.is_deleted:
            self._plot.update_figure(latest)
