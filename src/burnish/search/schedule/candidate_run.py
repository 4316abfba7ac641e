"""A candidate on its way through the folds."""

import math
from dataclasses import dataclass, field

import numpy as np

from burnish.features.matrix import Matrix
from burnish.folds import Rows
from burnish.learners.fit_data import Chain
from burnish.model.findings import Status
from burnish.scoring.metrics import Labels, row_losses
from burnish.search.schedule.candidate import Candidate
from burnish.search.schedule.trial import FoldFit

PLATEAU_LOSS_RATIO = 1.015  # to the best stage's; within it, more training gains next to nothing
LAST_STAGES = 4  # a network that stops early has passed its best by so many


@dataclass(eq=False)
class CandidateRun:
    """`oof` and `nested_oof` are its out-of-fold predictions, for the folds fitted so far.

    `oof` is at the stage that did best on all those rows. `nested_oof` has each part at the stage
    that did best on the other parts, so that the choice adds no optimism to a score.
    """

    candidate: Candidate
    allowance: float = math.inf  # seconds for each fold
    probe: bool = False  # it only compares views and transforms, on the first folds
    status: Status = "running"
    error: str = ""
    n_asked: int = 0  # folds sent to workers
    seconds: float = 0.0
    loss: float = math.inf
    stage: int = 0
    plateau: int = 0  # the first stage that is nearly as good
    is_improving: bool = False  # whether its best stage was among its last
    oof: Matrix = field(default_factory=lambda: np.empty((0, 0), np.float32))
    nested_oof: Matrix = field(default_factory=lambda: np.empty((0, 0), np.float32))
    fits: dict[int, FoldFit] = field(default_factory=dict)
    chains: list[Chain] = field(default_factory=list)  # one a fold, once it has finished

    def choose_stage(self, y: Labels, parts: Rows, absolute: bool) -> None:
        """Choose on all the folds so far together, which is steadier than one choice a fold."""
        folds = [self.fits[fold].predictions for fold in range(len(self.fits))]
        stages = np.arange(max(map(len, folds)))
        path = np.concatenate([fold[stages.clip(max=len(fold) - 1)] for fold in folds], axis=1)
        n_rows = path.shape[1]
        is_in_part = parts[:n_rows, None] == np.arange(parts.max() + 1)
        by_part = row_losses(y[:n_rows], path, absolute) @ is_in_part.astype(float)
        totals = by_part.sum(axis=1)
        self.stage, self.loss = int(totals.argmin()), float(totals.min() / n_rows)
        self.plateau = int(np.argmax(totals <= PLATEAU_LOSS_RATIO * totals.min()))
        self.is_improving = self.stage >= len(stages) - LAST_STAGES
        self.oof = path[self.stage].copy()
        best_without_part = (totals[:, None] - by_part).argmin(axis=0)
        self.nested_oof = path[best_without_part[parts[:n_rows]], np.arange(n_rows)]

    def close(self, status: Status, keep: bool = False) -> None:
        """Free every other stage; with `keep`, hold on to the chosen one's predictors."""
        if keep:
            self.chains = [self.fits[fold].chain(self.stage) for fold in range(len(self.fits))]
        self.status, self.fits = status, {}
