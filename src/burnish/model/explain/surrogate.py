"""Small boosted trees that imitate a whole blend, so that its Shapley values can be read off."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from burnish.features.matrix import Counts, Matrix
from burnish.folds import Floats, Rows
from burnish.model.explain.background import Background
from burnish.model.explain.space import PointSpace
from burnish.model.explain.tree_shap import MOST_DEPTH, Boxes
from burnish.trees.binner import bin_columns
from burnish.trees.forest import Forest
from burnish.trees.tree import GrownTrees, TrainingSet, TreeParams, draw_seeds

N_DRAWS = 24_000
MOST_CELLS, LEAST_DRAWS = 5_000_000, 4000  # a wide table gets fewer draws, to bound the time
JITTER_PARTS = 16  # a part of a cell moves by up to a sixteenth of the quantiles
N_TREES = 200
TREES_A_CLASS, MOST_TREES = 30, 500  # each tree is shaped for one class, though all have a value
LEARNING_RATE = 0.15
SAMPLED_SHARE = 0.4  # of the draws, that shape one tree
RULES = TreeParams(depth=MOST_DEPTH, leaves=32, leaf_rows=8)
LEAST_TRIED, MOST_TRIED = 32, 48  # inputs at each split; between these, a quarter of them
MOST_INPUTS = 400  # that the trees may split on, since each costs as much to try as any other


@dataclass(frozen=True, eq=False)
class Surrogate:
    """The trees, both as a forest to predict with and as boxes to explain with."""

    space: PointSpace
    used: Rows  # the places of the trees' inputs among those of `_tree_inputs`
    forest: Forest
    boxes: Boxes
    spreads: Floats  # the standard deviation of each of the model's outputs

    @classmethod
    def fit(cls, space: PointSpace, background: Background) -> Self:
        """Ask the model about drawn rows, and learn its answers. Every draw is seeded."""
        points = _coalition_draws(space, background, np.random.default_rng(0))
        answers = space.quick_answers(points)
        inputs = _tree_inputs(space, points)
        used = _screened(inputs, answers)
        forest = _boost(inputs.take(used, axis=1), answers)
        quantiles = _tree_inputs(space, background.quantiles).take(used, axis=1)
        boxes = Boxes.of(forest, _input_owners(space)[used], space.n_columns, quantiles)
        return cls(space, used, forest, boxes, answers.std(axis=0))

    @property
    def mean(self) -> Floats:
        """Its mean over rows of independent cells, for each output."""
        return self.forest.base + self.boxes.mean

    def answers(self, points: Matrix) -> Floats:
        """Its imitation of the model's answers, shape (points, outputs)."""
        return self.forest.predict(self._inputs(points))

    def shapley_values(self, points: Matrix, outputs: Rows) -> Floats:
        """Each column's share of each row's own output, less `mean`; shape (rows, columns)."""
        return self.boxes.shapley_values(self._inputs(points), outputs)

    def _inputs(self, points: Matrix) -> Matrix:
        inputs = _tree_inputs(self.space, points)
        return inputs if len(self.used) == inputs.shape[1] else inputs.take(self.used, axis=1)


