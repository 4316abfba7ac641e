"""Trees on random samples of rows, averaged (Breiman 1996), and the forests built on that idea.

`Rules.tried` makes it a random forest, and `Rules.random_cuts` extremely randomised trees.
"""

import math
import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from burnish.threads import thread_map
from burnish.trees.bootstrap import Bootstrap
from burnish.trees.forest import Forest
from burnish.trees.matrix import Matrix
from burnish.trees.tree import Rules, Training, Tree, row_weights


@dataclass(frozen=True)
class Sampling:
    """The rows and columns that each tree is given. None means as many as there are."""

    rows: int | None = None
    replace_rows: bool = True
    columns: int | None = None
    replace_columns: bool = False
    balanced: bool = False  # weigh the classes equally within each sample


@dataclass(frozen=True)
class Bagged:
    """The mean of the trees: class probabilities, or one column of numbers."""

    forest: Forest
    importances: NDArray[np.float64]
    out_of_bag: NDArray[np.float64] | None  # NaN for a row that every tree saw


def fit_bagging(
    X: Matrix,
    y: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    classes: int = 0,
    trees: int = 10,
    rules: Rules = Rules(),  # noqa: B008
    sampling: Sampling = Sampling(),
    out_of_bag: bool = False,
    seed: int = 0,
    threads: int | None = None,
    deadline: float = math.inf,
) -> Bagged:
    """Grow the trees, or as many as can start before `deadline`, and always one.

    `y` holds numbers, or classes numbered from 0 if `classes` says how many there are.
    """
    training = Training.of(X, y, classes, threads)
    sampler = _Sampler(training, row_weights(weights, X.shape[0]), sampling, seed)

    def grow(number: int) -> Tree | None:
        if number and time.monotonic() > deadline:
            return None
        counts, random = sampler.rows(number)
        columns = sampler.columns(random)
        return training.grow(counts, rules, int(random.integers(2**63)), columns)

    grown = {n: tree for n, tree in enumerate(thread_map(grow, range(trees), threads)) if tree}
    forest = training.forest(list(grown.values()))
    importances = sum((tree.importances for tree in grown.values()), np.zeros(X.shape[1]))
    unseen = _out_of_bag(forest, X, sampler, list(grown), threads) if out_of_bag else None
    return Bagged(forest, importances / (importances.sum() or 1), unseen)


class _Sampler:
    """Each tree's sample, which depends only on the seed and the tree's number."""

    def __init__(
        self, training: Training, weights: NDArray[np.float64], sampling: Sampling, seed: int
    ) -> None:
        self._training, self._weights, self._sampling = training, weights, sampling
        self._seed, self._bootstrap = seed, Bootstrap(weights)

    def rows(self, number: int) -> tuple[NDArray[np.float64], np.random.Generator]:
        """The weight of each row, and the generator to go on drawing from."""
        random = np.random.default_rng([self._seed, number])
        weights, draws = self._weights, self._sampling.rows
        if self._sampling.replace_rows:
            weights = self._bootstrap.counts(draws or len(weights), random)
        elif draws is not None:
            drawn = random.permutation(np.flatnonzero(weights))[:draws]
            weights = weights * np.bincount(drawn, minlength=len(weights))
        if self._sampling.balanced:
            labels = self._training.targets.astype(np.intp)
            totals = np.bincount(labels, weights)
            weights = weights / np.where(totals > 0, totals, 1)[labels]
        return weights, random

    def columns(self, random: np.random.Generator) -> NDArray[np.int64] | None:
        """The columns that the tree may split on, or None for all."""
        sampling, count = self._sampling, len(self._training.binned.ranks)
        if (sampling.columns or count) == count and not sampling.replace_columns:
            return None
        return random.choice(count, sampling.columns or count, sampling.replace_columns)


def _out_of_bag(
    forest: Forest, X: Matrix, sampler: _Sampler, numbers: list[int], threads: int | None
) -> NDArray[np.float64]:
    """Each row's mean answer from the trees that did not see it."""
    sums, counts = np.zeros((X.shape[0], len(forest.base))), np.zeros((X.shape[0], 1))
    for place, number in enumerate(numbers):
        unseen = np.flatnonzero(sampler.rows(number)[0] == 0)
        sums[unseen] += forest.tree(place).predict(X[unseen], threads)
        counts[unseen] += 1
    return sums / np.where(counts > 0, counts, np.nan)
