"""What only the user knows about a model, asked in plain words."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl
from nicegui import ui

from burnish.app.form import Form
from burnish.app.frame import Frame
from burnish.app.modelling.saved import SEARCH
from burnish.app.modelling.search import Aim, Search, aim_at
from burnish.app.widgets import box, button, heading, problem, text
from burnish.cells.text import as_text
from burnish.errors import BurnishError
from burnish.features.unusable import names_entities
from burnish.jobs.clean.result import Cleaned
from burnish.messages import Message, Names, Option, Words
from burnish.report.page import shown
from burnish.scoring.metrics import METRICS

QUICK_TRIALS = 3
EFFORTS: dict[str, tuple[Message, dict[str, int]]] = {
    "quick": (Message("A quick look"), {"trials": QUICK_TRIALS}),
    "minute": (Message("1 minute"), {"time": 60}),
    "five": (Message("5 minutes"), {"time": 300}),
    "thirty": (Message("30 minutes"), {"time": 1800}),
}
TASKS: dict[Any, Words] = {
    "regression": Message("An amount"),
    "classification": Message("One of several classes"),
}
DEFAULTS: dict[str, Any] = {
    "target": None,
    "positive": None,
    "task": None,
    "metric": None,
    "later": False,
    "order_by": None,
    "new_cases": False,
    "group": None,
    "drop": [],
    "keep": [],
    "effort": "minute",
}
ABOUT_THE_TARGET = ("positive", "task", "metric")
CLASSES_NAMED = 6


class Questions:
    """The form that starts a search. Each answer is saved as it is given."""

    def __init__(self, frame: Frame, cleaned: Cleaned) -> None:
        self._frame, self._cleaned = frame, cleaned
        self._columns = list(cleaned.recipe.columns)
        self._form = Form(frame.project, "questions", DEFAULTS)
        self._aim: Aim | None = None
        self._naming_cases: list[str] = []  # columns that may name a person or a thing

    async def draw(self) -> None:
        """Draw the first question, and the others once it is answered."""
        self._naming_cases = await asyncio.to_thread(_naming_repeated_cases, self._cleaned.plain)
        with _question(1, Message("Which column do you want to predict?")):
            target = self._form.select("target", Message("Column to predict"), self._columns)
            target.on_value_change(self._take_target)
            self._about = box("stack")
        self._others = box("stack roomy")
        await self._describe_target()
        self._draw_others()

    async def _take_target(self) -> None:
        self._form.set(**dict.fromkeys(ABOUT_THE_TARGET))
        await self._describe_target()
        self._draw_others()

    async def _describe_target(self) -> None:
        """Say what kind of thing the column holds, or why it cannot be predicted."""
        target, options = self._form["target"], self._form.options(*ABOUT_THE_TARGET)
        self._aim = None
        if target is None:
            return
        aim, refusal = None, None
        try:
            aim = await asyncio.to_thread(aim_at, self._cleaned, target, options)
        except BurnishError as error:
            refusal = error.message
        if target != self._form["target"]:
            return
        self._aim = aim
        with self._about.clear():
            if refusal:
                problem(refusal)
            if aim:
                text(_description(aim), "aside")
            if aim and aim.spec.task == "binary":
                classes = as_text(pl.Series(aim.spec.classes)).to_list()
                self._form.values["positive"] = classes[aim.spec.positive]
                self._form.select("positive", Message("The outcome that you want to spot"), classes)

    def _draw_others(self) -> None:
        form = self._form
        others = [name for name in self._columns if name != form["target"]]
        self._others.clear()
        if form["target"] is None:
            return
        with self._others:
            with _question(2, Message("How will the new rows differ from these?")):
                self._draw_new_rows(others)
            with _question(3, Message("Which columns will you not know yet?")):
                hint = Message(
                    "Leave out what is filled in only afterwards, such as a closing date or a "
                    "final amount. A model that leans on it looks good now and fails in use."
                )
                text(hint, "aside")
                form.several("drop", Message("Columns unknown when predicting"), others)
            with ui.expansion(str(Message("More choices"))).classes("more") as more, box("stack"):
                more.set_value(bool(form.options("task", "metric", "keep")))
                self._draw_more(others)
            with box("stack start"):
                self._refusal = box("stack optional")
                with box("line spread"):
                    form.toggle("effort", {key: label for key, (label, _) in EFFORTS.items()})
                    start = Message("Start the search")
                    button(start, self._start, icon="play_arrow", primary=True)
                text(Message("You can stop at any time, and keep the best model so far."), "aside")

    def _draw_new_rows(self, others: list[str]) -> None:
        table = self._cleaned.plain
        self._draw_difference(
            "later",
            Message("They come later in time, as next month's do"),
            key="order_by",
            label=Message("Column that gives each row's time"),
            likely=[name for name in others if table[name].dtype in (pl.Date, pl.Datetime)],
            others=others,
        )
        self._draw_difference(
            "new_cases",
            Message("They are about other people or things, and here each has several rows"),
            key="group",
            label=Message("Column that names the person or thing"),
            likely=[name for name in others if name in self._naming_cases],
            others=others,
        )
        hint = Message(
            "This decides how the model is tested, so that its score holds for your new rows. If "
            "you are not sure, tick neither: burnish looks for both."
        )
        text(hint, "aside")

    def _draw_difference(
        self,
        tick: str,
        statement: Message,
        *,
        key: str,
        label: Message,
        likely: list[str],
        others: list[str],
    ) -> None:
        """A statement to tick, and under it the column that it needs. Likely ones come first."""
        form = self._form
        if form[key] not in others and likely:
            form.values[key] = likely[0]
        ticked = form.checkbox(tick, statement)
        column = _called(key, form.select(key, label, list(dict.fromkeys([*likely, *others]))))
        column.classes("under-tick").set_visibility(form[tick])
        ticked.on_value_change(lambda event: column.set_visibility(event.value))

    def _draw_more(self, others: list[str]) -> None:
        form = self._form
        metrics: dict[Any, Words] = {name: metric.label for name, metric in METRICS.items()}
        for choice in (
            form.select("task", Message("Kind of answer"), TASKS, clearable=True),
            form.select("metric", Message("Measure to score by"), metrics, clearable=True),
        ):
            choice.on_value_change(self._take_kind)
        ordinary = Message("Columns to use as ordinary ones, whatever they look like")
        _called("keep", form.several("keep", ordinary, others))

    async def _take_kind(self) -> None:
        self._form.set(positive=None)
        await self._describe_target()

    def _start(self) -> None:
        form, project = self._form, self._frame.project
        options = form.options(*ABOUT_THE_TARGET, "drop", "keep") | EFFORTS[form["effort"]][1]
        if form["later"]:
            options["order_by"] = form["order_by"]
        if form["new_cases"]:
            options["group"] = form["group"]
        with self._refusal.clear():
            if self._aim is None:
                problem(Message("First choose a column that can be predicted."))
                return
            if None in options.values():
                problem(Message("Choose the column under each box that you have ticked."))
                return
        running = project.jobs.get(SEARCH)  # another tab may have started one
        if running is None or running.done:
            Search(project, self._aim, options)
        self._frame.redraw()


@contextmanager
def _question(number: int, words: Message) -> Iterator[None]:
    with box("ask"):
        text(number, "step-number")
        with box("stack grow"):
            heading(words)
            yield


def _called(option: str, control: ui.select) -> ui.select:
    """Say under a control how a report's advice refers to it."""
    control.props["hint"] = str(Message("A report calls this {option}.", option=Option(option)))
    return control


def _description(aim: Aim) -> Message:
    spec = aim.spec
    if spec.classes:
        return Message(
            "One of {classes}. {rows:,} rows have an answer to learn from.",
            classes=Names(as_text(pl.Series(spec.classes)), most=CLASSES_NAMED),
            rows=aim.rows,
        )
    return Message(
        "An amount, typically {median}. {rows:,} rows have an answer to learn from.",
        median=shown(spec.median),
        rows=aim.rows,
    )


def _naming_repeated_cases(table: pl.DataFrame) -> list[str]:
    naming = (cells for cells in table if names_entities(cells))
    return [cells.name for cells in naming if cells.n_unique() < cells.count()]
