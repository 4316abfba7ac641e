"""Sensor repair: what to say about the log, and then its chart."""

from functools import partial
from typing import Any

from burnish.app.form import Form
from burnish.app.frame import Frame
from burnish.app.results import result_of
from burnish.app.tools.sensors.review import FaultReview
from burnish.app.tools.sensors.verdicts import TOOL, find_faults, keywords_of
from burnish.app.widgets import box, button, heading, text
from burnish.messages import Message, Option
from burnish.messages.values import offered_options

LOG_OPTIONS: dict[str, Any] = {
    "columns": [],
    "order_by": None,
    "group": None,
    "min": None,
    "max": None,
}


async def show(frame: Frame) -> None:
    """Draw the screen."""
    project = frame.project
    form = Form(project, TOOL, LOG_OPTIONS | {"started": False})

    def turn(started: bool) -> None:
        form.set(started=started, **{key: form[key] for key in LOG_OPTIONS})
        frame.redraw()

    if not form["started"]:
        if cleaned := await frame.cleaned():
            with box("page narrow"):
                _draw_questions(frame, form, list(cleaned.recipe.columns))
                button(Message("Look for faults"), partial(turn, True), icon="search", primary=True)
        return

    def take(option: Option) -> None:
        form.set(**{option.name: option.value})
        frame.redraw()

    def remedies(refusal: Message) -> None:
        for option in offered_options(refusal):
            if option.name == "group":
                label = Message('Treat each "{column}" as a sensor', column=option.value)
                button(label, partial(take, option), primary=True)
        button(Message("Change the settings"), partial(turn, False))

    keywords = keywords_of(project, form.options(*LOG_OPTIONS))
    search, label = partial(find_faults, project, keywords), Message("Looking for faults")
    if found := await result_of(project, TOOL, (project.data, keywords), search, label, remedies):
        await FaultReview(frame, found, on_settings=partial(turn, False)).draw()


def _draw_questions(frame: Frame, form: Form, columns: list[str]) -> None:
    heading(Message("Sensor repair"), 1)
    purpose = Message(
        "Finds spikes, dropouts, stuck values and gaps in a log of readings. What cannot be real "
        "is mended. What may be real is left for you to decide."
    )
    text(purpose, "aside")
    settings = frame.project.settings
    if settings.decisions or settings.corrections:
        unused = Message(
            "This starts from the readings as they were saved, not as you cleaned them."
        )
        text(unused, "note")
    with box("card"):
        text(Message("What you leave blank is worked out from the file."), "aside")
        form.several("columns", Message("Columns to repair"), columns)
        form.select(
            "order_by", Message("Column that gives each row's time"), columns, clearable=True
        )
        sensors = Message("Column that names each row's sensor, if there are several")
        form.select("group", sensors, columns, clearable=True)
        with box("fields"):
            form.number("min", Message("Lowest reading that can be true"))
            form.number("max", Message("Highest reading that can be true"))
