"""The first page: drop files, try the example, or go back to a project."""

from functools import partial
from pathlib import Path, PurePath

from burnish.app.examples import example
from burnish.app.frame import Frame
from burnish.app.store.project import RECIPE_SUFFIX
from burnish.app.transfer import MOST_MEGABYTES, DropZone
from burnish.app.widgets import box, button, dialog, heading, icon_button, text, text_input, toast
from burnish.errors import BurnishError
from burnish.messages import Joined, Message


async def show(frame: Frame) -> None:
    """Draw the screen."""
    with box("page home"):
        with box("stack tight"):
            heading(Message("From a messy spreadsheet to a table you can trust"), 1)
            text(
                Message("Your own file is never changed, and nothing leaves this computer."),
                "aside",
            )
        hint = Message(
            "Excel, CSV, ODS, JSON or Parquet, up to {most:,} MB each. Several files are stacked.",
            most=MOST_MEGABYTES,
        )
        start = partial(_start, frame)
        label = Message("Drop spreadsheets here, or click to choose")
        DropZone(label, start, hint=hint).classes("large")
        with box("line"):
            button(Message("Try the example"), partial(start, [example()]), icon="apartment")
            text(Message("Made-up flats for sale, saved as people really save them."), "aside")
        if keys := frame.workspace.project_keys():
            heading(Message("Your projects")).classes("q-mt-md")
            with box("listing"):
                for key in keys:
                    _draw_project(frame, key)


async def _start(frame: Frame, files: list[Path]) -> None:
    recipes = [file for file in files if file.name.endswith(RECIPE_SUFFIX)]
    tables = [file for file in files if file not in recipes]
    if not tables or len(recipes) > 1:
        raise BurnishError("Drop one recipe together with the files that it should clean.")
    frame.go("open", frame.workspace.create(tables, recipe=recipes[0] if recipes else None))


def _draw_project(frame: Frame, key: str) -> None:
    workspace = frame.workspace
    with box("line project"):
        try:
            record = workspace.record(key)
        except BurnishError as error:
            with box("stack tight grow"):
                heading(key, 3)
                text(error.message, "aside")
            return
        with frame.link("clean", key).classes("stack tight grow"):
            heading(record.name, 3)
            text(Joined((PurePath(file).name for file in record.settings.files), most=3), "aside")
        text(f"{workspace.changed_at(key):%Y-%m-%d %H:%M}", "aside")
        icon_button("edit", Message("Rename"), partial(_ask_name, frame, key, record.name))
        icon_button("delete_outline", Message("Move to the trash"), partial(_discard, frame, key))


def _ask_name(frame: Frame, key: str, name: str) -> None:
    def rename() -> None:
        frame.workspace.open(key).rename((field.value or "").strip() or name)
        frame.redraw()

    with dialog() as asking:
        field = text_input(Message("The project's name"), name).classes("full-width")
        field.props("autofocus").on("keydown.enter", rename)
        with box("line"):
            button(Message("Rename"), rename, primary=True)
            button(Message("Cancel"), asking.close, quiet=True)


def _discard(frame: Frame, key: str) -> None:
    place = frame.workspace.discard(key)
    toast(Message("Moved to {folder}", folder=place))
    frame.redraw()
