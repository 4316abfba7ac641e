"""The sheet as it was saved, with its header and what was set aside marked."""

import asyncio
from pathlib import Path
from typing import Any

import polars as pl
from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.grid.grid import DataGrid
from burnish.app.grid.view import Mark, View
from burnish.app.screens.sheet.choices import FILE_ON_SHOW, SHEET_ON_SHOW, draw_tabs, draw_toolbar
from burnish.app.screens.sheet.findings import FindingsPanel, draw_question
from burnish.app.store import edits
from burnish.app.store.tables import NamedFile
from burnish.app.widgets import box, empty, text
from burnish.app.work import Job, wait
from burnish.errors import BurnishError, Cancelled, ColumnError
from burnish.files.preview import Preview
from burnish.jobs.preview import preview
from burnish.messages import Message


async def show(frame: Frame) -> None:
    """Draw the screen."""
    await _SheetScreen(frame).draw()


class _SheetScreen:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.project = frame, frame.project
        self.options = self.project.settings.options
        files = self.project.data
        chosen = self.project.memory.get(FILE_ON_SHOW)
        self.file: Path = chosen if chosen in files else files[0]
        self.sheet: Preview | None = None
        self.grid: DataGrid | None = None
        self.refusal: BurnishError | None = None
        self.findings: FindingsPanel | None = None

    async def draw(self) -> None:
        toolbar = box("toolbar")
        with box("split"):
            cells, panel = box("fill"), box("panel")

        async def draw_sheet() -> None:
            with cells:
                await self._draw_cells()
            with toolbar:
                draw_toolbar(self.frame, self.file, self.sheet)

        async def clean() -> None:
            with panel:
                try:
                    self.findings = FindingsPanel(self.frame, await self.frame.cleaned_or_error())
                except Cancelled as error:
                    self.frame.show_failure(error)
                except BurnishError as error:
                    self.refusal = error

        await asyncio.gather(draw_sheet(), clean())
        if self.refusal:
            with panel:
                draw_question(self.frame, self.refusal, self.sheet)
        if self.grid and (letter := self._doubted_letter()):
            self.grid.show(self.grid.view)
            self.grid.reveal(letter)

    async def _draw_cells(self) -> None:
        options = {name: self.options.get(name) for name in edits.FINDING_THE_TABLE}
        if recipe := self.project.settings.recipe:
            options["recipe"] = self.project.folder / recipe
        if self.options.get("all_sheets"):
            options["sheet"] = self.project.memory.get(SHEET_ON_SHOW)
        asked, held = (self.file, options), self.project.memory.get("preview")
        if not held or held[0] != asked:
            job = Job(lambda _: _loaded(self.file, options))
            try:
                held = asked, await wait(job, Message("Opening {file}", file=self.file.name))
            except Cancelled as error:
                self.frame.show_failure(error)
                return
            except BurnishError as error:
                empty("description", Message("The file cannot be shown"), error.message)
                return
            self.project.memory["preview"] = held
        self.sheet = sheet = held[1]
        if sheet.cells.is_empty():
            empty("grid_off", Message("This sheet is empty"))
        else:
            self._draw_grid(sheet)
        if len(sheet.sheets) > 1:
            draw_tabs(self.frame, sheet)
        if self.grid:
            self._draw_key(sheet, self.grid)

    def _draw_grid(self, sheet: Preview) -> None:
        numbers = pl.int_range(sheet.cells.height, eager=True) + sheet.first_row
        captions = sheet.columns if sheet.is_sheet else {}
        view = View(sheet.cells, numbers, marks=self._marks, captions=captions)
        self.grid = DataGrid(view, is_sheet=True, on_focus=self._focused)

    def _draw_key(self, sheet: Preview, grid: DataGrid) -> None:
        def show_set_aside(only_those: bool | None) -> None:
            only = sheet.set_aside - sheet.first_row if only_those else None
            grid.show(grid.view.of_rows(only))

        with box("status-bar"):
            text(Message("Header"), "key header-row")
            text(Message("Set aside"), "key set-aside")
            if len(sheet.set_aside):
                only_those = ui.checkbox(str(Message("Show only the rows set aside")))
                only_those.props("dense size=xs")
                only_those.on_value_change(lambda event: show_set_aside(event.value))

    def _marks(self, rows: pl.Series) -> list[Mark]:
        assert self.sheet
        sheet, note = self.sheet, str(Message("Not part of the table"))
        aside = set(rows.filter((rows + sheet.first_row).is_in(sheet.set_aside.implode())))
        unused = [name for name in sheet.cells.columns if sheet.found and name not in sheet.columns]
        doubted = self._doubted_letter()
        marks = []
        for row in rows:
            if row in aside:
                marks.append(Mark(row, None, "set-aside", note))
                continue
            marks += [Mark(row, name, "set-aside") for name in unused]
            if row + sheet.first_row in sheet.header_rows:
                marks.append(Mark(row, None, "header-row"))
            elif doubted:
                marks.append(Mark(row, doubted, "suggested"))
        return marks

    def _doubted_letter(self) -> str | None:
        if not (self.sheet and isinstance(self.refusal, ColumnError)):
            return None
        letters = {name: letter for letter, name in self.sheet.columns.items()}
        return letters.get(self.refusal.column)

    def _focused(self, _: int | None, letter: str) -> None:
        if self.sheet and self.findings:
            self.findings.show_type(self.sheet.columns.get(letter))


def _loaded(file: Path, options: dict[str, Any]) -> Preview:
    sheet: Preview = preview(NamedFile(file), **options)
    _ = sheet.set_aside  # worked out here, off the page's thread
    return sheet
