"""Strict folds keep a structure apart. Are the errors on them larger than on shuffled folds?

A quick forest answers before the search, so that time is kept for a refit only if they may be.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from burnish.errors import BurnishError
from burnish.features.encoding import level_means
from burnish.folds import Floats, Fold, Rows
from burnish.learners.ensembles import fit_forest
from burnish.learners.fit_data import FitData
from burnish.parallel.threads import cores, thread_map
from burnish.scoring.metrics import row_losses
from burnish.search.data.groups import merged_groups
from burnish.search.data.preparation import Prepared
from burnish.search.data.problem import Problem, strata
from burnish.search.data.validation import PARTS, Validation, plan_validation
from burnish.search.structure.suspects import Structure

QUICK_TREES = 16
QUICK_STAGE = 1  # a forest's votes as they are
ROWS_A_SECOND = 80  # that the quick forest sees, for each second of one core in the search
LEAST_ROWS, MOST_ROWS = 1000, 5000
QUICK_COLUMNS = 16
# How much larger the errors must be. The quick forest only decides whether to look closer.
QUICK_ERROR_RATIO, ERROR_RATIO = 1.05, 1.08
# Its own score is pessimistic, so it stands in for the blend's only where the gap is this wide.
STAND_IN_ERROR_RATIO = 1.2
SURE_DEVIATIONS = 2.5


@dataclass(frozen=True)
class StrictPredictions:
    """Out-of-fold predictions for some `rows` of the problem, with a structure kept apart."""

    structure: Structure
    validation: Validation
    sample: Rows  # the rows of the problem that the validation numbers
    predictions: Floats
    quick_ratio: float | None = None  # of strict to plain errors, if the quick forest made them

    @property
    def rows(self) -> Rows:
        return self.sample[self.validation.oof_rows]


def screen(
    prepared: Prepared, suspects: Sequence[Structure], deadline: float
) -> StrictPredictions | None:
    """The suspect that costs a quick forest the most, if any costs it much."""
    problem = prepared.problem
    affordable = ROWS_A_SECOND * cores() * (deadline - time.monotonic())
    n_rows = int(np.clip(affordable, LEAST_ROWS, MOST_ROWS))
    worst, found = QUICK_ERROR_RATIO, None
    for structure in suspects:
        sample = _sample(structure, len(problem.y), n_rows)
        strict, plain = (plan_apart(prepared, each, sample, PARTS) for each in (structure, None))
        if not (strict and plain):
            continue
        on_strict, on_plain = (
            _quick_predictions(prepared, structure, sample, each) for each in (strict, plain)
        )
        quick = StrictPredictions(structure, strict, sample, on_strict)
        ratio = _error_ratio(problem, quick, sample[plain.oof_rows], on_plain)
        if ratio > worst:
            worst, found = ratio, replace(quick, quick_ratio=ratio)
    return found


def is_clearly_harder(
    problem: Problem, strict: StrictPredictions, rows: Rows, predictions: Floats
) -> bool:
    """Whether strict folds are clearly harder than they were for plain `predictions` of `rows`."""
    if strict.quick_ratio and strict.quick_ratio < STAND_IN_ERROR_RATIO:
        return False
    return _error_ratio(problem, strict, rows, predictions) > ERROR_RATIO


def _error_ratio(
    problem: Problem, strict: StrictPredictions, rows: Rows, predictions: Floats
) -> float:
    """How many times larger the strict errors are than those of plain `predictions` for `rows`.

    It is 1 unless a paired test on the rows in common is sure of the difference.
    """
    common, here, there = np.intersect1d(strict.rows, rows, return_indices=True)
    pair = np.stack([strict.predictions[here], predictions[there]])
    strict_losses, plain_losses = row_losses(problem.y[common], pair, problem.absolute)
    gaps = np.sqrt(strict_losses) - np.sqrt(plain_losses)  # so that no huge error decides
    if len(gaps) < 2 or gaps.mean() <= SURE_DEVIATIONS * gaps.std() / math.sqrt(len(gaps)):
        return 1.0
    ratio = float(strict_losses.mean() / (plain_losses.mean() + 1e-12))
    return ratio if problem.n_classes or problem.absolute else math.sqrt(ratio)


def _quick_predictions(
    prepared: Prepared, structure: Structure, sample: Rows, validation: Validation
) -> Floats:
    """Extra trees on the structure's own columns and on those most correlated with the target.

    Deep trees remember their rows. A group's mean label is added, as target encoding would add it.
    """
    problem, extraction = prepared.problem, prepared.extraction
    matrix, targets = problem.features.matrix[sample], problem.encoding_targets(sample)
    y = problem.y[sample]
    relevance = np.abs(standard_scores(matrix).T @ targets).max(axis=1)
    relevance[np.isin(extraction.columns, structure.split.columns)[extraction.sources]] = np.inf
    matrix = matrix[:, np.argsort(-relevance, kind="stable")[:QUICK_COLUMNS]]

    def predict(fold: Fold) -> Floats:
        train, test = matrix[fold.train], matrix[fold.test]
        if structure.groups is not None:
            groups, inner = structure.groups[sample], problem.inner[sample][fold.train]
            means, held_out = level_means(
                groups[fold.train], int(groups.max()) + 1, targets[fold.train], inner
            )
            train, test = np.hstack([train, held_out]), np.hstack([test, means[groups[fold.test]]])
        fit_data = FitData(
            train=train,
            y_train=y[fold.train],
            test=test,
            y_test=y[fold.test],
            levels=np.zeros(train.shape[1], np.int32),
            n_classes=problem.n_classes,
        )
        stages = fit_forest(fit_data, QUICK_TREES, share=0.5, extra=True).predictions
        return stages[QUICK_STAGE if problem.n_classes else 0]

    return np.vstack(thread_map(predict, validation.folds))


def standard_scores(matrix: Floats) -> Floats:
    """Each column less its mean, in its deviations. A gap is taken for a zero."""
    values = np.nan_to_num(matrix).astype(float)
    scores: Floats = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
    return scores


def _sample(structure: Structure, n_rows: int, most: int) -> Rows:
    """Random rows, in whole groups where there are any."""
    groups = np.arange(n_rows) if structure.groups is None else structure.groups
    places = np.random.default_rng(0).permutation(groups.max() + 1)[groups]
    return np.sort(np.argsort(places, kind="stable")[:most])


def plan_apart(
    prepared: Prepared, structure: Structure | None, sample: Rows, n_folds: int
) -> Validation | None:
    """Folds of the sample that keep a structure apart, if enough rows are left to score."""
    problem, ranks = prepared.problem, None
    groups = np.unique(prepared.validation.groups[sample], return_inverse=True)[1]
    if structure and structure.groups is not None:
        groups = merged_groups(groups, np.unique(structure.groups[sample], return_inverse=True)[1])
    if structure and structure.timeline:
        ranks = structure.timeline.ranks[sample]
    if groups.max() < PARTS or (ranks is not None and ranks.min() == ranks.max()):
        return None
    bands = strata(problem.y[sample], problem.n_classes)
    try:
        return plan_validation(
            groups, ranks, bands, n_classes=problem.n_classes, n_fitted=n_folds, seed=problem.seed
        )
    except BurnishError:
        return None
