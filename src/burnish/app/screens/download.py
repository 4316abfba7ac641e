"""Download the table, its ledger and its recipe, and clean next month's file the same way."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.screens.parts import size_of
from burnish.app.store.project import RECIPE_SUFFIX
from burnish.app.transfer import DropZone, download
from burnish.app.widgets import box, button, heading, text
from burnish.jobs.clean.result import LEDGER, REPORT, Cleaned
from burnish.messages import Message, Words
from burnish.outputs import Output, save_all


async def show(frame: Frame) -> None:
    """Draw the screen."""
    cleaned = await frame.cleaned()
    if cleaned is None:
        return

    def offer(label: Words, output: Callable[[Path], Output], ending: str, main: bool) -> None:
        path = frame.project.download_path(frame.project.key + ending)
        button(label, partial(download, partial(output, path)), icon="file_download", primary=main)

    with box("page"):
        heading(Message("Download"), 1)
        with box("listing"):
            about = Message(
                "{size}. The workbook highlights each change, and holds the ledger too.",
                size=size_of(cleaned.table),
            )
            with _entry(Message("The clean table"), about):
                offer("Excel", cleaned.table_output, ".clean.xlsx", True)
                offer("CSV", cleaned.table_output, ".clean.csv", False)
                offer("Parquet", cleaned.table_output, ".clean.parquet", False)
            about = Message("Each cell that changed, or might: its address, old value and reason.")
            with _entry(Message("The ledger"), about):
                offer(Message("Ledger"), cleaned.ledger_output, LEDGER, False)
            about = Message("One page to send to someone, with the changes and every column.")
            with _entry(Message("The report"), about):
                offer(Message("Report"), cleaned.report_output, REPORT, False)
            about = Message("Your decisions. Drop it on the first page together with a new file.")
            with _entry(Message("The recipe"), about):
                offer(Message("Recipe"), cleaned.recipe.output, RECIPE_SUFFIX, False)
        heading(Message("Next month's file")).classes("q-mt-md")
        hint = Message(
            "It becomes a new project, cleaned as this one is. What is new is suggested."
        )
        label = Message("Drop a new file to clean it the same way")
        DropZone(label, partial(_replay, frame, cleaned), hint=hint)


def _entry(title: Words, about: Words) -> ui.element:
    with box("line") as entry, box("stack tight grow"):
        heading(title, 3)
        text(about, "aside")
    return entry


async def _replay(frame: Frame, cleaned: Cleaned, files: list[Path]) -> None:
    project = frame.project
    [recipe] = save_all([cleaned.recipe.output(project.download_path(project.key + RECIPE_SUFFIX))])
    frame.go("open", frame.workspace.create(files, made_from=project, recipe=recipe))
