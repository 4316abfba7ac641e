"""One tree: the rules it grows by, the rows it is given, and the values at its leaves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from burnish.errors import BurnishError
from burnish.kernels import kernel
from burnish.trees.binner import Binned, bin_columns
from burnish.trees.forest import Forest
from burnish.trees.grower import NODE, Limits, grow, make_room
from burnish.trees.matrix import Matrix

LARGEST_TARGET = float(np.finfo(np.float32).max)  # leaves are float32


@dataclass(frozen=True)
class Rules:
    """How each tree grows. The defaults grow it in full, trying every column at every node."""

    depth: int | None = None
    leaves: int | None = None
    leaf_rows: int = 1
    split_rows: int = 2
    leaf_weight: float = 0.0  # as a share of the tree's weight
    gain: float = 0.0  # the least fall in impurity, as a mean over the tree's weight
    tried: int | None = None  # columns drawn at each node
    random_cuts: bool = False  # one random cut a column, as in extremely randomised trees
    entropy: bool = False  # in place of Gini impurity
    class_weights: tuple[float, ...] = ()  # multiply the rows' weights inside the tree alone


class Tree(NamedTuple):
    """A tree in the arrays of a `Forest`, with the share of its gain that each column earned."""

    splits: NDArray[np.int32]
    leaves: NDArray[np.float32]
    importances: NDArray[np.float64]


@dataclass(frozen=True)
class Training:
    """What all the trees of an ensemble learn from."""

    binned: Binned
    targets: NDArray[np.float64]  # classes from 0, or numbers less `base`
    classes: int  # 0 for regression
    base: float

    @classmethod
    def of(cls, X: Matrix, y: ArrayLike, classes: int, threads: int | None) -> Self:
        """Rank the columns, and check all that the kernel takes on trust."""
        targets = np.asarray(y, np.float64)
        if 0 in X.shape or targets.shape != X.shape[:1]:
            raise BurnishError(f"Trees cannot learn {targets.shape} targets from {X.shape} cells.")
        low, high = targets.min(), targets.max()
        if classes and not 0 <= low <= high < classes:
            raise BurnishError(f"Classes must be from 0 to {classes - 1}, not {low} to {high}.")
        if not -LARGEST_TARGET < low <= high < LARGEST_TARGET:
            raise BurnishError(f"Targets from {low} to {high} are too large. Rescale them.")
        # Targets that are all far from zero are stored as distances, which float32 holds well.
        base = 0.0 if classes else float(np.clip(0, low, high))
        return cls(bin_columns(X, threads), targets - base, classes, base)

    def grow(
        self,
        weights: NDArray[Any],
        rules: Rules,
        seed: int,
        columns: ArrayLike | None = None,
        reached: NDArray[np.int32] | None = None,
    ) -> Tree:
        """A tree on the rows that have weight. `reached` is given the leaf of each such row."""
        table, edges = self.binned.ranks, self.binned.edges
        if rules.class_weights:
            weights = weights * np.take(rules.class_weights, self.targets.astype(np.intp))
        samples, rows = np.empty((len(weights), 2)), np.empty(len(weights), np.uint32)
        count, weight = _take(np.asarray(weights, np.float64), self.targets, samples, rows)
        if not count:
            raise BurnishError("A tree was given no row with any weight. Raise the class weights.")
        limits = Limits(
            self.classes,
            bool(rules.entropy and self.classes),
            bool(rules.random_cuts),
            int(rules.tried or len(table)),
            int(count if rules.depth is None else rules.depth),
            int(rules.leaves or 1) - 1,
            int(max(rules.leaf_rows, 1)),
            int(max(rules.split_rows, 2 * rules.leaf_rows)),
            float(rules.leaf_weight * weight),
            float(max(rules.gain, 0) * weight),
        )
        order = np.arange(len(table)) if columns is None else np.array(columns, np.int64)
        most = min(count, 2 ** min(limits.depth, 31))
        nodes, splits = np.empty(most + 1, NODE), np.empty((most, 4), np.int32)
        ends, gains = np.empty((most, 3), np.int64), np.zeros(len(table))
        state, room = np.array([seed], np.uint64), make_room(count, self.classes)
        made = grow(
            table, edges, samples, rows[:count], order, state, limits, room,
            nodes, splits, ends, gains,
        )  # fmt: skip
        splits = splits[:made].copy()
        reached = np.empty(0, np.int32) if reached is None else reached
        leaves = _leaves(samples, rows, ends[: made + 1], self.classes, splits, reached)
        return Tree(splits, leaves, gains / (gains.sum() or 1))

    def forest(self, trees: Sequence[Tree]) -> Forest:
        """The mean of the trees."""
        return Forest(
            np.array([(len(tree.splits), len(tree.leaves), 0) for tree in trees], np.int32),
            np.concatenate([tree.splits for tree in trees]),
            np.concatenate([tree.leaves for tree in trees]),
            np.full(max(self.classes, 1), self.base),
            float(len(trees)),
            len(self.binned.ranks),
        )


def row_weights(weights: ArrayLike | None, rows: int) -> NDArray[np.float64]:
    """A weight for each row, with a mean of one."""
    given = np.ones(rows) if weights is None else np.asarray(weights, np.float64)
    if given.shape != (rows,) or not (given.min() >= 0 and 0 < given.max() < np.inf):
        raise BurnishError(f"Give {rows:,} finite weights, none negative and not all zero.")
    scaled: NDArray[np.float64] = given / given.max()
    return scaled / float(scaled.mean())


@kernel
def _take(
    weights: NDArray[np.float64],
    targets: NDArray[np.float64],
    samples: NDArray[np.float64],
    rows: NDArray[np.uint32],
) -> tuple[int, float]:
    """Lay each weight beside its target, and list the rows that have any weight."""
    count, total = 0, 0.0
    for row in range(len(weights)):
        samples[row, 0], samples[row, 1], rows[np.uint32(count)] = weights[row], targets[row], row
        count, total = count + (weights[row] > 0), total + weights[row]
    return count, total


@kernel
def _leaves(
    samples: NDArray[np.float64],
    rows: NDArray[np.uint32],
    ends: NDArray[np.int64],
    classes: int,
    splits: NDArray[np.int32],
    reached: NDArray[np.int32],
) -> NDArray[np.float32]:
    """Each leaf's mean or class shares, with the splits linked to them.

    The pure leaves of a class share one row, so a full tree stays small with any number of classes.
    """
    places, pure_place, count = np.empty(len(ends), np.int64), np.zeros(classes, np.int64), 0
    for leaf in range(len(ends)):
        label, pure = samples[rows[ends[leaf, 0]], 1], classes > 0
        for at in range(ends[leaf, 0], ends[leaf, 1]):
            if not pure:
                break
            pure = samples[rows[at], 1] == label
        if not (pure and pure_place[int(label)]):
            count += 1
            if pure:
                pure_place[int(label)] = count
        places[leaf] = (pure_place[int(label)] if pure else count) - 1
    width = max(classes, 1)
    leaves, sums, filled = np.empty((count, width), np.float32), np.zeros(width), 0
    for leaf in range(len(ends)):
        start, stop, link, place = ends[leaf, 0], ends[leaf, 1], ends[leaf, 2], places[leaf]
        if link >= 0:
            splits[link >> 2, link & 3] = ~place
        for at in range(start, stop if len(reached) else start):
            reached[rows[at]] = place
        if place == filled:
            total = 0.0
            for at in range(start, stop):
                weight, target = samples[rows[at], 0], samples[rows[at], 1]
                sums[int(target) if classes else 0] += weight if classes else weight * target
                total += weight
            for output in range(width):
                leaves[place, output], sums[output] = sums[output] / total, 0.0
            filled += 1
    return leaves
