"""The model's report, and its files."""

from functools import partial
from pathlib import Path

from burnish.app.frame import Frame
from burnish.app.modelling.saved import model_bar, open_model
from burnish.app.results import download_menu, report_frame, result_of
from burnish.app.widgets import button
from burnish.messages import Message, current_language


async def show(frame: Frame) -> None:
    """Draw the screen."""
    opened = await open_model(frame)
    if opened is None:
        return
    project, saved = frame.project, opened.saved
    place = saved.path(project, f".{current_language()}.html")

    def write(_: object) -> Path:
        return opened.model.report(place)[0]

    report = await result_of(project, "report", saved.number, write, Message("Drawing the report"))
    if report is None:
        return
    with model_bar(frame, Message("The report"), saved):
        button(Message("Try one row"), partial(frame.go, "row"))
        button(Message("Predict a file"), partial(frame.go, "predict"))
        download_menu({Message("The model"): opened.path, Message("The report"): report})
    report_frame(report)
