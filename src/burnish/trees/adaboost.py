"""Weak trees fitted to reweighted errors, joined in a weighted vote.

SAMME (Zhu, Zou, Rosset and Hastie 2009) for classes, and AdaBoost.R2 (Drucker 1997) for numbers.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from burnish.errors import BurnishError
from burnish.parallel.kernels import kernel
from burnish.parallel.threads import spans, thread_map
from burnish.trees.bootstrap import Bootstrap
from burnish.trees.forest import Forest
from burnish.trees.machine import add_in_any_order
from burnish.trees.matrix import BLOCK_CELLS, Matrix
from burnish.trees.tree import GrownTrees, TrainingSet, TreeParams, draw_seeds, row_weights

Floats = NDArray[np.float64]
LEAST_WEIGHT = np.finfo(float).eps  # a row that underflowed to no weight could never regain any
# Each takes a row's error as a share of the largest.
LOSSES: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda errors: errors,
    "square": np.square,
    "exponential": lambda errors: -np.expm1(-errors),
}


@dataclass(frozen=True)
class Boosted:
    """The trees in the order that they were fitted, with the weight and the error of each."""

    members: Forest  # a classifier's leaves are one-hot votes
    weights: Floats
    errors: Floats
    importances: Floats

    @cached_property
    def forest(self) -> Forest:
        """The weighted mean of the trees: for a classifier, each class's share of the vote."""
        alphas = np.repeat(self.weights / self.weights.sum(), self.members.trees[:, 1])
        leaves = (self.members.leaves * alphas[:, None]).astype(np.float32)
        return replace(self.members, leaves=leaves, divisor=1.0)

    def median(self, X: Matrix, threads: int | None = None, trees: int | None = None) -> Floats:
        """A regressor's predictions: the weighted median of its trees, or of the first so many."""
        count = len(self.weights[:trees])
        voters = self.members.part(0, count)
        layout = voters.trees.copy()
        layout[:, 2] = range(count)  # each tree gets an output of its own
        apart = replace(voters, trees=layout, base=np.zeros(count))
        blocks = spans(X.shape[0], 1 + 2 * X.shape[0] * count // BLOCK_CELLS)
        medians = thread_map(
            lambda span: _medians(apart.predict(X[span], 1), self.weights[:count]), blocks, threads
        )
        return np.concatenate(medians) + float(self.members.base[0])


class _Round(NamedTuple):
    tree: GrownTrees
    weight: float
    error: float


def fit_adaboost(
    X: Matrix,
    y: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    classes: int = 0,
    trees: int = 50,
    rules: TreeParams | None = None,
    rate: float = 1.0,
    loss: str = "linear",
    seed: int = 0,
    threads: int | None = None,
    deadline: float = math.inf,
) -> Boosted:
    """Boost until there are enough trees, one is perfect or useless, or `deadline` has passed.

    `y` holds numbers, or classes numbered from 0 if `classes` says how many there are. Without
    `rules`, the trees have a depth of 1 for classes and 3 for numbers.
    """
    training, random = TrainingSet.of(X, y, classes, threads), np.random.default_rng(seed)
    start = row_weights(weights, X.shape[0])
    if classes:
        # Nothing here is random, and one cut a little off would change every tree after it.
        exact = replace(rules or TreeParams(depth=1), exact=True)
        boosting = _samme(training, start, exact, rate, random)
    else:
        rules = rules or TreeParams(depth=3)
        boosting = _r2(training, X, start, rules, rate, loss, random, threads)
    rounds = []
    for fitted in islice(boosting, trees):
        rounds.append(fitted)
        if time.monotonic() > deadline:
            break
    if not rounds:
        raise BurnishError("The first tree is worse than random, so there is nothing to boost.")
    grown, alphas, errors = zip(*rounds, strict=True)
    importances = np.average([tree.importances for tree in grown], axis=0, weights=alphas)
    return Boosted(training.forest(grown), np.array(alphas), np.array(errors), importances)


def _samme(
    training: TrainingSet,
    weights: Floats,
    rules: TreeParams,
    rate: float,
    random: np.random.Generator,
) -> Iterator[_Round]:
    classes, reached = training.classes, np.zeros(len(weights), np.int32)
    weights /= weights.sum()
    wrong = np.empty(len(weights), np.bool_)
    while True:
        tree = training.grow(weights[None], rules, draw_seeds(random, 1), reached=reached)
        leaf_classes = tree.leaves.argmax(axis=1)
        votes = (leaf_classes[:, None] == np.arange(classes)).astype(np.float32)
        error = _mark_errors(leaf_classes, reached, training.targets, weights, wrong)
        if error <= 0:
            yield _Round(tree._replace(leaves=votes), 1.0, 0.0)
        if not 0 < error < 1 - 1 / classes:
            return
        alpha = rate * math.log((1 - error) / error * (classes - 1))
        yield _Round(tree._replace(leaves=votes), alpha, error)
        # Shrinking the rows that were right, and not raising the others, cannot overflow.
        total = error + (1 - error) * math.exp(-alpha)
        _reweight(weights, wrong, 1 / total, math.exp(-alpha) / total)


@kernel
def _mark_errors(
    leaf_classes: NDArray[np.intp],
    reached: NDArray[np.int32],
    targets: Floats,
    weights: Floats,
    wrong: NDArray[np.bool_],
) -> float:
    """Note which rows reached a leaf of another class, and return their share of the weight."""
    total, part = 0.0, 0.0
    for row in range(len(weights)):
        wrong[row] = leaf_classes[np.uint32(reached[row])] != targets[row]
        total = add_in_any_order(total, weights[row])
        part = add_in_any_order(part, weights[row] * wrong[row])
    return float(part / total)


@kernel
def _reweight(weights: Floats, wrong: NDArray[np.bool_], if_wrong: float, if_right: float) -> None:
    for row in range(len(weights)):
        scaled = weights[row] * (if_wrong if wrong[row] else if_right)
        weights[row] = max(scaled, LEAST_WEIGHT * (weights[row] > 0))


def _r2(
    training: TrainingSet,
    X: Matrix,
    weights: Floats,
    rules: TreeParams,
    rate: float,
    loss: str,
    random: np.random.Generator,
    threads: int | None,
) -> Iterator[_Round]:
    counted, first = weights > 0, True
    while True:
        weights = np.maximum(weights / (weights.sum() or 1), LEAST_WEIGHT) * counted
        counts = Bootstrap(weights).counts(1, len(weights), random)
        tree = training.grow(counts, rules, draw_seeds(random, 1))
        predictions = training.forest([tree]).predict(X, threads)[:, 0] - training.base
        # A leaf is float32, so a target that rounds to it has been met exactly.
        misses = predictions.astype(np.float32) - training.targets.astype(np.float32)
        residuals = np.abs(misses) * counted
        losses = LOSSES[loss](residuals.astype(np.float64) / (residuals.max() or 1))
        error = float((weights * losses).sum())
        if not 0 < error < 0.5:
            if first or error <= 0:
                yield _Round(tree, 1.0, error)
            return
        alpha = rate * math.log((1 - error) / error)
        yield _Round(tree, alpha, error)
        weights, first = weights * np.exp(alpha * (losses - 1)), False


@kernel
def _medians(predictions: Floats, weights: Floats) -> Floats:
    """Each row's least prediction that has half the weight at or below it."""
    medians, half = np.empty(len(predictions)), 0.0
    for weight in weights:
        half += weight / 2
    for row in range(len(predictions)):
        low, high = -np.inf, np.inf
        for tree in range(len(weights)):
            prediction = predictions[row, tree]
            if low < prediction < high:
                below = 0.0
                for other in range(len(weights)):
                    share = weights[other] * (predictions[row, other] <= prediction)
                    below = add_in_any_order(below, share)
                low, high = (low, prediction) if below >= half else (prediction, high)
        medians[row] = high
    return medians
