"""Showing a job's result: waiting for it only once, its charts, its report and its files."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from nicegui import ui

from burnish.app.answers import has_answer, in_app_words
from burnish.app.store.project import Project
from burnish.app.store.tables import NamedFile
from burnish.app.transfer import download, url_of
from burnish.app.widgets import button, cancelled, empty, failed
from burnish.app.work import Job, wait
from burnish.control import Control
from burnish.errors import BurnishError, Cancelled
from burnish.messages import Message, Words, current_language
from burnish.outputs import Output
from burnish.report.page import Chart

T = TypeVar("T")

# A job takes this, and then a checkpoint, before it writes a file that its successor will replace.
# One that has been overtaken can then never write last.
ONE_WRITER = Lock()

# The app's own bar already names burnish, and its type is a size smaller than a report's.
IN_THE_APP = (
    ".brand { display: none } html { font-size: 14px } body { font-size: 1rem }"
    "h1 { font-size: 1.5rem } h2 { margin-top: 1.5rem }"
)


async def result_of(
    project: Project,
    name: str,
    inputs: object,
    work: Callable[[Control], T],
    label: Words,
    remedies: Callable[[Message], object] | None = None,
) -> T | None:
    """What `work` returns, with its progress shown here. On None, the screen already says why.

    The project remembers one job under each `name`. While its `inputs` are equal, a reloaded page
    or another tab waits for the same job, or has its result at once. `remedies` draws buttons
    under the reason that there is no result.
    """
    key = inputs, current_language()
    earlier_key, job = project.memory.get(name, (None, None))
    if earlier_key != key:
        if job:
            job.cancel()
        job = Job(work)
        project.memory[name] = key, job
    try:
        result: T = await wait(job, label)
    except BurnishError as error:
        if project.memory.get(name) == (key, job):
            del project.memory[name]
        with _failure(error, can_answer=remedies is not None and has_answer(error.message)):
            if remedies:
                remedies(error.message)
        return None
    return result


def _failure(error: BurnishError, can_answer: bool) -> ui.element:
    if can_answer:
        title = Message("One question first")
        return empty("help_outline", title, in_app_words(error.message)).props('role="alert"')
    if not isinstance(error, Cancelled):
        return failed(error.message)
    return cancelled(ui.context.client.storage["frame"].redraw)


def named(files: Sequence[Path]) -> list[NamedFile]:
    """Files to give to a job, so that its messages do not spell out their folder."""
    return [NamedFile(path) for path in files]


def figure(chart: Chart, **config: object) -> dict[str, Any]:
    """A chart as `ui.plotly` takes it. `config` is Plotly's."""
    from burnish.report.render import CHART_CONFIG, plotly_figure

    return plotly_figure(chart) | {"config": {"displayModeBar": False, **CHART_CONFIG, **config}}


def report_frame(path: Path, style: str = "") -> ui.element:
    """A saved report, which fills its container. `style` is CSS to add to its own."""
    frame = ui.element("iframe").classes("report-frame")
    frame.props.update({"src": url_of(path, inline=True), "title": str(Message("The report"))})
    restyle = f"""(event) => {{
      const page = event.target.contentDocument;
      page.head.appendChild(page.createElement("style")).textContent = {IN_THE_APP + style!r};
    }}"""
    return frame.on("load", js_handler=restyle)


def download_menu(files: Mapping[Words, Path | Callable[[], Output]]) -> None:
    """A button that offers these files. A function's output is written when it is chosen."""
    with button(Message("Download"), icon="download", primary=True), ui.menu():
        for label, output in files.items():
            ui.menu_item(str(label), partial(download, output)).props('role="menuitem"')
