"""A search for a model, which goes on whatever becomes of the page that started it."""

import math
import time
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from burnish.app.modelling.saved import SEARCH, TOOL, SavedModel, saved_models, use_model
from burnish.app.results import named
from burnish.app.store.project import Project
from burnish.app.store.record import JobStep
from burnish.app.work import Job
from burnish.control import Control, Progress
from burnish.files.options import ReadOptions

if TYPE_CHECKING:
    from burnish.jobs.clean.result import Cleaned
    from burnish.scoring.target import TargetSpec

# What may be needed again for the next file. The columns' types are in the model's recipe.
READING_OPTIONS = [each.name for each in fields(ReadOptions) if each.name != "types"]


@dataclass(frozen=True)
class Aim:
    """What a search would predict, as far as that can be told before it starts."""

    spec: "TargetSpec"
    metric: str
    rows: int  # that have a value to learn from
    baseline: float  # the score of always guessing the usual value


def aim_at(cleaned: "Cleaned", target: str, options: dict[str, Any]) -> Aim:
    """Read the target as `fit` will, so that a column which cannot be one is refused at once."""
    from burnish.search.data.target import read_target
    from burnish.search.options import SearchOptions

    read = read_target(cleaned.plain[target], cleaned.raw, SearchOptions(**options))
    usual = read.spec.usual(len(read.y), read.metric)
    return Aim(read.spec, read.metric, len(read.y), read.spec.measure(read.metric, read.y, usual))


class Search(Job[SavedModel]):
    """`fit` on the project's raw files, with its reading options and cleaning decisions.

    The model's file is written whole before the project names it, so a killed server loses the
    search and nothing else. `scores` has the best score so far, by seconds since the start.
    """

    def __init__(self, project: Project, aim: Aim, options: dict[str, Any]) -> None:
        self.aim, self.options = aim, options
        self.scores: list[tuple[float, float]] = []
        self._project, self._started = project, time.monotonic()
        self._data, self._keywords = project.data, project.keywords()
        self._fingerprint = project.fingerprint
        project.keep(TOOL, searching=True)
        project.jobs[SEARCH] = self
        super().__init__(self._search)

    @property
    def seconds(self) -> float:
        """How long it has run."""
        return time.monotonic() - self._started

    def hear(self, progress: Progress) -> None:
        if progress.best_score is not None and math.isfinite(progress.best_score):
            self.scores.append((self.seconds, progress.best_score))
        super().hear(progress)

    def _search(self, control: Control) -> SavedModel:
        import burnish

        project, target = self._project, self.aim.spec.name
        keywords = self._keywords | self.options
        try:
            model = burnish.fit(named(self._data), target, control=control, **keywords)
            control.checkpoint()
            earlier = saved_models(project)
            saved = SavedModel(
                number=len(earlier) + 1,
                target=target,
                metric=model.score.metric,
                score=model.score.value,
                fingerprint=self._fingerprint,
                reading={name: keywords[name] for name in READING_OPTIONS if name in keywords},
                step=JobStep("run", [self._data], {"target": target, **keywords, "out": "run"}),
            )
            model.save(saved.path(project))
            project.keep(TOOL, found=[*earlier, saved])
            use_model(project, saved)
            return saved
        finally:
            if project.jobs.get(SEARCH) in (self, None):
                project.keep(TOOL, searching=False)
