"""What the table's screens share: undo, a column's type, and notes that offer an answer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.store import edits
from burnish.app.widgets import box, button, icon_button, select, text
from burnish.messages import Joined, Message, Names, Option, Words
from burnish.messages.values import offered_options

if TYPE_CHECKING:
    import polars as pl

    from burnish.schema.column_type import ColumnType

KINDS: dict[str, Words] = {
    "text": Message("Text"),
    "number": Message("Number"),
    "date": Message("Date"),
    "datetime": Message("Date and time"),
    "time": Message("Time of day"),
    "duration": Message("Duration"),
    "boolean": Message("Yes or no"),
}
ANSWERS = {
    Option("day_first", True): Message("The day comes first"),
    Option("day_first", False): Message("The month comes first"),
    Option("decimal", "."): Message("The point marks decimals: 1,234.5"),
    Option("decimal", ","): Message("The comma marks decimals: 1.234,5"),
}
NOTES_SHOWN = 40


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


def answer_label(option: Option) -> Message | None:
    """What a button says that sets an option. None for one that no screen sets."""
    match option.name, option.value:
        case "day_first" | "decimal", _:
            return ANSWERS[option]
        case "header_row", 0:
            return Message("It has no header")
        case "cell_range", cells:
            return Message("Use the cells {cells}", cells=cells)
        case "unpivot", True:
            return Message("Turn the periods into rows")
        case "all_sheets", True:
            return Message("Stack all the sheets")
        case "rename", dict():
            return Message("Stack them as one column")
        case "types", dict(types):
            return Message("Read it as: {kind}", kind=Joined(KINDS[k] for k in types.values()))
        case "on", list(key) | dict(key):
            return Message("Join on {key}", key=Names(key))
    return None


def answer_buttons(frame: Frame, message: Message, primary: bool = False) -> None:
    """A button for each option that a note or an error proposes."""
    for option in offered_options(message):
        if label := answer_label(option):
            answer = partial(frame.change, edits.add_option(option.name, option.value))
            button(label, answer, primary=primary).classes("small")


def has_answer(note: Words) -> bool:
    """Whether a note proposes something that a button can do."""
    return isinstance(note, Message) and any(map(answer_label, offered_options(note)))


def notes(frame: Frame, messages: Sequence[Words], is_urgent: Callable[[Words], bool]) -> None:
    """What was set aside or only read. What is not urgent, and offers no choice, is folded away."""
    leading = [note for note in messages if is_urgent(note) or has_answer(note)]
    _draw_notes(frame, leading, "remark warning")
    if others := [note for note in messages if note not in leading]:
        title = Message("How the cells were read ({count:,})", count=len(others))
        with ui.expansion(str(title)).props("dense").classes("folded"):
            _draw_notes(frame, others, "remark")


def _draw_notes(frame: Frame, messages: Sequence[Words], classes: str) -> None:
    for message in messages[:NOTES_SHOWN]:
        with box(classes):
            text(message)
            if isinstance(message, Message):
                answer_buttons(frame, message)
    if (more := len(messages) - NOTES_SHOWN) > 0:
        rest = Message.plural("and {count:,} more note", "and {count:,} more notes", count=more)
        text(rest, "aside")
