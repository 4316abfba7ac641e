"""The clean table, with its changes to accept, reject or correct."""

from burnish.app.frame import Frame
from burnish.app.grid.grid import Grid


async def show(frame: Frame) -> None:
    """Draw the screen."""
    if cleaned := await frame.cleaned():
        Grid(cleaned.frame)
