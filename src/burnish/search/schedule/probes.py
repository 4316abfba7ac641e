"""One quick learner on each view and each transform of the target, to see which are worth using."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from burnish.search.schedule.candidate import PORTFOLIO, Candidate
from burnish.search.schedule.candidate_run import CandidateRun
from burnish.search.schedule.race import Race

PROBED_CELLS = 4000  # of features, for each second of workers' time
LEAST_ROWS, UNTIMED_ROWS = 2000, 20_000
TIME_SHARE = 0.12  # of the time, for all probes together
LATEST_START = 0.3  # of the time; the making of views is not in the share, and may overrun it
LEAST_SECONDS = 0.1
WINNING_LOSS_RATIO = 0.995  # to the plain loss, which a view or a transform must get below
USABLE_LOSS_RATIO = 1.025  # to the best; one within it is still used, for variety
LEAST_COLUMNS_TO_SELECT = 25
MOST_COLUMNS_TO_EXTEND = 400  # a wider table gets no crosses or components


@dataclass(frozen=True)
class Probed:
    """The plain probe, and the views and powers that are worth using, best first."""

    plain: CandidateRun
    views: Sequence[str] = ("plain",)
    powers: Sequence[float] = (1.0,)

    def view_for(self, wanted: str) -> str:
        """The view that a portfolio entry names, if it is worth using; or else the best.

        "lean" adds no column: it is the selection where that beat all columns, and else all.
        """
        if wanted == "lean":
            return next((view for view in self.views if view in ("selected", "plain")), "plain")
        return wanted if wanted in ("plain", *self.views) else self.views[0]


def plain_probe(race: Race, learners: Sequence[str]) -> CandidateRun:
    """The quickest of the learners that are sensitive to what they are shown, on a sample."""
    learner = next((name for name in PORTFOLIO["probe"] if name in learners), learners[0])
    affordable = PROBED_CELLS * race.uncommitted() / len(race.problem.levels)
    rows = max(LEAST_ROWS, int(affordable)) if math.isfinite(affordable) else UNTIMED_ROWS
    sampled = rows if rows < len(race.problem.folds[-1].train) else None
    return CandidateRun(
        Candidate(learner, PORTFOLIO["probe"].get(learner, {}), rows=sampled), probe=True
    )


def run_probes(race: Race, plain: CandidateRun) -> Generator[CandidateRun | None, None, Probed]:
    """Send the plain probe and its variants, and wait for them all."""
    columns = len(race.problem.levels)
    views = ["crosses", "components"] if 1 < columns <= MOST_COLUMNS_TO_EXTEND else []
    views += ["selected", "adaboost"] if columns >= LEAST_COLUMNS_TO_SELECT else []
    variants = [replace(plain.candidate, power=power) for power in race.problem.powers()]
    variants += [replace(plain.candidate, view=view) for view in views]
    trials = race.validation.screening_folds * (1 + len(variants))
    plain.allowance = max(TIME_SHARE * race.uncommitted() / trials, LEAST_SECONDS)
    others = [CandidateRun(candidate, plain.allowance, probe=True) for candidate in variants]
    yield plain
    yield from (probe for probe in others if race.left() >= (1 - LATEST_START) * race.length)
    yield None
    return Probed(plain, _contenders(plain, others, "view"), _contenders(plain, others, "power"))


def _contenders(plain: CandidateRun, others: list[CandidateRun], choice: str) -> list[Any]:
    usual = getattr(plain.candidate, choice)
    losses = {usual: plain.loss}
    for probe in others:
        losses.setdefault(getattr(probe.candidate, choice), probe.loss / WINNING_LOSS_RATIO)
    ranked = sorted(losses, key=losses.__getitem__)
    return [value for value in ranked if losses[value] <= USABLE_LOSS_RATIO * losses[ranked[0]]]
