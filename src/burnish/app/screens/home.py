"""The first page: drop files, try the example, or go back to a project."""

from pathlib import Path

from burnish.app.frame import Frame
from burnish.app.transfer import DropZone
from burnish.app.widgets import box, button
from burnish.messages import Message

EXAMPLE = Path(__file__).parents[1] / "assets" / "flats.xlsx"


async def show(frame: Frame) -> None:
    """Draw the screen."""

    async def start(files: list[Path]) -> None:
        frame.go("clean", frame.workspace.create(files))

    with box("page"):
        DropZone(Message("Drop spreadsheets here, or click to choose"), start).classes("large")
        button(Message("Try the example"), lambda: start([EXAMPLE]))
