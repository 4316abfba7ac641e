"""Predict many rows from small trees, by putting every split to a vector of rows at once.

A walk visits only the splits on a row's path, but one row at a time. A sweep visits them all, in
the order in which they are stored, and moves on those rows that stand at each. Up to about a
hundred splits a tree, that is the faster, and boosted trees have some thirty.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from burnish.parallel.kernels import kernel
from burnish.parallel.lanes import REGISTER, as_float64, load, repeated, store, where
from burnish.trees.machine import ahead, pointer

ROWS = 8 * REGISTER  # so that a split need not wait for the one before it
MOST_SPLITS = 8 * REGISTER  # in the mean tree; a walk is faster through larger ones
LEAST_ROWS = 2 * ROWS  # fewer leave too many lanes idle


@dataclass(frozen=True)
class Sweep:
    """A forest whose leaves each hold one number.

    A lane holds the number of the split at which its row stands, and in the end the bits of its
    leaf's value. No float32 but zero and the subnormals has bits that could be taken for a split's.
    """

    trees: NDArray[np.int32]  # as a forest's, but the second word is where every row starts
    splits: NDArray[np.int32]  # as a forest's, with the leaves' bits in place of links to them
    tests: NDArray[np.int32]  # those that any split makes; a split names its own by its place here

    @classmethod
    def of(
        cls, trees: NDArray[np.int32], splits: NDArray[np.int32], leaves: NDArray[np.float32]
    ) -> Self:
        """From the arrays of a `Forest`."""
        values = leaves[:, 0]
        bits = np.where(abs(values) < np.finfo(np.float32).tiny, 0, values.view(np.int32))
        split_counts, leaf_counts, outputs = trees.T
        first_leaves = np.cumsum(leaf_counts) - leaf_counts
        children = splits[:, 2:]
        leaf_rows = np.repeat(first_leaves, split_counts)[:, None] + ~np.minimum(children, -1)
        tests, places = np.unique(splits[:, 0], return_inverse=True)
        starts = np.where(split_counts, 0, bits[first_leaves])
        words = places, splits[:, 1], np.where(children < 0, bits[leaf_rows], children)
        return cls(
            trees=np.column_stack([split_counts, starts, outputs]).astype(np.int32, order="C"),
            splits=np.column_stack(words).astype(np.int32, order="C"),
            tests=tests,
        )

    def add_leaves(self, X: NDArray[np.float32], sums: NDArray[np.float64]) -> None:
        """Put the sum of each row's leaves in `sums`, of shape (rows, outputs)."""
        room = np.zeros((len(self.tests) + 1) * ROWS, np.float32)
        columns = room[-room.ctypes.data % 64 // 4 :]  # no vector straddles two cache lines
        totals = np.empty((sums.shape[1], ROWS))
        thresholds = self.splits.view(np.float32)
        _sweep(X, self.trees, self.splits, thresholds, self.tests, columns, totals, sums)


@kernel
def _sweep(
    X: NDArray[np.float32],
    trees: NDArray[np.int32],
    splits: NDArray[np.int32],
    thresholds: NDArray[np.float32],
    tests: NDArray[np.int32],
    columns: NDArray[np.float32],
    totals: NDArray[np.float64],
    sums: NDArray[np.float64],
) -> None:
    (n_rows, width), n_outputs = X.shape, len(totals)
    for first in range(0, n_rows, ROWS):
        rows = ROWS if first + ROWS < n_rows else n_rows - first
        for place in range(len(tests)):
            test = pointer(tests)[place]
            cells = ahead(pointer(X), first * width + (test >> 1))
            gap = np.float32(np.nan if test & 1 else -np.inf)  # NaN goes right by itself
            for row in range(rows):
                value = cells[row * width]
                pointer(columns)[place * ROWS + row] = value if value == value else gap
        for output in range(n_outputs):
            store(ahead(pointer(totals), output * ROWS), repeated(0.0, ROWS))

        split, threshold = pointer(splits), ahead(pointer(thresholds), 1)
        for number in range(len(trees)):
            tree = ahead(pointer(trees), 3 * number)
            at = repeated(tree[1], ROWS)
            for own in range(tree[0]):
                goes_left = load(ahead(pointer(columns), split[0] * ROWS), ROWS) <= threshold[0]
                child = where(goes_left, repeated(split[2], ROWS), repeated(split[3], ROWS))
                at = where(at == own, child, at)
                split, threshold = ahead(split, 4), ahead(threshold, 4)
            total = ahead(pointer(totals), tree[2] * ROWS)
            store(total, load(total, ROWS) + as_float64(at))

        for output in range(n_outputs):
            for row in range(rows):
                answer = pointer(totals)[output * ROWS + row]
                pointer(sums)[(first + row) * n_outputs + output] = answer
