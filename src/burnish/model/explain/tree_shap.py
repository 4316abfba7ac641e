"""Exact Shapley values of a sum of trees, where absent columns are drawn independently.

A leaf is a box: a condition on each of a few columns. With `o` saying whether a row meets one, and
`p` the share of the background that does, the leaf gives column j its value times

    (o_j - p_j) ∫ Π_{k≠j} (t·o_k + (1 - t)·p_k) dt,  for t from 0 to 1,

which is Owen's (1972) form of the Shapley value. Gauss-Legendre quadrature gives it exactly.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from burnish.features.matrix import Counts, Matrix, as_float32
from burnish.folds import Floats, Rows
from burnish.parallel.kernels import inlined, kernel
from burnish.parallel.threads import cores, spans, thread_map
from burnish.trees.forest import LEFT, RIGHT, TEST, THRESHOLD, Forest
from burnish.trees.machine import pointer

MOST_DEPTH = 6  # three nodes of quadrature are exact for so many columns
NODES = as_float32([0.5 - 0.15**0.5, 0.5, 0.5 + 0.15**0.5])
NODE_WEIGHTS = as_float32([5 / 18, 8 / 18, 5 / 18])
OUTSIDE = -NODE_WEIGHTS / (1 - NODES)
ONE, TINY = np.float32(1), np.float32(1e-6)  # a share of zero could not be divided out again
BLOCK = 256  # rows that are worked on together, in the processor's vector lanes


@dataclass(frozen=True, eq=False)
class Boxes:
    """Every leaf of a forest as its path. A leaf's distinct columns each have a slot.

    Attributes
    ----------
    conditions : shape (leaves, MOST_DEPTH, 4)
        Each split's test and threshold, whether the path goes right, and its slot; -1 past the end.
    columns, shares : shape (leaves, MOST_DEPTH)
        Each slot's column, or -1, and the share of the background that meets its conditions.
    values : shape (leaves, outputs)
    """

    conditions: NDArray[np.int32]
    columns: Counts
    shares: Matrix
    values: Matrix
    n_columns: int

    @classmethod
    def of(cls, forest: Forest, owners: Counts, n_columns: int, background: Matrix) -> Self:
        """`owners` has each input's column, and `background` each column's quantiles."""
        conditions = np.full((len(forest.leaves), MOST_DEPTH, 4), -1, np.int32)
        columns = np.full(conditions.shape[:2], -1, np.int32)
        shares = np.ones(columns.shape, np.float32)
        links = np.full(len(forest.splits), -1), np.full(len(forest.leaves), -1)
        _trace_paths(forest.trees, forest.splits, owners, *links, conditions, columns)
        met = np.empty((MOST_DEPTH, len(background)), np.float32)
        _measure_shares(np.ascontiguousarray(background.T), conditions, met, shares)
        return cls(conditions, columns, shares, forest.leaves, n_columns)

    @cached_property
    def mean(self) -> Floats:
        """The mean over the background of the sum of the leaves, for each output."""
        mean: Floats = self.shares.prod(axis=1, dtype=float) @ self.values
        return mean

    def shapley_values(self, inputs: Matrix, outputs: Rows) -> Floats:
        """Each row's values for its own output, shape (rows, columns)."""

        def explain(span: slice) -> Floats:
            block = np.ascontiguousarray(inputs[span].T)
            totals = np.zeros((self.n_columns, block.shape[1]))
            leaves = self.conditions, self.columns, self.shares, self.values
            room = np.empty((MOST_DEPTH + len(NODES), block.shape[1]), np.float32)
            met, products = room[:MOST_DEPTH], room[MOST_DEPTH:]
            own = outputs[span].astype(np.int32)
            _add_shapley_values(block, own, *leaves, met, products, totals)
            return totals.T

        blocks = spans(len(inputs), 1 + len(inputs) // BLOCK)
        return np.vstack(thread_map(explain, blocks, min(cores(), len(blocks))))


@kernel
def _trace_paths(
    trees: NDArray[np.int32],
    splits: NDArray[np.int32],
    owners: Counts,
    split_links: Rows,
    leaf_links: Rows,
    conditions: NDArray[np.int32],
    columns: Counts,
) -> None:
    """Climb from each leaf to its root. A link is twice a split's place, plus one for its right."""
    first_split, first_leaf = 0, 0
    for tree in range(len(trees)):
        for split in range(first_split, first_split + trees[tree, 0]):
            for side in (LEFT, RIGHT):
                child, link = splits[split, side], 2 * split + (side == RIGHT)
                if child >= 0:
                    split_links[first_split + child] = link
                else:
                    leaf_links[first_leaf + ~child] = link
        first_split, first_leaf = first_split + trees[tree, 0], first_leaf + trees[tree, 1]
    for leaf in range(len(conditions)):
        link, step = leaf_links[leaf], 0
        while link >= 0:
            test, slot = splits[link >> 1, TEST], 0
            while columns[leaf, slot] >= 0 and columns[leaf, slot] != owners[test >> 1]:
                slot += 1
            columns[leaf, slot] = owners[test >> 1]
            condition = conditions[leaf, step]
            condition[0], condition[1] = test, splits[link >> 1, THRESHOLD]
            condition[2], condition[3] = link & 1, slot
            link, step = split_links[link >> 1], step + 1


@inlined
def _meet(inputs: Matrix, path: NDArray[np.int32], met: Matrix) -> None:
    """Set `met[slot, row]` to 1 where a row meets all of a slot's conditions, or else to 0."""
    for cell in range(MOST_DEPTH * met.shape[1]):
        pointer(met)[cell] = ONE
    for step in range(MOST_DEPTH):
        test, goes_right, slot = path[step, 0], path[step, 2] == 1, path[step, 3]
        if slot < 0:
            break
        threshold, gaps_right = np.int32(path[step, 1]).view(np.float32), test & 1 == 1
        values, own = inputs[test >> 1], met[slot]
        for row in range(len(own)):
            right = (values[row] > threshold) | ((values[row] != values[row]) & gaps_right)
            own[row] = own[row] if right == goes_right else np.float32(0)


@kernel
def _measure_shares(
    background: Matrix, conditions: NDArray[np.int32], met: Matrix, shares: Matrix
) -> None:
    for leaf in range(len(conditions)):
        _meet(background, conditions[leaf], met)
        for slot in range(MOST_DEPTH):
            count = 0
            for row in range(met.shape[1]):
                count += met[slot, row] > 0
            shares[leaf, slot] = count / met.shape[1]


@kernel
def _add_shapley_values(
    inputs: Matrix,
    outputs: Counts,
    conditions: NDArray[np.int32],
    columns: Counts,
    shares: Matrix,
    values: Matrix,
    met: Matrix,
    products: Matrix,
    totals: Floats,
) -> None:
    n_rows = len(outputs)
    first, second, third = products[0], products[1], products[2]
    for leaf in range(len(conditions)):
        _meet(inputs, conditions[leaf], met)
        for row in range(n_rows):
            first[row] = second[row] = third[row] = values[leaf, outputs[row]]
        for slot in range(MOST_DEPTH):
            if columns[leaf, slot] >= 0:
                share, own = max(shares[leaf, slot], TINY), met[slot]
                for node in range(len(NODES)):
                    t, product = NODES[node], products[node]
                    for row in range(n_rows):
                        product[row] *= t * own[row] + (ONE - t) * share
        for slot in range(MOST_DEPTH):
            if columns[leaf, slot] >= 0:
                # Each node's weight, times (o - p), over the slot's own factor of the product.
                share, own = max(shares[leaf, slot], TINY), met[slot]
                a, b, c = _inside(share, 0), _inside(share, 1), _inside(share, 2)
                total = totals[columns[leaf, slot]]
                for row in range(n_rows):
                    inside = a * first[row] + b * second[row] + c * third[row]
                    outside = (
                        OUTSIDE[0] * first[row] + OUTSIDE[1] * second[row] + OUTSIDE[2] * third[row]
                    )
                    total[row] += inside if own[row] > 0 else outside


@inlined
def _inside(share: Any, node: int) -> Any:
    return NODE_WEIGHTS[node] * (ONE - share) / (NODES[node] + (ONE - NODES[node]) * share)
