"""PCA and LDA: the report, drawn again as the choices beside it change."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import burnish
from burnish.app.form import Form
from burnish.app.frame import Frame
from burnish.app.results import ONE_WRITER, download_menu, named, report_frame, result_of
from burnish.app.store.record import JobStep
from burnish.app.widgets import box, empty, heading, text
from burnish.cells.text import as_text
from burnish.control import Control
from burnish.jobs.clean.result import Cleaned
from burnish.jobs.project.result import Projection
from burnish.messages import Message, current_language
from burnish.outputs import Output

TOOL = "projection"
MOST_ROW_NAMES = 1000  # a row that labels the samples stands near the top
# The toolbar already gives the title, and the map should show the effect of each choice.
MAP_IN_SIGHT = (
    "h1, h1 + .aside { display: none } body { padding-top: 0 } h2 { margin-block: 1rem .5rem }"
    "nav { flex-wrap: nowrap; overflow-x: auto; white-space: nowrap } figure { margin-top: 0 }"
)
DEFAULTS: dict[str, Any] = {
    "method": "pca",
    "color": None,
    "target": None,
    "drop": [],
    "components": None,
    "scale": True,
    "rotate": False,
    "transpose": False,
}
METHODS = {"pca": Message("PCA"), "lda": Message("LDA")}
PURPOSES = {
    "pca": Message("Maps the rows onto the few directions in which they differ most."),
    "lda": Message("Maps the rows onto the directions that best tell known classes apart."),
}
OWN_OPTIONS = {"pca": ("color", "rotate"), "lda": ("target",)}
SHARED_OPTIONS = ("drop", "components", "scale", "transpose")


@dataclass(frozen=True)
class Drawn:
    """A projection, and its report's file."""

    projection: Projection
    report: Path


async def show(frame: Frame) -> None:
    """Draw the screen."""
    if cleaned := await frame.cleaned():
        await ProjectionScreen(frame, cleaned).draw()


class ProjectionScreen:
    """The report on the left, and the choices on the right."""

    def __init__(self, frame: Frame, cleaned: Cleaned) -> None:
        self._project, self._cleaned = frame.project, cleaned
        self._form = Form(frame.project, TOOL, DEFAULTS, self._refresh)
        self._drawn_for: object = None  # the choices that decide which others there are

    async def draw(self) -> None:
        """Draw the choices, and the result of those that are saved."""
        with box("toolbar"):
            heading(Message("PCA and LDA")).classes("toolbar-title grow")
            self._downloads = box()
        with box("split"):
            self._result = box("fill")
            with box("panel"):
                self._form.toggle("method", METHODS).props("spread")
                self._choices = box("stack")
                transposed = Message("Each column is a sample, as in a table of genes")
                self._form.checkbox("transpose", transposed)
        await self._refresh()

    def _draw_choices(self) -> None:
        form, columns = self._form, list(self._cleaned.recipe.columns)
        labels = columns
        if form["transpose"]:
            names = as_text(self._cleaned.raw.cells.to_series().head(MOST_ROW_NAMES))
            labels = names.str.strip_chars().drop_nulls().unique(maintain_order=True).to_list()
        text(PURPOSES[form["method"]], "aside")
        if form["method"] == "pca":
            form.select("color", Message("Colour the points by"), labels, clearable=True)
        else:
            form.select("target", Message("Classes to tell apart"), labels)
        form.several("drop", Message("Columns to leave out"), columns)
        count = form.number("components", Message("How many directions to keep"), whole=True)
        count.props["placeholder"] = str(Message("Automatic"))
        form.checkbox("scale", Message("Weigh every column alike, whatever its unit"))
        if form["method"] == "pca":
            form.checkbox("rotate", Message("Rotate the directions, to be easier to name"))

    async def _refresh(self) -> None:
        form, project = self._form, self._project
        method = form["method"]
        if self._drawn_for != (method, form["transpose"]):
            self._drawn_for = method, form["transpose"]
            with self._choices.clear():
                self._draw_choices()
        options = form.options(*OWN_OPTIONS[method], *SHARED_OPTIONS) | project.keywords()
        data = project.data
        step = JobStep(method, [data], options, f"{method}.xlsx")

        def work(control: Control) -> Drawn:
            # To find a row of labels, the job may have to read its file twice.
            given = data[0] if "transpose" in options and len(data) == 1 else named(data)
            projection = getattr(burnish, method)(given, **options)
            place = project.path(TOOL, f"{method}.{current_language()}.html")
            with ONE_WRITER:
                control.checkpoint()
                return Drawn(projection, projection.report(place)[0])

        self._downloads.clear()
        with self._result.clear():
            if method == "lda" and form["target"] is None:
                empty("scatter_plot", Message("Choose the classes to tell apart"))
                return
            drawn = await result_of(project, TOOL, step, work, Message("Mapping the table"))
            if drawn is None:
                return
            report_frame(drawn.report, MAP_IN_SIGHT)
        project.set_steps(TOOL, [step])

        def table(which: int) -> Output:
            return drawn.projection.outputs(project.download_path(f"{method}.xlsx"))[which]

        with self._downloads:
            download_menu(
                {
                    Message("Each row's scores"): partial(table, 0),
                    Message("Each column's loadings"): partial(table, 1),
                    Message("The eigenvalues"): partial(table, 2),
                    Message("The report"): drawn.report,
                }
            )
