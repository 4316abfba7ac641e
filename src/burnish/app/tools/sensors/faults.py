"""A series' faults as a list, each with the two buttons that decide it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import polars as pl
from nicegui import ui

from burnish.app.form import segments
from burnish.app.widgets import box, button, empty, icon_button, text
from burnish.cells.text import as_text
from burnish.messages import Message, term
from burnish.signals.log.changes import SIGNS

PAGE = 6  # fits a small laptop without scrolling
SIGNS_BY_LABEL = {kind.label: sign for kind, sign in SIGNS.items()}
IS_DOUBTFUL = pl.col("action") == "flagged"  # as it was found, so that a verdict moves no line


class FaultList:
    """The doubtful faults, or the sure ones, a page at a time.

    `on_choice` is given a fault's number within the series. `on_verdict` is given some of the rows
    that were shown, and whether to mend them.
    """

    def __init__(
        self,
        on_choice: Callable[[int], Awaitable[None]],
        on_verdict: Callable[[pl.DataFrame, bool], Awaitable[None]],
    ) -> None:
        self._on_choice, self._on_verdict = on_choice, on_verdict
        self._box = box("stack")
        self._faults = pl.DataFrame()
        self._doubtful, self._page = True, 0
        self._chosen: int | None = None
        self._lines: dict[int, tuple[ui.element, ui.button, ui.button]] = {}

    def show(self, faults: pl.DataFrame, *, is_new: bool) -> None:
        """List a series' faults. Unless it `is_new`, only their verdicts have changed."""
        self._faults = faults.with_row_index("number").with_columns(doubtful=IS_DOUBTFUL)
        if is_new:
            self._chosen = None
            self._turn(doubtful=self._faults["doubtful"].any(), page=0)
        else:
            self._mark()

    def choose(self, number: int) -> None:
        """Highlight a fault, on whichever page it is."""
        self._chosen = number
        if number in self._lines:
            self._mark()
            return
        doubtful = self._faults["doubtful"][number]
        place = self._faults.filter(doubtful=doubtful)["number"].index_of(number)
        self._turn(doubtful=doubtful, page=(place or 0) // PAGE)

    def _turn(self, *, doubtful: bool, page: int) -> None:
        self._doubtful, self._page = doubtful, page
        self._lines = {}
        listed = self._faults.filter(doubtful=doubtful)
        with self._box.clear():
            if self._faults.is_empty():
                empty("check_circle_outline", Message("No faults in this series"))
                return
            self._draw_tabs()
            with box("fault-list"):
                for fault in listed.slice(page * PAGE, PAGE).iter_rows(named=True):
                    self._draw_line(fault)
            if listed.height > 1:
                self._draw_foot(listed)
        self._mark()

    def _draw_tabs(self) -> None:
        n_doubtful = int(self._faults["doubtful"].sum())
        tabs = {
            True: Message("Doubtful ({count:,})", count=n_doubtful),
            False: Message("Certain ({count:,})", count=len(self._faults) - n_doubtful),
        }
        made = segments(tabs, self._doubtful, lambda tab: self._turn(doubtful=tab.value, page=0))
        made.props("spread")

    def _draw_line(self, fault: dict[str, Any]) -> None:
        number = fault["number"]
        with box("fault") as line:
            with ui.element("button").on("click", partial(self._on_choice, number)):
                points = Message.plural(
                    "{kind}, {count:,} reading",
                    "{kind}, {count:,} readings",
                    count=fault["points"],
                    kind=term(fault["kind"]),
                )
                text(points, "heading-3")
                text(_when(fault), "aside")
                text(SIGNS_BY_LABEL[fault["kind"]], "aside sign")
            mend = button(Message("Mend it"), partial(self._judge_one, number, True))
            keep = button(Message("Keep it"), partial(self._judge_one, number, False))
        for each in (mend.classes("small mend"), keep.classes("small keep")):
            if fault["kind"] == "missing" and fault["action"] == "left missing":
                each.disable().props["title"] = str(Message("This gap is too long to fill"))
        self._lines[number] = line, mend, keep

    def _draw_foot(self, listed: pl.DataFrame) -> None:
        first, turn = self._page * PAGE, partial(self._turn, doubtful=self._doubtful)
        with box("line"):
            button(Message("Mend all"), partial(self._on_verdict, listed, True), quiet=True)
            button(Message("Keep all"), partial(self._on_verdict, listed, False), quiet=True)
            box("grow")
            if listed.height <= PAGE:
                return
            last = min(first + PAGE, listed.height)
            text(f"{first + 1:,}–{last:,}", "aside")
            back = icon_button(
                "chevron_left", Message("Earlier faults"), partial(turn, page=self._page - 1)
            )
            on = icon_button(
                "chevron_right", Message("Later faults"), partial(turn, page=self._page + 1)
            )
            back.set_enabled(first > 0)
            on.set_enabled(last < listed.height)

    async def _judge_one(self, number: int, mend: bool) -> None:
        self._press(number, mend)  # at once, since a long log takes a moment to follow
        await self._on_verdict(self._faults[number], mend)

    def _mark(self) -> None:
        """Press the button of each line's state. Nothing is redrawn, so the focus stays."""
        for number, (line, *_) in self._lines.items():
            verdict = self._faults["mend"][number]
            if verdict is None and self._faults["action"][number] == "mended":
                verdict = True
            self._press(number, verdict)
            line.props["aria-current"] = str(number == self._chosen).lower()

    def _press(self, number: int, verdict: bool | None) -> None:
        _, mend, keep = self._lines[number]
        mend.props["aria-pressed"] = str(verdict is True).lower()
        keep.props["aria-pressed"] = str(verdict is False).lower()


def _when(fault: dict[str, Any]) -> Message | str:
    if fault.get("start_time") is None:
        return Message("From reading {number:,}", number=fault["start"] + 1)
    return str(as_text(pl.Series([fault["start_time"]])).item())
