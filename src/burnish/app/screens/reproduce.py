"""The commands and the Python that make the project's results again."""

from functools import partial

from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.store.spelling import as_commands, as_python
from burnish.app.widgets import box, button, heading, text, toast
from burnish.messages import Message


async def show(frame: Frame) -> None:
    """Draw the screen."""
    project = frame.project
    steps = [project.cleaning_step()]
    for step in (each for listed in project.record.steps.values() for each in listed):
        if step not in steps[-1:]:
            steps.append(step)
    with box("page"):
        heading(Message("Reproduce"), 1)
        text(
            Message("The project is plain files in this folder. Run either of these there."),
            "aside",
        )
        _listing(Message("Folder"), str(project.folder), "folder")
        _listing(Message("In a terminal"), as_commands(steps), "commands")
        _listing(Message("In Python"), as_python(steps), "python")


def _listing(title: Message, code: str, name: str) -> None:
    with box("stack tight"):
        with box("line"):
            heading(title).classes("grow")
            button(Message("Copy"), partial(_copy, code), icon="content_copy", quiet=True)
        text(code, f"code {name}")


def _copy(code: str) -> None:
    ui.clipboard.write(code)
    toast(Message("Copied"))
