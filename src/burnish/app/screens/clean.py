"""The clean table, with its changes to accept, reject or correct."""

import asyncio
from functools import partial
from typing import Any

import polars as pl
from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.grid.grid import DataGrid
from burnish.app.screens import groups
from burnish.app.screens.cards import CardList, Group
from burnish.app.screens.column import draw_profile, profile_of
from burnish.app.screens.marks import MarkedTable
from burnish.app.screens.parts import History, notes, size_of
from burnish.app.store import edits
from burnish.app.store.record import Correction
from burnish.app.widgets import BLANK, box, button, empty, heading, select, text, toast
from burnish.jobs.clean.result import Cleaned
from burnish.messages import Message

CHANGES, COLUMN = "changes", "column"
HOW_TO_CORRECT = Message("To correct a cell, click it and type.")


async def show(frame: Frame) -> None:
    """Draw the screen."""
    if cleaned := await frame.cleaned():
        frame.refresh = _CleanScreen(frame, cleaned).refresh


class _CleanScreen:
    def __init__(self, frame: Frame, cleaned: Cleaned) -> None:
        self.frame = frame
        self.table = MarkedTable(cleaned, frame.project.settings.decisions)
        self.group: str | None = None  # whose rows alone are on show
        self.row: int | None = None
        self.column: str = cleaned.frame.columns[0]
        self.profiled: tuple[Cleaned, str] | None = None
        with box("split"):
            with box("fill"):
                self._draw_table()
            with box("side"):
                self._draw_panel()

    def _draw_table(self) -> None:
        with box("toolbar"):
            self.size = heading(size_of(self.table.cleaned.table))
            self.passing = text("", "aside")
            self.all_rows = button(Message("Show all rows"), self._show_all, icon="close")
            self.all_rows.classes("small").set_visibility(False)
            box("grow")
            self.history = History(self.frame)
            go_on = partial(self.frame.go, "download")
            button(Message("Download"), go_on, icon="file_download", primary=True)
        self.grid = DataGrid(self.table.view(), on_focus=self._focused, on_edit=self._edited)
        self.grid.on("count", lambda event: self._counted(event.args))
        with box("status-bar").props('role="status"'):
            self.address = text("", "heading-3")
            self.about = text(HOW_TO_CORRECT, "aside grow ellipsis")

    def _draw_panel(self) -> None:
        with ui.tabs() as self.tabs:
            ui.tab(CHANGES, str(Message("Changes")))
            ui.tab(COLUMN, str(Message("Column")))
        self.tabs.set_value(CHANGES).on_value_change(self._show_tab)
        self.tabs.props('no-caps dense align="justify" active-color="primary"')
        with box("panel") as self.changes:
            listed = groups.listed_groups(self.table)
            self.groups = CardList(groups.TABS, listed, groups.card, self._decide, self._show_group)
            hint = Message("burnish found no typo, stray word or odd value in this table.")
            self.nothing = empty("task_alt", Message("Nothing needed changing"), hint)
            self.notes = box("stack")
        self._draw_notes(None)
        with box("panel").set_visibility(False) as self.column_panel:
            self.chooser = select(Message("Column"), [self.column], self.column, with_input=True)
            self.chooser.on_value_change(lambda event: self._go_to_column(event.value))
            self.profile = box("stack")
        with box("status-bar"), self.frame.link("model").classes("next grow"):
            text(Message("Next: predict a column"))
            ui.icon("arrow_forward")

    def _draw_notes(self, earlier: Cleaned | None) -> None:
        cleaned = self.table.cleaned
        self.groups.set_visibility(cleaned.groups.height > 0)
        self.nothing.set_visibility(cleaned.groups.height == 0)
        if earlier is None or earlier.messages != cleaned.messages:
            with self.notes.clear():
                notes(self.frame, cleaned.messages, is_urgent=lambda _: False)

    async def refresh(self, cleaned: Cleaned) -> None:
        """Show the table as it now stands. The grid keeps its place, its sort and its filters."""
        earlier = self.table.cleaned
        if cleaned.table.height != earlier.table.height:
            self.row = None
        self.table = MarkedTable(cleaned, self.frame.project.settings.decisions)
        self.groups.show(groups.listed_groups(self.table))
        self.grid.show(self.table.view(self.group))
        self.size.set_text(str(size_of(cleaned.table)))
        self.history.update()
        self._draw_notes(earlier)
        if self.column not in cleaned.table:
            self.column = cleaned.frame.columns[0]
        self._describe_cell()
        await self._draw_profile()

    async def _decide(self, chosen: list[Group], applied: bool) -> None:
        await self.frame.revise(groups.decided(chosen, applied))

    def _show_group(self, group: Group | None) -> None:
        if self.group is None and group is None:
            return
        self.group = group["id"] if group else None
        self.all_rows.set_visibility(group is not None)
        self.grid.show(self.table.view(self.group))
        if group and group["column"]:
            self.grid.reveal(group["column"])

    def _show_all(self) -> None:
        self.groups.choose(None)
        self.grid.clear_filters()

    def _counted(self, count: int) -> None:
        is_all = count == self.table.cleaned.table.height
        self.all_rows.set_visibility(not is_all or self.group is not None)
        self.passing.set_text("" if is_all else str(Message("{count:,} shown", count=count)))

    async def _show_tab(self) -> None:
        self.changes.set_visibility(self.tabs.value == CHANGES)
        self.column_panel.set_visibility(self.tabs.value == COLUMN)
        await self._draw_profile()

    async def _focused(self, row: int | None, column: str) -> None:
        self.row, self.column = row, column
        self._describe_cell()
        await self._draw_profile()

    async def _go_to_column(self, column: str | None) -> None:
        if column is not None and column != self.column:
            self.grid.reveal(column)
            await self._focused(None, column)

    def _describe_cell(self) -> None:
        """Say where the chosen cell is in the user's file, and what it held there."""
        row, column = self.row, self.column
        if row is None or column not in self.table.cleaned.raw.cells:
            self.address.set_text("")
            self.about.set_text(str(HOW_TO_CORRECT))
            return
        self.address.set_text(" / ".join(filter(None, self.table.place(row, column).values())))
        marks = self.table.marks(pl.Series([row]))
        note = next((m.note for m in reversed(marks) if m.column in (column, None)), None)
        saved = Message("Saved as: {text}", text=self.table.saved(row, column) or BLANK)
        self.about.set_text(note.replace("\n", "  ·  ") if note else str(saved))

    async def _draw_profile(self) -> None:
        cleaned, column = self.table.cleaned, self.column
        if self.tabs.value != COLUMN or self._is_profiled(cleaned, column):
            return
        self.profiled = cleaned, column
        self.chooser.set_options(cleaned.table.columns, value=column)
        profile = await asyncio.to_thread(profile_of, cleaned, column)
        if self._is_profiled(cleaned, column) and not self.profile.is_deleted:
            with self.profile.clear():
                draw_profile(self.frame, cleaned, profile)

    def _is_profiled(self, cleaned: Cleaned, column: str) -> bool:
        return bool(self.profiled and self.profiled[0] is cleaned and self.profiled[1] == column)

    async def _edited(self, row: int, column: str, typed: str) -> None:
        raw = self.table.cleaned.raw
        if column not in raw.cells:
            toast(Message("burnish added this column, so its cells cannot be corrected."))
            self.grid.show(self.grid.view)
            return
        # The file and the sheet are always kept, since more files may be stacked later.
        alone: dict[str, Any] = {"file": self.frame.project.data[0].name, "sheet": raw.sheet}
        correction = Correction(
            column=column,
            before=self.table.saved(row, column),
            after=typed.strip() or None,
            **alone | self.table.place(row, column),
        )
        await self.frame.revise(edits.correct(correction))
