"""A series on a chart that zooms, beside its faults, each of which is decided with a click."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from burnish.app.form import Form
from burnish.app.frame import Frame
from burnish.app.results import download_menu, result_of
from burnish.app.tools.sensors.chart import ZoomingChart
from burnish.app.tools.sensors.faults import FaultList
from burnish.app.tools.sensors.verdicts import TOOL, Decided, FoundFaults, decide, save_verdict
from burnish.app.widgets import blocks, box, button, heading, icon_button, text
from burnish.messages import Message, Words
from burnish.outputs import Output
from burnish.report.page import Bullets


class FaultReview:
    """The screen of a finished search for faults."""

    def __init__(self, frame: Frame, found: FoundFaults, on_settings: Callable[[], None]) -> None:
        self._frame, self._project = frame, frame.project
        self._found, self._on_settings = found, on_settings
        repairs = found.repaired.repairs
        worst = max(range(len(repairs)), key=lambda at: len(repairs[at].faults))
        self._form = Form(self._project, TOOL, {"series": worst, "neighbours": True})
        self._decided: Decided

    async def draw(self) -> None:
        """Draw the series that was last in view, or else the one with the most faults."""
        if not await self._decide():
            return
        with box("toolbar"):
            self._draw_toolbar()
        with box("split"):
            with box("fill"):
                self._chart = ZoomingChart(on_mark=self._choose)
                with box("line chart-foot"):
                    self._totals = text("", "aside grow")
                    icon_button("zoom_out", Message("Zoom out"), self._chart.zoom_out)
                    button(Message("Whole series"), self._chart.zoom_to_whole, quiet=True)
            with box("panel faults"):
                self._list = FaultList(on_choice=self._choose, on_verdict=self._judge)
                blocks([Bullets(self._found.repaired.messages)]).classes("aside small-print")
        await self._show_series(is_new=True)

    def _draw_toolbar(self) -> None:
        heading(Message("Sensor repair")).classes("toolbar-title")
        repairs = self._found.repaired.repairs
        names: dict[Any, Words] = {
            at: Message.plural(
                "{name} ({count:,} fault)",
                "{name} ({count:,} faults)",
                count=len(repair.faults),
                name=repair.series.name,
            )
            for at, repair in enumerate(repairs)
        }
        series = self._form.select("series", Message("Series"), names).classes("series")
        series.on_value_change(partial(self._show_series, is_new=True))
        self._neighbours = self._form.checkbox("neighbours", Message("Show neighbours up close"))
        self._neighbours.on_value_change(partial(self._show_series, is_new=False))
        box("grow")
        button(Message("Change the settings"), self._on_settings, quiet=True)
        download_menu(
            {
                Message("The repaired log, for Excel"): partial(self._output, ".xlsx", 0),
                Message("The repaired log, as CSV"): partial(self._output, ".csv", 0),
                Message("The ledger of changes"): partial(self._output, ".csv", 1),
                Message("The report"): partial(self._output, ".csv", 2),
            }
        )

    async def _decide(self) -> bool:
        """Bring the repair up to date with the saved verdicts. False means that it says why not."""
        verdicts = self._project.kept(TOOL).get("verdicts", [])
        work = partial(decide, self._project, self._found, verdicts)
        inputs = self._project.data, self._found.keywords, verdicts
        decided = await result_of(self._project, "verdicts", inputs, work, Message("Mending"))
        if decided:
            self._decided = decided
        return decided is not None

    async def _show_series(self, *, is_new: bool) -> None:
        at = self._form["series"]
        view = self._decided.views[at]
        facts = view.repair.facts
        totals = Message(
            "{readings:,} readings: {mended:,} mended, {doubtful:,} flagged but kept. Drag to zoom "
            "in, and click a triangle to see its fault.",
            readings=facts["readings"],
            mended=facts["mended"],
            doubtful=facts["doubtful"],
        )
        self._totals.set_text(str(totals))
        self._neighbours.set_visibility(bool(view.repair.neighbours))
        self._list.show(self._decided.faults.filter(series=at), is_new=is_new)
        await self._chart.show(view, self._form["neighbours"], is_new=is_new)

    async def _choose(self, fault: int) -> None:
        self._list.choose(fault)
        await self._chart.choose(fault)

    async def _judge(self, faults: pl.DataFrame, mend: bool) -> None:
        save_verdict(self._project, faults, mend)
        with self._frame.notices.clear():
            is_decided = await self._decide()
        if is_decided:
            await self._show_series(is_new=False)

    def _output(self, suffix: str, which: int) -> Output:
        name = f"{self._project.data[0].stem}.repaired{suffix}"
        return self._decided.repaired.outputs(self._project.download_path(name))[which]
