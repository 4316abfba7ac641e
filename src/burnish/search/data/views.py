"""A fold's rows as a candidate sees them. All that is learnt here is learnt inside the fold."""

import math
from dataclasses import dataclass, replace

import numpy as np

from burnish.features.components import Selection, learn_components
from burnish.features.crosses import learn_crosses
from burnish.features.encoding import Encoding, learn_encoding
from burnish.features.matrix import Counts, Matrix, Transformer, spread_rows
from burnish.folds import Floats, Rows
from burnish.learners import boosting
from burnish.learners.ensembles import boosted, forest_gains
from burnish.learners.fit_data import Chain, FitData
from burnish.search.data.problem import Problem, strata

CROSSED_ROWS = 60_000  # group statistics are learnt from so many; later rows are new to them
RANKED_CELLS = 150_000  # a quick model ranks the features on so many
KEPT_GAIN = 0.9  # share of its gain that a selection holds
MOST_SELECTED = 200


@dataclass(frozen=True)
class FoldView:
    """`chain` turns the encoded features of new rows into this view's columns."""

    encoding: Encoding
    chain: Chain
    rows: Rows  # in random order, so that the first so many are a sample
    train: Matrix
    test: Matrix
    levels: Counts


def view_of(problem: Problem, fold: int, name: str, rows: int | None) -> FoldView:
    """The named view of a fold, with at most `rows` training rows."""
    plain = problem.cache.once(fold, lambda: _plain(problem, fold))
    sample = replace(plain, rows=plain.rows[:rows], train=plain.train[:rows])
    if name == "plain":
        return sample
    step, added = problem.cache.once((fold, name, rows), lambda: _learn(problem, sample, name))
    if isinstance(step, Selection):
        train, levels = step(sample.train), sample.levels[step.columns]
    else:
        train, levels = np.hstack([sample.train, added]), np.pad(sample.levels, (0, added.shape[1]))
    return replace(sample, chain=(step,), train=train, test=step(sample.test), levels=levels)


def _plain(problem: Problem, fold: int) -> FoldView:
    train, test = problem.folds[fold]
    rows = np.random.default_rng([problem.seed, fold]).permutation(train)
    encoding, matrix = learn_encoding(
        problem.features.take(rows),
        problem.levels,
        problem.encoding_targets(rows),
        problem.inner[rows],
    )
    levels = np.pad(problem.levels, (0, matrix.shape[1] - len(problem.levels)))
    return FoldView(encoding, (), rows, matrix, encoding(problem.features.take(test)), levels)


def rank_features(problem: Problem) -> Floats:
    """What a quick model gains from each feature, before any encoding."""
    rows = spread_rows(len(problem.y), _n_ranked_rows(problem.features.matrix))
    return _gains(_quick_fit_data(problem, problem.features.matrix[rows], rows))


def _learn(problem: Problem, view: FoldView, name: str) -> tuple[Transformer, Matrix]:
    """A view's step, and the columns that it adds to the training rows."""
    n_rows = _n_ranked_rows(view.train)
    fit_data = _quick_fit_data(problem, view.train[:n_rows], view.rows[:n_rows])
    if name == "components":
        step = learn_components(
            view.train, view.levels, strata(problem.y[view.rows], problem.n_classes)
        )
        return step, step.added(view.train)
    if name == "adaboost":
        return _selection(
            view, boosted(fit_data, trees=30, depth=2, rate=0.5).forest.used_columns()
        )
    gains = _gains(fit_data)
    if name == "crosses":
        first = view.rows[:CROSSED_ROWS]
        crosses, added = learn_crosses(
            view.train[:CROSSED_ROWS],
            view.levels,
            _credited_to_categories(gains, view.encoding, len(problem.levels)),
            problem.encoding_targets(first),
            problem.inner[first],
            lambda matrix, rows: _gains(_quick_fit_data(problem, matrix, first[rows])),
            n_keyed=len(problem.levels),
        )
        return crosses, np.vstack([added, crosses.added(view.train[CROSSED_ROWS:])])
    order = np.argsort(-gains, kind="stable")
    needed = 1 + np.searchsorted(np.cumsum(gains[order]), KEPT_GAIN * gains.sum())
    return _selection(view, order[: min(MOST_SELECTED, max(needed, len(order) // 4))])


def _credited_to_categories(gains: Floats, encoding: Encoding, n_features: int) -> Floats:
    """The gains, with those of each category's target encoding added to its own."""
    shape = len(encoding.categories), encoding.means.shape[1]
    credited = gains.copy()
    credited[encoding.categories] += gains[n_features:][: math.prod(shape)].reshape(shape).sum(1)
    return credited


def _n_ranked_rows(matrix: Matrix) -> int:
    return max(500, RANKED_CELLS // matrix.shape[1])


def _quick_fit_data(problem: Problem, matrix: Matrix, rows: Rows) -> FitData:
    y = problem.y[rows] if problem.n_classes else problem.encoding_targets(rows)[:, 0]
    numbers = np.zeros(matrix.shape[1], np.int32)
    return FitData(
        train=matrix,
        y_train=y,
        test=matrix[:0],
        y_test=y[:0],
        levels=numbers,
        n_classes=problem.n_classes,
        seed=problem.seed,
    )


def _gains(fit_data: FitData) -> Floats:
    rank = forest_gains if boosting.unavailable() else boosting.boosting_gains
    return rank(fit_data, 40)


def _selection(view: FoldView, columns: Rows) -> tuple[Selection, Matrix]:
    kept = np.sort(columns if len(columns) else np.zeros(1)).astype(np.int32)
    return Selection(kept), np.empty((len(view.rows), 0), np.float32)
