"""Stack files and sheets, and reshape the table, with the result in view."""

from functools import partial
from pathlib import Path, PurePath
from typing import Any

from nicegui import ui

from burnish.app.answers import has_answer
from burnish.app.frame import Frame
from burnish.app.grid.grid import DataGrid
from burnish.app.screens.marks import MarkedTable
from burnish.app.screens.parts import History, notes, size_of
from burnish.app.store import edits
from burnish.app.transfer import DropZone
from burnish.app.widgets import box, button, heading, icon_button, select, text, text_input
from burnish.jobs.clean.result import Cleaned
from burnish.messages import Message, Words


async def show(frame: Frame) -> None:
    """Draw the screen. The files can be changed even while they make no table."""
    with box("split"):
        with box("fill") as table, box("toolbar"):
            size = heading("").classes("grow")
            History(frame)
        with box("panel") as panel:
            _draw_files(frame)
    with table:
        cleaned = await frame.cleaned()
        if cleaned:
            size.set_text(str(size_of(cleaned.table)))
            DataGrid(MarkedTable(cleaned, frame.project.settings.decisions).view())
    with panel:
        if cleaned:
            notes(frame, [note for note in cleaned.raw.notes if has_answer(note)], lambda _: True)
        _draw_switches(frame, cleaned)
        _draw_renaming(frame, cleaned)


async def _apply(frame: Frame, cleaned: Cleaned | None, edit: edits.Edit) -> None:
    """An edit may not break a table that can be read. With none, any edit may be the remedy."""
    if cleaned:
        await frame.revise(edit)
    else:
        frame.change(edit)


def _draw_files(frame: Frame) -> None:
    project = frame.project

    async def add(files: list[Path]) -> None:
        names = [frame.workspace.copy_in(file, project.folder) for file in files]
        frame.change(edits.add_files(names))

    heading(Message("Files, one under another"), 3)
    files = project.settings.files
    with box("stack tight files"):
        for name in files:
            with box("line file"):
                ui.icon("description").classes("aside")
                text(PurePath(name).name, "grow")
                if len(files) > 1:
                    remove = partial(frame.change, edits.remove_file(name))
                    icon_button("close", Message("Leave out"), remove)
    DropZone(Message("Add files with the same columns"), add)


def _draw_switches(frame: Frame, cleaned: Cleaned | None) -> None:
    options = frame.project.settings.options

    async def set_option(name: str, value: Any) -> None:
        await _apply(frame, cleaned, edits.set_options(**{name: value or None}))

    def switch(name: str, label: Words, hint: Words) -> None:
        async def flipped() -> None:
            if field.value != bool(options.get(name)):
                await set_option(name, field.value)
            if not field.is_deleted:  # it was refused
                field.value = bool(options.get(name))

        with box("stack tight"):
            field = ui.switch(str(label), value=bool(options.get(name)), on_change=flipped)
            field.props("dense")
            text(hint, "aside under-switch")

    if cleaned is None or cleaned.raw.is_workbook or options.get("all_sheets"):
        hint = Message("Every sheet that holds this table, such as one for each month.")
        switch("all_sheets", Message("Stack all the sheets"), hint)
    heading(Message("Reshape"), 3)
    hint = Message("Columns such as Jan, Feb, Mar become one row for each period.")
    switch("unpivot", Message("Unpivot periods"), hint)
    hint = Message("Of rows that are the same in every column, the first stays.")
    switch("drop_duplicates", Message("Drop repeated rows"), hint)
    switch("fill", Message("Fill blanks"), Message("With the median or the commonest value."))
    filled = options.get("fill_down", [])
    columns = dict.fromkeys([*(cleaned.raw.cells.columns if cleaned else []), *filled])
    select(
        Message("Fill down from the cell above"),
        list(columns),
        list(filled),
        lambda event: set_option("fill_down", event.value),
        multiple=True,
    ).props("use-chips")


def _draw_renaming(frame: Frame, cleaned: Cleaned | None) -> None:
    renamed: dict[str, str] = frame.project.settings.options.get("rename", {})
    heading(Message("Rename a column"), 3)
    text(Message("To stack two columns as one, give one the other's name."), "aside")
    for old, new in renamed.items():
        with box("line file"):
            text(Message("{before} → {after}", before=old, after=new), "grow")
            take_back = partial(frame.change, edits.add_option("rename", {old: None}))
            icon_button("close", Message("Take back"), take_back)

    async def rename() -> None:
        if column.value and (name := (field.value or "").strip()):
            edit = edits.add_option("rename", {column.value: name})
            await _apply(frame, cleaned, edit)

    column: ui.select | ui.input
    if cleaned:
        names = [name for name in cleaned.raw.cells.columns if name not in renamed.values()]
        column = select(Message("Column"), names)
    else:
        column = text_input(Message("Column"))
    field = text_input(Message("New name"))
    field.on("keydown.enter", rename)
    button(Message("Rename"), rename)
