"""Add a second table's columns to the clean table, by a key that both hold."""

from functools import partial
from pathlib import Path, PurePath
from typing import Any

from nicegui import ui

from burnish.app.answers import answer_label
from burnish.app.frame import Frame
from burnish.app.grid.grid import DataGrid
from burnish.app.grid.view import Mark, View
from burnish.app.results import result_of
from burnish.app.screens.new_table import clean_input, result_buttons
from burnish.app.screens.parts import size_of
from burnish.app.store.project import CLEAN_FILE
from burnish.app.store.record import JobStep
from burnish.app.store.tables import NamedFile
from burnish.app.transfer import DropZone
from burnish.app.widgets import blocks, box, button, heading, icon_button, select, text
from burnish.app.work import run
from burnish.control import Control
from burnish.errors import BurnishError
from burnish.files.preview import Preview
from burnish.jobs.join.job import join
from burnish.jobs.join.result import KeyJoin
from burnish.jobs.join.table import WidenedTable
from burnish.jobs.match.job import fuzzy_join
from burnish.jobs.preview import preview
from burnish.messages import Message
from burnish.messages.values import offered_options

TOOL, SAVED = "join", "joined.xlsx"
OPTIONS = ("on", "right_sheet", "day_first", "decimal")


async def show(frame: Frame) -> None:
    """Draw the screen."""
    cleaned = await frame.cleaned()
    if cleaned is None:
        return
    if frame.project.kept(TOOL).get("file"):
        await _JoinScreen(frame, cleaned.table.columns).draw()
    else:
        _draw_start(frame)


def _draw_start(frame: Frame) -> None:
    project, workspace = frame.project, frame.workspace

    async def take(files: list[Path]) -> None:
        name = workspace.copy_in(files[0], project.folder, under=TOOL)
        project.keep(TOOL, file=name, options={}, is_fuzzy=False)
        frame.redraw()

    async def take_project(key: str) -> None:
        def write(_: Control) -> Path:
            place = workspace.incoming(f"{key}.parquet")
            place.write_bytes(other.clean_file().read_bytes())
            return place

        other = workspace.open(key)
        with frame.notices:
            if path := await run(write, Message("Reading the table")):
                await take([path])

    with box("page"):
        with box("stack tight"):
            heading(Message("Join"), 1)
            about = Message(
                "Add another table's columns to each row, as VLOOKUP does. burnish finds the "
                "column that both have, and never multiplies rows."
            )
            text(about, "aside")
        DropZone(Message("Drop the second table here"), take, multiple=False).classes("large")
        if others := [key for key in workspace.project_keys() if key != project.key]:
            label = Message("Or use another project's clean table")
            select(label, others, None, lambda event: take_project(event.value))


class _JoinScreen:
    def __init__(self, frame: Frame, columns: list[str]) -> None:
        self.frame, self.project, self.columns = frame, frame.project, columns
        self.kept = self.project.kept(TOOL)
        self.second = NamedFile(self.project.file(self.kept["file"]))
        self.options = {k: value for k, value in self.kept["options"].items() if k in OPTIONS}
        self.is_fuzzy = self.kept["is_fuzzy"] and "on" in self.options

    async def draw(self) -> None:
        with box("split"):
            table, panel = box("fill"), box("panel")
        with panel, box("line file"):
            heading(PurePath(self.kept["file"]).name, 3).classes("grow")
            icon_button("close", Message("Use another table"), self._start_again)
        joined = None
        with table:
            if sheet := await self._preview():
                asked, label = (self.project.fingerprint, self.kept), Message("Joining")
                joined = await result_of(
                    self.project, TOOL, asked, self._join, label, self._remedies
                )
            if joined:
                self._draw_table(joined)
        with panel:
            if sheet:
                self._draw_choices(sheet, joined)
            if joined:
                blocks(joined.overview()).classes("compact")

    async def _preview(self) -> Preview | None:
        sheet = self.options.get("right_sheet")
        return await result_of(
            self.project,
            "second table",
            (self.second, sheet),
            lambda _: preview(self.second, sheet=sheet),
            Message("Opening {file}", file=self.second.name),
        )

    def _join(self, _: Control) -> WidenedTable:
        project, first = self.project, clean_input(self.project)
        joined: WidenedTable
        if self.is_fuzzy:
            [(ours, theirs)] = self.options["on"].items()
            options = {"column": ours, "against_column": theirs}
            if "right_sheet" in self.options:
                options["against_sheet"] = self.options["right_sheet"]
            joined = fuzzy_join(first, self.second, **options)
            given = {"against": self.second.path} | options
            step = JobStep("fuzzy_join", [CLEAN_FILE], given, SAVED, command="match")
        else:
            joined = join(first, self.second, **self.options)
            step = JobStep("join", [CLEAN_FILE, self.second.path], self.options, SAVED)
        project.set_steps(TOOL, [project.cleaning_step(CLEAN_FILE), step])
        return joined

    def _draw_table(self, joined: WidenedTable) -> None:
        with box("toolbar"):
            heading(size_of(joined.frame)).classes("grow")
            name = Message("{name}, joined", name=self.project.name)
            result_buttons(self.frame, TOOL, name, lambda path: joined.outputs(path)[0])
        added = list(joined.joined.added.values())
        grid = DataGrid(
            View(
                joined.frame,
                marks=lambda rows: [Mark(row, name, "added") for row in rows for name in added],
            )
        )
        if added:
            grid.reveal(added[0])

    def _remedies(self, refusal: Message) -> None:
        for option in offered_options(refusal):
            value = option.value
            if isinstance(value, list):  # a key that has the same names in both tables
                value = dict(zip(value, value, strict=True))
            if option.name in OPTIONS and (label := answer_label(option)):
                button(label, partial(self._set_options, **{option.name: value}))

    def _draw_choices(self, sheet: Preview, joined: WidenedTable | None) -> None:
        if len(sheet.sheets) > 1:
            select(
                Message("Sheet"),
                sheet.sheets,
                sheet.sheet,
                lambda event: self._set_options(right_sheet=event.value, on=None),
            )
        on: dict[str, str] = (
            joined.on if isinstance(joined, KeyJoin) else self.options.get("on", {})
        )
        ours = _key_select(Message("Key in this table"), self.columns, list(on))
        theirs = _key_select(
            Message("Key in the second table"), list(sheet.columns.values()), list(on.values())
        )

        label = str(Message("The key may be spelt differently"))
        is_fuzzy = ui.checkbox(label, value=self.is_fuzzy).props("dense")

        def use_key() -> None:
            if len(ours.value) != len(theirs.value):
                raise BurnishError("Choose as many columns in one table as in the other.")
            if is_fuzzy.value and len(ours.value) != 1:
                raise BurnishError("To allow for spelling, choose one column in each table.")
            self.project.keep(TOOL, is_fuzzy=is_fuzzy.value)
            self._set_options(on=dict(zip(ours.value, theirs.value, strict=True)) or None)

        button(Message("Join on these"), use_key, primary=joined is None)

    def _set_options(self, **options: Any) -> None:
        stated = {k: value for k, value in (self.options | options).items() if value is not None}
        self.project.keep(TOOL, options=stated)
        self.frame.redraw()

    def _start_again(self) -> None:
        self.project.keep(TOOL, file=None)
        self.project.set_steps(TOOL, [])
        self.frame.redraw()


def _key_select(label: Message, columns: list[str], chosen: list[str]) -> ui.select:
    return select(label, columns, [name for name in chosen if name in columns], multiple=True)
