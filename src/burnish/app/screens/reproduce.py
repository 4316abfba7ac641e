"""The commands and the Python that make the project's results again."""

from functools import partial

from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.store.record import JobStep
from burnish.app.store.spelling import as_commands, as_python
from burnish.app.widgets import box, button, heading, text, toast
from burnish.messages import Message


async def show(frame: Frame) -> None:
    """Draw the screen."""
    project = frame.project
    steps = _in_order([[project.cleaning_step()], *project.record.steps.values()])
    with box("page"):
        heading(Message("Reproduce"), 1)
        text(
            Message("The project is plain files in this folder. Run either of these there."),
            "aside",
        )
        if (origin := project.record.made_from) in frame.workspace.project_keys():
            with frame.link("reproduce", origin):
                text(
                    Message(
                        'It began from "{name}", which has the steps before these.', name=origin
                    )
                )
        _listing(Message("Folder"), str(project.folder), "folder")
        _listing(Message("In a terminal"), as_commands(steps), "commands")
        _listing(Message("In Python"), as_python(steps), "python")


def _in_order(tools: list[list[JobStep]]) -> list[JobStep]:
    """Every tool's steps, but for one that would only write again what is already there."""
    steps = []
    last_writer: dict[str | None, JobStep] = {}
    for step in (each for listed in tools for each in listed):
        if step.save is None or last_writer.get(step.save) != step:
            steps.append(step)
        last_writer[step.save] = step
    return steps


def _listing(title: Message, code: str, name: str) -> None:
    with box("stack tight"):
        with box("line"):
            heading(title).classes("grow")
            button(Message("Copy"), partial(_copy, code), icon="content_copy", quiet=True)
        text(code, f"code {name}")


def _copy(code: str) -> None:
    ui.clipboard.write(code)
    toast(Message("Copied"))