def _coalition_draws(space: PointSpace, background: Background, rng: np.random.Generator) -> Matrix:
    """Points such as Shapley values ask about: a lifelike row with some cells drawn afresh.

    The share of fresh cells is uniform, which is the weight that Shapley gives to each size of
    coalition. Independent cells alone would seldom come near a real row of correlated measurements.
    """
    n_draws = min(N_DRAWS, max(LEAST_DRAWS, MOST_CELLS // len(space.owners)))
    is_fresh = rng.random((n_draws, space.n_columns)) < rng.random((n_draws, 1))
    places = np.where(
        is_fresh, background.independent(n_draws, rng), background.lifelike(n_draws, rng)
    )
    # The parts of a text or a date come from nearby quantiles in half the draws. Otherwise the
    # trees would learn each quantile by heart, from whichever part happens to tell it apart.
    last = len(background.quantiles) - 1
    reach = 1 + last // JITTER_PARTS
    has_parts = (np.bincount(space.owners) > 1)[space.owners]
    shifts = rng.integers(-reach, reach + 1, (n_draws, len(has_parts)), np.int16) * has_parts
    shifts[::2] = 0
    by_coordinate = (places.astype(np.int16)[:, space.owners] + shifts).clip(0, last)
    return np.take_along_axis(background.quantiles, by_coordinate, axis=0)


def _tree_inputs(space: PointSpace, points: Matrix) -> Matrix:
    """The points, and then their categories' target encodings, by which levels are alike."""
    return np.hstack([points, space.level_means(points).reshape(len(points), -1)])


def _input_owners(space: PointSpace) -> Counts:
    n_outputs = space.level_means(np.zeros((1, len(space.owners)), np.float32)).shape[2]
    return np.concatenate([space.owners, space.owners[space.categories].repeat(n_outputs)])


def _screened(inputs: Matrix, answers: Floats) -> Rows:
    """The inputs that go most with the answers (sure independence screening; Fan and Lv, 2008).

    An input's distance from its mean is correlated too, so that a U-shaped effect is not missed.
    """
    if inputs.shape[1] <= MOST_INPUTS:
        return np.arange(inputs.shape[1])
    centred_answers = (answers - answers.mean(axis=0)).astype(np.float32)
    strengths = np.zeros(inputs.shape[1])
    values = np.where(np.isnan(inputs), np.fmin.reduce(inputs) - 1, inputs)  # a gap is a value too
    for _ in ("as it is", "its distance from the mean"):
        values -= values.mean(axis=0)
        squares = np.einsum("ij,ij->j", values, values, dtype=float).clip(1e-30)
        strengths += ((values.T @ centred_answers).astype(float) ** 2).sum(axis=1) / squares
        np.abs(values, out=values)
    return np.sort(np.argsort(-strengths, kind="stable")[:MOST_INPUTS])


def _boost(inputs: Matrix, answers: Floats) -> Forest:
    """Gradient boosting on squared error. Each tree splits for the output that is furthest off."""
    rng, (n_rows, n_outputs) = np.random.default_rng(1), answers.shape
    binned, base = bin_columns(inputs), answers.mean(axis=0)
    residuals = np.ascontiguousarray((answers - base).T)
    n_tried = int(np.clip(inputs.shape[1] // 4, LEAST_TRIED, MOST_TRIED))
    rules = replace(RULES, tried=min(n_tried, inputs.shape[1]))
    n_trees = min(N_TREES + TREES_A_CLASS * max(n_outputs - 2, 0), MOST_TREES)
    trees: list[GrownTrees] = []
    for seed in draw_seeds(rng, n_trees)[:, None]:
        worst = np.einsum("ij,ij->i", residuals, residuals).argmax()
        weights = (rng.random((1, n_rows)) < SAMPLED_SHARE).astype(float)
        tree = TrainingSet(binned, residuals[worst], 0, 0.0).grow(weights, rules, seed)
        n_leaves = len(tree.leaves)
        numbers = np.arange(n_leaves, dtype=np.float32)[:, None]
        numbered = Forest(tree.sizes, tree.splits, numbers, np.zeros(1), 1.0, inputs.shape[1])
        reached = numbered.predict(inputs, 1)[:, 0].astype(np.intp)
        sums = np.array([np.bincount(reached, output, n_leaves) for output in residuals])
        steps = (LEARNING_RATE * sums / np.bincount(reached, minlength=n_leaves)).astype(np.float32)
        residuals -= steps.take(reached, axis=1)
        trees.append(tree._replace(leaves=steps.T))
    sizes, splits, leaves = map(np.concatenate, zip(*(tree[:3] for tree in trees), strict=True))
    return Forest(sizes, splits, np.ascontiguousarray(leaves), base, 1.0, inputs.shape[1])
