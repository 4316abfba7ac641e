"""The sheet as it was saved, with what was found in it, and the choices that change that."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.grid.grid import Grid
from burnish.app.grid.view import Mark, View
from burnish.app.screens.parts import ANSWERS, History, answer_buttons, notes, size_of, type_select
from burnish.app.store import edits
from burnish.app.store.tables import NamedFile
from burnish.app.widgets import box, button, empty, heading, select, text, text_input
from burnish.app.work import Job, wait
from burnish.cells.text import as_text
from burnish.errors import BurnishError, Cancelled, ColumnError
from burnish.files.options import ReadOptions
from burnish.files.preview import Preview
from burnish.jobs.clean.result import Cleaned
from burnish.jobs.preview import preview
from burnish.messages import Message, Numbers, Words
from burnish.messages.values import offered_options

ENCODINGS: dict[str, Words] = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": Message("Simplified Chinese (GBK)"),
    "cp950": Message("Traditional Chinese (Big5)"),
    "cp1252": Message("Western European"),
    "cp1250": Message("Central European"),
    "cp1251": Message("Cyrillic"),
    "cp1253": Message("Greek"),
    "cp1254": Message("Turkish"),
    "cp1256": Message("Arabic"),
    "cp932": Message("Japanese (Shift JIS)"),
    "cp949": Message("Korean"),
    "mac-roman": Message("Old Macintosh"),
}
QUESTIONS = {
    "day_first": Message("Does the day or the month come first?"),
    "decimal": Message("Which mark is the decimal point?"),
}
HEADER_CHOICES = 100  # rows
TYPES_SHOWN = 30  # columns; any other's type is shown when one of its cells is chosen
EXAMPLES = 6


async def show(frame: Frame) -> None:
    """Draw the screen."""
    await _SheetScreen(frame).draw()


class _SheetScreen:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.project = frame, frame.project
        self.options = self.project.settings.options
        files = self.project.data
        chosen = self.project.memory.get("file on show")
        self.file: Path = chosen if chosen in files else files[0]
        self.sheet: Preview | None = None
        self.grid: Grid | None = None
        self.refusal: BurnishError | None = None
        self.other_type: ui.element | None = None
        self.cleaned: Cleaned | None = None

    async def draw(self) -> None:
        toolbar = box("toolbar")
        with box("split"):
            cells, panel = box("fill"), box("panel")

        async def draw_sheet() -> None:
            with cells:
                await self._draw_cells()
            with toolbar:
                self._draw_choices()

        async def clean() -> None:
            with panel:
                try:
                    self.cleaned = await self.frame.cleaned_or_error()
                except BurnishError as error:
                    self.refusal = error

        await asyncio.gather(draw_sheet(), clean())
        with panel:
            if self.cleaned:
                self._draw_findings(self.cleaned)
            elif self.refusal:
                self._draw_question(self.refusal)

    async def _draw_cells(self) -> None:
        options = {name: self.options.get(name) for name in edits.FINDING_THE_TABLE}
        if recipe := self.project.settings.recipe:
            options["recipe"] = self.project.folder / recipe
        if self.options.get("all_sheets"):
            options["sheet"] = self.project.memory.get("sheet on show")
        asked, held = (self.file, options), self.project.memory.get("preview")
        if not held or held[0] != asked:
            job = Job(lambda _: _loaded(self.file, options))
            try:
                held = asked, await wait(job, Message("Opening {file}", file=self.file.name))
            except BurnishError as error:
                empty("description", Message("The file cannot be shown"), error.message)
                return
            self.project.memory["preview"] = held
        self.sheet = sheet = held[1]
        if sheet.cells.is_empty():
            empty("grid_off", Message("This sheet is empty"))
            return
        numbers = pl.int_range(sheet.cells.height, eager=True) + sheet.first_row
        captions = sheet.columns if sheet.is_sheet else {}
        view = View(sheet.cells, numbers, marks=self._marks, captions=captions)
        self.grid = Grid(view, is_sheet=True, on_focus=self._focused)
        with box("status-bar"):
            text(Message("Header"), "key header-row")
            text(Message("Set aside"), "key set-aside")
            if len(sheet.set_aside):
                show_only = partial(self._show_set_aside, view)
                ui.checkbox(
                    str(Message("Show only the rows set aside")), on_change=show_only
                ).props("dense size=xs")

    def _show_set_aside(self, view: View, event: Any) -> None:
        assert self.sheet and self.grid
        only = self.sheet.set_aside - self.sheet.first_row if event.value else None
        self.grid.show(view.of_rows(only))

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

    def _draw_choices(self) -> None:
        sheet, files = self.sheet, self.project.data
        if len(files) > 1:
            names: dict[int, Words] = {at: file.name for at, file in enumerate(files)}
            select(
                Message("File"),
                names,
                files.index(self.file),
                lambda event: self._show("file on show", files[event.value]),
            )
        if sheet and len(sheet.sheets) > 1:
            self._draw_sheets(sheet)
        if sheet and sheet.is_sheet:
            self._option(Message("Header row"), "header_row", _header_rows(sheet), _header(sheet))
            self._draw_range()
        if sheet is None or sheet.encoding:
            encoding = (sheet.encoding or "") if sheet else ""
            found = ENCODINGS.get(encoding, encoding)
            self._option(Message("Encoding"), "encoding", ENCODINGS, found)
        box("grow")
        History(self.frame)

    def _draw_range(self) -> None:
        stated = self.options.get("cell_range", "")

        def choose() -> None:
            typed = field.value.strip().upper()
            if typed != stated:
                ReadOptions(cell_range=typed or None)  # it refuses what is no range
                self.frame.change(edits.set_options(cell_range=typed or None, header_row=None))

        field = text_input(Message("Cell range"), stated).classes("narrow")
        field.props["placeholder"] = str(Message("Automatic"))
        field.props["title"] = str(Message("The cells that hold the table, such as B2:F40 or B:F."))
        field.on("keydown.enter", choose).on("blur", choose)

    def _draw_sheets(self, sheet: Preview) -> None:
        """While all the sheets are stacked, the list only chooses which is on show."""
        is_stacked = bool(self.options.get("all_sheets"))
        if is_stacked:
            show = partial(self._show, "sheet on show")
            select(Message("Sheet"), sheet.sheets, sheet.sheet, lambda event: show(event.value))
        else:
            self._option(Message("Sheet"), "sheet", {n: n for n in sheet.sheets}, sheet.sheet)
        flip = edits.set_options(all_sheets=None if is_stacked else True, sheet=None)
        label = str(Message("Stack all the sheets"))
        ui.checkbox(label, value=is_stacked, on_change=partial(self.frame.change, flip)).props(
            "dense"
        )

    def _option(
        self, label: Words, name: str, choices: dict[Any, Words], found: Words | None
    ) -> None:
        """A list that sets a reading option. Its first choice leaves the option to burnish."""
        stated = self.options.get(name)
        automatic = Message("Automatic")
        if stated is None and found:
            automatic = Message("{found} (automatic)", found=found)
        if stated is not None and stated not in choices:
            choices = choices | {stated: str(stated)}

        def choose(event: Any) -> None:
            options = {name: None if event.value == "" else event.value}
            if name == "sheet":
                options |= {"header_row": None, "cell_range": None}
            self.frame.change(edits.set_options(**options))

        select(label, {"": automatic} | choices, "" if stated is None else stated, choose)

    def _show(self, what: str, which: object) -> None:
        self.project.memory[what] = which
        self.frame.redraw()

    def _draw_findings(self, cleaned: Cleaned) -> None:
        with box("stack tight"):
            text(Message("The table that was found"), "aside")
            heading(size_of(cleaned.raw.cells))
        go_on = partial(self.frame.go, "clean")
        button(Message("See the clean table"), go_on, icon="arrow_forward", primary=True)
        self._draw_answers()
        notes(self.frame, cleaned.messages, is_urgent=partial(_is_urgent, cleaned))
        heading(Message("Column types"), 3)
        self.other_type = box("stack")
        types = cleaned.recipe.types
        for name in [name for name in cleaned.raw.cells.columns if name in types][:TYPES_SHOWN]:
            type_select(self.frame, name, types[name], name)
        if cleaned.raw.cells.width > TYPES_SHOWN:
            text(Message("For any other column, click one of its cells."), "aside")

    def _draw_answers(self) -> None:
        """The answers that were given to questions, so that they can be changed."""
        for name, label in {"day_first": Message("Dates"), "decimal": Message("Numbers")}.items():
            if name in self.options:
                answers = {
                    each.value: words for each, words in ANSWERS.items() if each.name == name
                }
                self._option(label, name, dict(answers), None)

    def _focused(self, _: int | None, letter: str) -> None:
        if not (self.sheet and self.cleaned and self.other_type):
            return
        name, types = self.sheet.columns.get(letter), self.cleaned.recipe.types
        self.other_type.clear()
        if name in types and name not in self.cleaned.raw.cells.columns[:TYPES_SHOWN]:
            with self.other_type:
                field = type_select(self.frame, name, types[name], name)
            ui.run_javascript(f"getHtmlElement({field.id})?.scrollIntoView()")

    def _draw_question(self, error: BurnishError) -> None:
        if isinstance(error, Cancelled):
            self.frame.show_failure(error)
            return
        asked = (QUESTIONS.get(option.name) for option in offered_options(error.message))
        with box("card question").props('role="alert"'):
            heading(next(filter(None, asked), Message("The table cannot be read yet")))
            text(error.message, "aside")
            if isinstance(error, ColumnError):
                self._draw_examples(error.column)
            answer_buttons(self.frame, error.message, primary=True)
            if isinstance(error, ColumnError):
                type_select(self.frame, error.column, None, Message("Or choose its type"))
        self._draw_answers()
        if len(self.project.data) > 1:
            button(Message("Choose the files to stack"), partial(self.frame.go, "shape"))
        if self.grid and (letter := self._doubted_letter()):
            self.grid.show(self.grid.view)
            self.grid.reveal(letter)

    def _draw_examples(self, column: str) -> None:
        found = self.sheet.found if self.sheet else None
        if found and column in found.cells:
            cells = as_text(found.cells[column].head(1000)).drop_nulls().unique(maintain_order=True)
            with box("line"):
                for cell in cells.head(EXAMPLES):
                    text(cell, "key suggested")


def _is_urgent(cleaned: Cleaned, note: Words) -> bool:
    """Whether a note tells of cells left out or in doubt, or may tell how a new file differs."""
    return note in cleaned.raw.warnings or cleaned.options.recipe is not None


def _loaded(file: Path, options: dict[str, Any]) -> Preview:
    sheet: Preview = preview(NamedFile(file), **options)
    _ = sheet.set_aside  # worked out here, off the page's thread
    return sheet


def _header(sheet: Preview) -> Words | None:
    if sheet.found is None:
        return None
    if not sheet.header_rows:
        return Message("No header")
    rows = sheet.header_rows
    return Message.plural("Row {rows}", "Rows {rows}", count=len(rows), rows=Numbers(rows))


def _header_rows(sheet: Preview) -> dict[Any, Words]:
    """The first rows that hold anything, each with the start of its text."""
    choices: dict[Any, Words] = {0: Message("No header")}
    for number, cells in enumerate(sheet.cells.head(HEADER_CHOICES).rows(), sheet.first_row):
        if start := ", ".join(filter(None, cells)).strip()[:40]:
            choices[number] = Message("Row {number}: {text}", number=number, text=start)
    return choices
