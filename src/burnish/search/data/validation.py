"""Which rows are predicted from which: folds that keep groups together, or look only forward."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from burnish.errors import BurnishError
from burnish.folds import Fold, Rows, later_folds, shuffled_folds, stretches
from burnish.messages import Option

# Cells of features for each second of one core, and the folds that there is time to fit up to it.
FOLDS_BY_WORK = {6_000: 8, 14_000: 6, 45_000: 4, 150_000: 2, math.inf: 1}
ENOUGH_TEST_ROWS = 1500  # more are better spent on training
LEAST_ONE_FOLD_ROWS = 10_000  # a smaller table cannot spare the rows that one fold never learns
MOST_FOLD_ROWS = 50_000
MOST_FOLD_PREDICTIONS = 500_000  # rows times classes
ROWS_A_RARE_ROW = 15  # a score is about as sure as so many rows for each one of the rarest class
LEAST_TEST_ROWS = 4
SCREENING_ROWS = 1000  # enough to tell a poor candidate
CHECKED_ROWS = 500  # on which a final fit is compared with the last fold's
PARTS = 4


@dataclass(frozen=True)
class Validation:
    """The folds, with each row's group and, under time order, its rank in time."""

    folds: list[Fold]
    groups: Rows
    ranks: Rows | None = None

    @property
    def final(self) -> Fold | None:
        """Under time order no fold learns from the latest rows, so all are fitted once more."""
        if self.ranks is None:
            return None
        return Fold(np.arange(len(self.ranks)), self.folds[-1].test[:CHECKED_ROWS])

    @cached_property
    def oof_rows(self) -> Rows:
        """The test rows of all folds, one fold after another."""
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def oof_folds(self) -> Rows:
        """The fold of each of `oof_rows`."""
        return np.repeat(np.arange(len(self.folds)), [len(fold.test) for fold in self.folds])

    @cached_property
    def parts(self) -> Rows:
        """For each of `oof_rows`, the part that is held out when a choice is itself validated."""
        if len(self.folds) >= PARTS:
            return self.oof_folds
        return self.units % PARTS

    @cached_property
    def units(self) -> Rows:
        """For each of `oof_rows`, its group or its stretch of time, numbered from 0."""
        if self.ranks is not None:
            return stretches(self.ranks[self.oof_rows])
        return np.unique(self.groups[self.oof_rows], return_inverse=True)[1]

    @property
    def screening_folds(self) -> int:
        """How many folds it takes to tell a poor candidate."""
        return min(len(self.folds), 2 if 2 * len(self.folds[0].test) >= SCREENING_ROWS else 4)


def affordable_folds(work: float) -> int:
    """`work` is the cells of features for each second of one core."""
    return next(count for most, count in FOLDS_BY_WORK.items() if work <= most)


def plan_validation(
    groups: Rows, ranks: Rows | None, strata: Rows, *, n_classes: int, n_fitted: int, seed: int
) -> Validation:
    """Plan `n_fitted` folds. Where rows abound they are a few of many, so each trains on more."""
    if ranks is not None:
        return Validation(_forward(ranks, groups, min(n_fitted, PARTS)), groups, ranks)
    n_rows, sizes = len(groups), np.bincount(strata)
    if n_rows < LEAST_ONE_FOLD_ROWS:
        n_fitted = max(n_fitted, 2)
    evidence = min(n_rows, ROWS_A_RARE_ROW * (n_rows - sizes.max()))
    count = int(np.clip(evidence * n_fitted / ENOUGH_TEST_ROWS, max(n_fitted, PARTS), 10))
    count = max(count, n_rows // MOST_FOLD_ROWS, n_rows * n_classes // MOST_FOLD_PREDICTIONS)
    return Validation(shuffled_folds(groups, count, seed, strata)[:n_fitted], groups)


def _forward(ranks: Rows, groups: Rows, count: int) -> list[Fold]:
    """A row whose group the past already holds is not scored."""
    folds = [
        Fold(train, test[~np.isin(groups[test], groups[train])])
        for train, test in later_folds(ranks, count)
    ]
    folds = [fold for fold in folds if len(fold.test) and len(fold.train) > 1]
    if sum(len(fold.test) for fold in folds) < LEAST_TEST_ROWS:
        raise BurnishError(
            "Too few later rows are left to validate on. With both {group} and {order_by}, only "
            "entities that first appear later can be scored: use one of the two.",
            group=Option("group"),
            order_by=Option("order_by"),
        )
    return folds
