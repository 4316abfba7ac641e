"""Refit the blend's members as they were chosen, on folds that keep a structure apart."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np

from burnish.control import Control
from burnish.folds import Floats, Fold, Rows, shuffled_folds
from burnish.model.ensemble import Blend, safe_log
from burnish.model.steps import softmax
from burnish.parallel.threads import cores
from burnish.parallel.workers import open_workers
from burnish.search.data.preparation import Prepared
from burnish.search.data.problem import FoldCache, Problem, strata
from burnish.search.data.validation import PARTS, Validation
from burnish.search.schedule.candidate_run import CandidateRun
from burnish.search.schedule.race import POLL_SECONDS
from burnish.search.schedule.trial import FoldFit, Trial, run_trial
from burnish.search.structure.new_entities import with_names_of_known_rows
from burnish.search.structure.strict_folds import StrictPredictions, plan_apart
from burnish.search.structure.suspects import Structure

REPEATS, REPEATED_FOLDS = 3, 5  # for a small table's groups, if there is time
MOST_REPEATED_ROWS = 2000  # with more, one round is steady enough, and three cost a whole search
FITTING_SHARE = 0.7  # of the time; the rest goes on making the folds' views
BACKFITTING_ROUNDS = 12  # each removes about half of what is left of the offsets
MOST_MEMBERS = 3  # lighter ones barely move a score


def refit_blend(
    prepared: Prepared,
    quick: StrictPredictions,
    members: Sequence[CandidateRun],
    blend: Blend,
    *,
    deadline: float,
    control: Control,
) -> StrictPredictions:
    """The blend's heaviest members on strict folds; or `quick`, if none is through in time."""
    problem, structure = prepared.problem, quick.structure
    sample = np.arange(len(problem.y))
    heaviest = np.argsort(-blend.weights, kind="stable")[:MOST_MEMBERS]
    shares = blend.weights[heaviest] / blend.weights[heaviest].sum()
    seconds = FITTING_SHARE * (deadline - time.monotonic())
    fold_seconds = sum(members[k].seconds for k in heaviest) / len(problem.folds)
    can_repeat = REPEATS * REPEATED_FOLDS * fold_seconds < seconds * cores()
    is_repeated = can_repeat and structure.groups is not None and len(sample) <= MOST_REPEATED_ROWS
    n_folds = REPEATED_FOLDS if is_repeated else int(np.clip(len(problem.folds), 2, PARTS))
    if not (validation := plan_apart(prepared, structure, sample, n_folds)):
        return quick
    folds = validation.folds
    if structure.groups is not None:
        folds = _like_the_saved_folds(problem, validation, REPEATS if is_repeated else 1)

    seconds /= math.ceil(len(folds) / cores())
    trials = [
        Trial(members[k].candidate, 0, problem.seed, share * seconds, last_stage=members[k].stage)
        for k, share in zip(heaviest, shares, strict=True)
    ]
    problem = replace(problem, folds=folds, cache=FoldCache(), threads=1)
    run = partial(_run_on_new_entities, prepared, structure)
    predictions = _predict(problem, run, trials, deadline, control)
    if not predictions:
        return quick
    weights = shares[: len(predictions)]
    blended = replace(blend, weights=weights / weights.sum())(np.stack(predictions))
    means = mean_over_repeats(blended, folds)
    return StrictPredictions(structure, validation, sample, means[validation.oof_rows])


def mean_over_repeats(predictions: Floats, folds: Sequence[Fold]) -> Floats:
    """Each row's mean prediction, by row number, from those for the folds' test rows in order.

    A model that leans on an entity says nearly the same of every new one, and each fold's says
    something else. The saved model meets all rows with the same folds, so such offsets do not
    disturb its ranking, and must not here. Where repeats overlap they tell a fold's offset from its
    rows' own levels, without the labels: a two-way additive model, fitted by backfitting.
    """
    is_classifying = predictions.shape[1] > 1
    scores = safe_log(predictions) if is_classifying else predictions
    row_of = np.concatenate([fold.test for fold in folds])
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    by_row = _means(scores, row_of)
    for _ in range(BACKFITTING_ROUNDS):
        offsets = _means(scores - by_row[row_of], fold_of)
        by_row = _means(scores - offsets[fold_of], row_of)
    aligned = scores - offsets[fold_of]
    return _means(softmax(aligned) if is_classifying else aligned, row_of)


def _means(values: Floats, keys: Rows) -> Floats:
    """The mean row of `values` for each key from 0; zeros for a key that does not occur."""
    sums = np.column_stack([np.bincount(keys, column) for column in values.T])
    means: Floats = sums / np.bincount(keys).clip(1)[:, None]
    return means


def _like_the_saved_folds(problem: Problem, validation: Validation, repeats: int) -> list[Fold]:
    """Folds of whole groups whose models stand for the saved ones.

    The saved model averages several, so each row is predicted `repeats` times. Each of them lacks
    some rows of every entity, which changes what it leans on, so these lack them too.
    """
    folds, bands = list(validation.folds), strata(problem.y, problem.n_classes)
    for repeat in range(1, repeats):
        folds += shuffled_folds(validation.groups, REPEATED_FOLDS, problem.seed + repeat, bands)
    pairs = zip(folds, cycle(problem.folds))
    return [Fold(np.intersect1d(own.train, plain.train), own.test) for own, plain in pairs]


def _run_on_new_entities(
    prepared: Prepared, structure: Structure, problem: Problem, trial: Trial
) -> FoldFit:
    def relearn() -> Problem:
        known = problem.folds[trial.fold].train
        refolded = replace(prepared, problem=problem)
        return with_names_of_known_rows(refolded, structure, known).problem

    return run_trial(problem.cache.once((trial.fold, "names"), relearn), trial)


def _predict(
    problem: Problem,
    run: Callable[[Problem, Trial], FoldFit],
    trials: Sequence[Trial],
    deadline: float,
    control: Control,
) -> list[Floats]:
    """Each trial's predictions over all the folds, up to the first that fails or is late.

    The inner folds stay as they were, so that a model leans on what it leant on in the search.
    """
    predictions: list[Floats] = []
    with open_workers(problem, None, cores()) as workers:
        sent = [
            [workers.submit(run, replace(trial, fold=k)) for k in range(len(problem.folds))]
            for trial in trials
        ]
        try:
            for trial, futures in zip(trials, sent, strict=True):
                while wait(
                    futures, min(POLL_SECONDS, max(deadline - time.monotonic(), 0))
                ).not_done:
                    control.checkpoint()
                    if control.stopped or time.monotonic() > deadline:
                        return predictions
                if any(future.exception() for future in futures):
                    break
                stage = trial.last_stage or 0
                predictions.append(np.vstack([future.result().at(stage) for future in futures]))
        finally:
            problem.cache.stop.set()
    return predictions
