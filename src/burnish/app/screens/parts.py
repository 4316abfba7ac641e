"""What the table's screens share: undo, a column's type, and notes that offer an answer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from nicegui import ui

from burnish.app.answers import KINDS, answer_label, has_answer, in_app_words
from burnish.app.frame import Frame
from burnish.app.store import edits
from burnish.app.widgets import box, button, icon_button, select, text
from burnish.messages import Message, Option, Words
from burnish.messages.values import offered_options

if TYPE_CHECKING:
    import polars as pl

    from burnish.schema.column_type import ColumnType

NOTES_SHOWN = 40
URGENT_NOTES_SHOWN = 2  # a stack of files may have one for each


class History:
    """The undo and redo buttons. The page's script clicks them on Ctrl+Z and Ctrl+Y."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        project = frame.project
        self._undo = icon_button("undo", Message("Undo"), partial(self._step, project.undo))
        self._redo = icon_button("redo", Message("Redo"), partial(self._step, project.redo))
        self._undo.classes("undo")
        self._redo.classes("redo")
        self.update()

    def update(self) -> None:
        """Enable those that have something to do."""
        record = self._frame.project.record
        self._undo.set_enabled(bool(record.past))
        self._redo.set_enabled(bool(record.future))

    async def _step(self, step: Callable[[], None]) -> None:
        step()
        await self._frame.follow()


def type_name(held: "ColumnType") -> Words:
    """A column's type, with its unit."""
    name = KINDS[held.kind]
    return Message("{kind}, {unit}", kind=name, unit=held.unit) if held.unit else name


def size_of(table: "pl.DataFrame") -> Message:
    """A table's rows and columns."""
    rows = Message.plural("{count:,} row", "{count:,} rows", count=table.height)
    columns = Message.plural("{count:,} column", "{count:,} columns", count=table.width)
    return Message("{rows} × {columns}", rows=rows, columns=columns)


def type_select(frame: Frame, column: str, held: "ColumnType | None", label: Words) -> ui.select:
    """A list that sets a column's type. `held` is the type that it now has, if it can be read."""
    stated = frame.project.settings.options.get("types", {}).get(column)
    found = Message("Automatic")
    if held and not stated:
        found = Message("{found} (automatic)", found=type_name(held))

    async def choose(kind: str) -> None:
        edit = edits.add_option("types", {column: kind or None})
        if held is None:
            frame.change(edit)
            return
        await frame.revise(edit)
        if not field.is_deleted:  # it was refused
            field.value = stated or ""

    def chosen(kind: str) -> object:
        return choose(kind) if kind != (stated or "") else None

    field = select(label, {"": found} | KINDS, stated or "", lambda event: chosen(event.value))
    return field


def answer_buttons(frame: Frame, message: Message, primary: bool = False) -> None:
    """A button for each option that a note or an error proposes."""
    for option in offered_options(message):
        if label := answer_label(option):
            answer = partial(frame.change, edits.add_option(option.name, option.value))
            button(label, answer, primary=primary).classes("small")


def notes(frame: Frame, messages: Sequence[Words], is_urgent: Callable[[Words], bool]) -> None:
    """What was set aside or only read. All but the first few that matter are folded away."""
    messages = [_offering_to_stack(note) for note in messages]
    asking = [note for note in messages if has_answer(note)]
    urgent = [note for note in messages if is_urgent(note) and not has_answer(note)]
    leading = [*asking, *urgent[:URGENT_NOTES_SHOWN]]
    _draw_notes(frame, leading, "remark warning")
    if held_back := urgent[URGENT_NOTES_SHOWN:]:
        with _folded(Message("More to know ({count:,})", count=len(held_back))):
            _draw_notes(frame, held_back, "remark warning")
    if others := [note for note in messages if not (is_urgent(note) or has_answer(note))]:
        with _folded(Message("How the cells were read ({count:,})", count=len(others))):
            _draw_notes(frame, others, "remark")


def _offering_to_stack(note: Words) -> Words:
    """The note that a workbook has other sheets is said again, with a button and no option."""
    match note:
        case Message(values={"option": Option("sheet"), "sheet": sheet, "others": others}):
            return Message(
                'Only the sheet "{sheet}" is in the table. The workbook also has {others}.',
                sheet=sheet,
                others=others,
                option=Option("all_sheets", True),
            )
    return note


def _folded(title: Message) -> ui.expansion:
    return ui.expansion(str(title)).props("dense").classes("folded")


def _draw_notes(frame: Frame, messages: Sequence[Words], classes: str) -> None:
    for message in messages[:NOTES_SHOWN]:
        with box(classes):
            text(in_app_words(message))
            if isinstance(message, Message):
                answer_buttons(frame, message)
    if (more := len(messages) - NOTES_SHOWN) > 0:
        rest = Message.plural("and {count:,} more note", "and {count:,} more notes", count=more)
        text(rest, "aside")
