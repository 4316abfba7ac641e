"""What the screens share that run a job on the clean table and make a new table of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from burnish.app.frame import Frame
from burnish.app.store.project import Project
from burnish.app.store.tables import NamedFile
from burnish.app.transfer import download
from burnish.app.widgets import button
from burnish.app.work import run
from burnish.messages import Message, Words
from burnish.outputs import Earlier, Output, save_all


def clean_input(project: Project) -> NamedFile:
    """The clean table as a file for a job, under the project's name. Call it from that job."""
    return NamedFile(project.clean_file(), project.name)


def result_buttons(frame: Frame, tool: str, name: Words, output: Callable[[Path], Output]) -> None:
    """Download a tool's table, or go on with it as a new project called `name`."""
    project = frame.project

    def written(suffix: str) -> Output:
        path = project.path(tool, f"{project.key}.{tool}{suffix}")
        return replace(output(path), earlier=Earlier.REPLACE)

    async def go_on() -> None:
        with frame.notices:
            paths = await run(
                lambda _: save_all([written(".parquet")]), Message("Writing the file")
            )
        if paths:
            frame.continue_with(paths[0], str(name))

    button("Excel", partial(download, partial(written, ".xlsx")), icon="file_download")
    button("CSV", partial(download, partial(written, ".csv")), icon="file_download")
    button(Message("Continue with this table"), go_on, icon="arrow_forward", primary=True)
