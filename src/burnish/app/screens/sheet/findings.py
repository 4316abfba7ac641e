"""Beside the sheet: the table that was found in it, or the question that must come first."""

from functools import partial

from burnish.app.answers import answers_to, in_app_words
from burnish.app.frame import Frame
from burnish.app.screens.parts import answer_buttons, notes, size_of, type_select
from burnish.app.screens.sheet.choices import option_select
from burnish.app.widgets import box, button, heading, text
from burnish.cells.text import as_text
from burnish.errors import BurnishError, ColumnError
from burnish.files.preview import Preview
from burnish.jobs.clean.result import Cleaned
from burnish.messages import Message, Words
from burnish.messages.values import offered_options

QUESTIONS = {
    "day_first": Message("Does the day or the month come first?"),
    "decimal": Message("Which mark is the decimal point?"),
}
TYPES_SHOWN = 30  # columns; any other's type is shown when one of its cells is chosen
EXAMPLES = 6


class FindingsPanel:
    """The table's size, the notes on how it was read, and its columns' types."""

    def __init__(self, frame: Frame, cleaned: Cleaned) -> None:
        self._frame, self._cleaned = frame, cleaned
        with box("stack tight"):
            text(Message("The table that was found"), "aside")
            heading(size_of(cleaned.raw.cells))
        go_on = partial(frame.go, "clean")
        button(Message("See the clean table"), go_on, icon="arrow_forward", primary=True)
        _draw_answers(frame)
        notes(frame, cleaned.messages, is_urgent=self._is_urgent)
        heading(Message("Column types"), 3)
        self._other_type = box("stack")
        types, names = cleaned.recipe.types, cleaned.raw.cells.columns
        self._listed = [name for name in names if name in types][:TYPES_SHOWN]
        for name in self._listed:
            type_select(frame, name, types[name], name)
        if len(names) > TYPES_SHOWN:
            text(Message("For any other column, click one of its cells."), "aside")

    def show_type(self, column: str | None) -> None:
        """Bring a column's type into view, if the table is too wide to have it in the list."""
        types = self._cleaned.recipe.types
        with self._other_type.clear():
            if column in types and column not in self._listed:
                type_select(self._frame, column, types[column], column)
                self._other_type.run_method("scrollIntoView", {"block": "nearest"})

    def _is_urgent(self, note: Words) -> bool:
        """Whether a note tells of cells left out or in doubt, or of how a new file differs."""
        return note in self._cleaned.raw.warnings or self._cleaned.options.recipe is not None


def draw_question(frame: Frame, error: BurnishError, sheet: Preview | None) -> None:
    """Why there is no table yet, with some of the cells in doubt and a button for each answer."""
    asked = (QUESTIONS.get(option.name) for option in offered_options(error.message))
    with box("card question").props('role="alert"'):
        heading(next(filter(None, asked), Message("The table cannot be read yet")))
        text(in_app_words(error.message), "aside")
        if isinstance(error, ColumnError) and sheet:
            _draw_examples(sheet, error.column)
        answer_buttons(frame, error.message, primary=True)
        if isinstance(error, ColumnError):
            type_select(frame, error.column, None, Message("Or choose its type"))
    _draw_answers(frame)
    if len(frame.project.data) > 1:
        button(Message("Choose the files to stack"), partial(frame.go, "shape"))


def _draw_answers(frame: Frame) -> None:
    """The answers that were given to questions, so that they can be changed."""
    for name, label in {"day_first": Message("Dates"), "decimal": Message("Numbers")}.items():
        if name in frame.project.settings.options:
            option_select(frame, name, label, answers_to(name))


def _draw_examples(sheet: Preview, column: str) -> None:
    if sheet.found and column in sheet.found.cells:
        cells = as_text(sheet.found.cells[column].head(1000)).drop_nulls()
        with box("line"):
            for cell in cells.unique(maintain_order=True).head(EXAMPLES):
                text(cell, "key suggested")
