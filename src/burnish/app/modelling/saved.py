"""The models that a project has found, and which of them is in use."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from burnish.app.frame import Frame
from burnish.app.results import result_of
from burnish.app.store.project import Project
from burnish.app.store.record import JobStep
from burnish.app.widgets import box, button, empty, heading, select, text
from burnish.messages import Message, Words
from burnish.report.page import shown

if TYPE_CHECKING:
    from burnish.model.model import Model

TOOL = "models"  # in the project's file, and as a folder
SEARCH = "search"  # the running job, among the project's


class SavedModel(msgspec.Struct, frozen=True):
    """What a project keeps beside a model's file."""

    number: int
    target: str
    metric: str
    score: float | None
    fingerprint: str  # of the table that it learnt from
    reading: dict[str, Any]  # what the user had said about reading that table's file
    step: JobStep  # that finds it again

    def path(self, project: Project, suffix: str = ".burnish") -> Path:
        """Its file, or one that goes beside it."""
        return project.path(TOOL, f"model-{self.number}{suffix}")

    @property
    def label(self) -> Message:
        """How a list of models names it."""
        from burnish.scoring.metrics import METRICS

        return Message(
            "{number}. {target}: {metric} {score}",
            number=self.number,
            target=self.target,
            metric=METRICS[self.metric].label,
            score=shown(self.score),
        )


@dataclass(frozen=True)
class OpenModel:
    """The model in use, loaded from its file."""

    saved: SavedModel
    model: "Model"
    path: Path
    learnt_from: list[Path]


def saved_models(project: Project) -> list[SavedModel]:
    """Every model that was found, the latest last."""
    return msgspec.convert(project.kept(TOOL).get("found", []), list[SavedModel])


def model_in_use(project: Project) -> SavedModel | None:
    """The one that the user has chosen, which is at first the latest."""
    chosen = project.kept(TOOL).get("chosen")
    return next((each for each in saved_models(project) if each.number == chosen), None)


def use_model(project: Project, saved: SavedModel) -> None:
    """Make it the model in use. What was predicted with another is no longer to be reproduced."""
    project.keep(TOOL, chosen=saved.number)
    project.set_steps(TOOL, [saved.step])
    project.set_steps("row", [])
    project.set_steps("predictions", [])


async def open_model(frame: Frame) -> OpenModel | None:
    """The model in use, with progress shown here. On None, the screen already says why."""
    project = frame.project
    saved = model_in_use(project)
    if saved is None:
        _show_no_model(frame)
        return None

    def load(_: object) -> OpenModel:
        import burnish

        path, files = saved.path(project), saved.step.arguments[0]
        return OpenModel(saved, burnish.load(path), path, list(map(project.file, files)))

    return await result_of(project, "model", saved.number, load, Message("Opening the model"))


@contextmanager
def model_bar(frame: Frame, title: Words, saved: SavedModel) -> Iterator[None]:
    """A screen's toolbar, which names the model in use. The screen's own buttons go inside."""
    project = frame.project
    models = {each.number: each for each in reversed(saved_models(project))}

    def choose(event: Any) -> None:
        use_model(project, models[event.value])
        frame.redraw()

    with box("toolbar"):
        heading(title).classes("toolbar-title")
        if len(models) > 1:
            labels: dict[Any, Words] = {number: each.label for number, each in models.items()}
            select(Message("Model in use"), labels, saved.number, choose)
        box("grow")
        yield
    if saved.fingerprint != project.fingerprint:
        with box("note banner"):
            text(Message("The table has changed since this model learnt from it."), "grow")
            button(Message("Search again"), partial(frame.go, "model")).classes("small")


def _show_no_model(frame: Frame) -> None:
    search = frame.project.jobs.get(SEARCH)
    if search and not search.done:
        with empty("hourglass_empty", Message("The search is under way")):
            button(Message("Watch the search"), partial(frame.go, "model"), primary=True)
        return
    hint = Message("Choose a column to predict, and burnish finds the best model for it.")
    with empty("insights", Message("There is no model yet"), hint):
        button(Message("Find a model"), partial(frame.go, "model"), primary=True)
