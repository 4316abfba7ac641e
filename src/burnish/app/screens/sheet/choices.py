"""The choices of how a file is read: which file and sheet, its header, range and encoding."""

from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.screens.parts import History
from burnish.app.store import edits
from burnish.app.widgets import box, button, dialog, heading, select, text, text_input
from burnish.files.options import ReadOptions
from burnish.files.preview import Preview
from burnish.messages import Message, Numbers, Words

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
HEADER_CHOICES = 100  # rows
FILE_ON_SHOW, SHEET_ON_SHOW = "file on show", "sheet on show"  # in a project's memory


def draw_toolbar(frame: Frame, file: Path, sheet: Preview | None) -> None:
    """The choices above the grid. With no `sheet`, another encoding may be the remedy."""
    files = frame.project.data
    if len(files) > 1:
        names: dict[int, Words] = {at: each.name for at, each in enumerate(files)}
        show = partial(_show, frame, FILE_ON_SHOW)
        select(Message("File"), names, files.index(file), lambda event: show(files[event.value]))
    if sheet and sheet.is_sheet:
        label = Message("Header row")
        option_select(frame, "header_row", label, _header_rows(sheet), found=_header(sheet))
        _draw_range(frame)
    if sheet is None or sheet.encoding:
        encoding = (sheet.encoding or "") if sheet else ""
        found = ENCODINGS.get(encoding, encoding)
        option_select(frame, "encoding", Message("Encoding"), ENCODINGS, found=found)
    if sheet and len(sheet.sheets) > 1:
        is_stacked = bool(frame.project.settings.options.get("all_sheets"))
        flip = edits.set_options(all_sheets=None if is_stacked else True, sheet=None)
        stack = ui.checkbox(str(Message("Stack all the sheets")), value=is_stacked)
        stack.props("dense").on_value_change(partial(frame.change, flip))
    box("grow")
    History(frame)


def draw_tabs(frame: Frame, sheet: Preview) -> None:
    """A workbook's tabs. While all the sheets are stacked, they only choose which is on show."""

    def choose(name: str) -> None:
        settings = frame.project.settings
        if name == sheet.sheet:
            return
        if settings.options.get("all_sheets"):
            _show(frame, SHEET_ON_SHOW, name)
        elif edits.has_work_on_the_table(settings):
            tabs.set_value(sheet.sheet)
            _ask_before_leaving(frame, name)
        else:
            frame.change(_to_sheet(name))

    with ui.tabs().classes("sheet-tabs") as tabs:
        for name in sheet.sheets:
            ui.tab(name)
    tabs.props('no-caps dense outside-arrows align="left" active-color="primary"')
    tabs.set_value(sheet.sheet).on_value_change(lambda event: choose(str(event.value)))


def _to_sheet(name: str) -> edits.Edit:
    return edits.set_options(sheet=name, header_row=None, cell_range=None)


def _ask_before_leaving(frame: Frame, name: str) -> None:
    """A glance at another tab should not cost the user what they did to this one."""

    def start_another() -> None:
        project = frame.workspace.create(frame.project.data, name=f"{frame.project.name} {name}")
        project.change(_to_sheet(name))
        frame.go("open", project)

    with frame.notices, dialog() as asking:
        heading(Message('Open the sheet "{sheet}"?', sheet=name))
        text(Message("Your decisions and corrections belong to the sheet that is open now."))
        with box("line"):
            button(Message("In a new project"), start_another, primary=True)
            button(Message("In place of this one"), partial(frame.change, _to_sheet(name)))
            button(Message("Cancel"), asking.close, quiet=True)


def option_select(
    frame: Frame, name: str, label: Words, choices: dict[Any, Words], found: Words | None = None
) -> None:
    """A list that sets a reading option. Its first choice leaves the option to burnish."""
    stated = frame.project.settings.options.get(name)
    automatic = Message("Automatic")
    if stated is None and found:
        automatic = Message("{found} (automatic)", found=found)
    if stated is not None and stated not in choices:
        choices = choices | {stated: str(stated)}

    def choose(event: Any) -> None:
        frame.change(edits.set_options(**{name: None if event.value == "" else event.value}))

    select(label, {"": automatic} | choices, "" if stated is None else stated, choose)


def _draw_range(frame: Frame) -> None:
    stated = frame.project.settings.options.get("cell_range", "")

    def choose() -> None:
        typed = (field.value or "").strip().upper()
        if typed != stated:
            ReadOptions(cell_range=typed or None)  # it refuses what is no range
            frame.change(edits.set_options(cell_range=typed or None, header_row=None))

    field = text_input(Message("Cell range"), stated).classes("narrow")
    field.props["placeholder"] = str(Message("Automatic"))
    field.props["title"] = str(Message("The cells that hold the table, such as B2:F40 or B:F."))
    field.on("keydown.enter", choose).on("blur", choose)


def _show(frame: Frame, what: str, which: object) -> None:
    frame.project.memory[what] = which
    frame.redraw()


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
