"""Any number of trees as flat arrays, and the predictor that walks them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from burnish.errors import BurnishError
from burnish.messages import Message
from burnish.parallel.kernels import inlined, kernel
from burnish.parallel.lanes import load, store
from burnish.parallel.threads import cores, spans, thread_map
from burnish.trees import sweep
from burnish.trees.machine import Pointer, ahead, pointer
from burnish.trees.matrix import BLOCK_CELLS, Matrix, dense_float32

# A split is four 32-bit words. Its test is twice its column, plus one if gaps go right. A child is
# a later split of the same tree, or the complement (~) of a row among that tree's leaves.
TEST, THRESHOLD, LEFT, RIGHT = range(4)
# So is a walker: its split within its tree, that tree's first split, its row's first cell, and the
# place in which the leaf that it reaches is noted.
AT, ROOT, FIRST_CELL, PLACE = range(4)
WALKERS = 512  # walks that are made together, so that their waits for memory overlap
WALKS_A_THREAD = 50_000  # fewer walks than this finish sooner than a thread starts
SAVED = {  # each array's type and number of dimensions
    "trees": (np.int32, 2),
    "tests": (np.int32, 1),
    "thresholds": (np.float32, 1),
    "children": (np.int32, 2),
    "leaves": (np.float32, 2),
    "base": (np.float64, 1),
    "divisor": (np.float64, 1),
}


class Nodes(NamedTuple):
    """One tree, a node an item. The root is first, and a child comes after its parent."""

    feature: ArrayLike
    threshold: ArrayLike  # a value that is no greater goes left
    left: ArrayLike  # negative at a leaf
    right: ArrayLike
    missing_left: ArrayLike
    values: ArrayLike  # (nodes,) or (nodes, width); read only at leaves


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose prediction is `base + sum of the leaves reached / divisor`.

    `trees` has a row a tree: its count of splits, its count of leaves, and the first of the outputs
    that its leaves add to. `splits` and `leaves` hold one tree after another.
    """

    trees: NDArray[np.int32]
    splits: NDArray[np.int32]
    leaves: NDArray[np.float32]
    base: NDArray[np.float64]
    divisor: float
    columns: int

    def __len__(self) -> int:
        return len(self.trees)

    def predict(self, X: Matrix, threads: int | None = None) -> NDArray[np.float64]:
        """The predictions, shape (rows, outputs)."""
        self._require_shape(X)
        rows = X.shape[0]
        predictions = np.empty((rows, len(self.base)))
        table = X if isinstance(X, np.ndarray) else X.tocsr()

        def predict_block(span: slice) -> None:
            predictions[span] = self.predict_dense(dense_float32(table[span]))

        threads = min(cores(threads), 1 + rows * len(self) // WALKS_A_THREAD)
        blocks = threads * (1 + rows * self.columns // (threads * BLOCK_CELLS))
        thread_map(predict_block, spans(rows, blocks), threads)
        return predictions

    def predict_dense(self, X: NDArray[np.float32]) -> NDArray[np.float64]:
        """The same for float32 in row order, on this thread."""
        self._require_shape(X)
        sums = np.zeros((len(X), len(self.base)))
        if len(X) >= sweep.LEAST_ROWS and self.is_swept:
            self._sweep.add_leaves(X, sums)
        else:
            room = np.empty(5 * WALKERS, np.int32)
            _add_leaves(X, self.trees, self.splits, self.leaves, room, sums)
        if self.divisor != 1:
            sums /= self.divisor
        if self._has_base:
            sums += self.base
        return sums

    @property
    def is_swept(self) -> bool:
        """Whether a batch goes through these trees by `sweep`, and not by walking."""
        return self.leaves.shape[1] == 1 and len(self.splits) <= sweep.MOST_SPLITS * len(self)

    def tree(self, number: int) -> Self:
        """One tree, whose prediction is `base` plus its leaf."""
        return self.part(number, number + 1)

    def part(self, start: int, stop: int) -> Self:
        """The trees from `start` to before `stop`, whose leaves are added up and not divided."""
        (split, leaf), (split_end, leaf_end) = self._starts[[start, stop]]
        return replace(
            self,
            trees=self.trees[start:stop],
            splits=self.splits[split:split_end],
            leaves=self.leaves[leaf:leaf_end],
            divisor=1.0,
        )

    def used_columns(self) -> NDArray[np.intp]:
        """The columns that any tree splits on."""
        return np.flatnonzero(np.bincount(self.splits[:, TEST] >> 1))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The forest as it is saved. Like words lie together, because they compress better so."""
        return {
            "trees": self.trees,
            "tests": self.splits[:, TEST].copy(),
            "thresholds": self.splits[:, THRESHOLD].copy().view(np.float32),
            "children": self.splits[:, LEFT:].copy(),
            "leaves": self.leaves,
            "base": self.base,
            "divisor": np.array([self.divisor], np.float64),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], columns: int) -> Self:
        """The forest that `arrays` saved, once it is certain that every walk ends at a leaf."""
        for name, (dtype, dimensions) in SAVED.items():
            found = arrays.get(name)
            fits = found is not None and found.dtype == dtype and found.ndim == dimensions
            _require(fits, Message('"{name}" is missing or of the wrong type', name=name))
        trees, tests, thresholds, children, leaves, base, divisor = (
            np.require(arrays[name], requirements=["C", "A", "W"]) for name in SAVED
        )
        shaped = children.shape == (len(tests), 2) and len(thresholds) == len(tests)
        _require(
            shaped and trees.shape[1] == 3 and len(divisor) == 1, Message("their shapes disagree")
        )
        finite = all(np.isfinite(numbers).all() for numbers in (leaves, base, divisor))
        _require(finite and divisor[0] > 0, Message("a value is out of range"))
        _require(((tests >= 0) & (tests >> 1 < columns)).all(), Message("a split names no column"))
        _check_links(trees, children, leaves.shape, len(base))
        splits = np.column_stack([tests, thresholds.view(np.int32), children])
        return cls(trees, splits, leaves, base, float(divisor[0]), columns)

    @classmethod
    def from_nodes(
        cls, trees: Sequence[Nodes], columns: int, base: ArrayLike, outputs: ArrayLike = 0
    ) -> Self:
        """The sum of trees grown elsewhere. `outputs` is the first output that each adds to."""
        feature, threshold, left, right, missing_left, values = map(
            np.concatenate, zip(*trees, strict=True)
        )
        sizes = np.array([np.size(tree.left) for tree in trees])
        firsts, inner = np.cumsum(sizes) - sizes, left >= 0
        root = np.repeat(firsts, sizes)
        splits_before: NDArray[np.int64] = np.cumsum(inner) - inner
        splits_before -= splits_before[root]
        link = np.where(inner, splits_before, ~(np.arange(len(left)) - root - splits_before))
        children = link[np.column_stack([left, right])[inner] + root[inner, None]]
        splits = np.add.reduceat(inner, firsts, dtype=np.int64)
        counts = np.column_stack([splits, sizes - splits, np.broadcast_to(outputs, len(trees))])
        arrays = {
            "trees": counts,
            "tests": 2 * feature[inner] + (missing_left[inner] == 0),
            "thresholds": _rounded_down(threshold[inner]),
            "children": children,
            "leaves": values.reshape(len(left), -1)[~inner],
            "base": np.atleast_1d(base),
            "divisor": np.ones(1),
        }
        return cls.from_arrays({k: v.astype(SAVED[k][0]) for k, v in arrays.items()}, columns)

    def _require_shape(self, X: Matrix) -> None:
        if X.ndim != 2 or X.shape[1] != self.columns:
            raise BurnishError(
                "The trees need {columns} columns, not a shape of {shape}.",
                columns=self.columns,
                shape=X.shape,
            )

    @cached_property
    def _sweep(self) -> sweep.Sweep:
        return sweep.Sweep.of(self.trees, self.splits, self.leaves)

    @cached_property
    def _has_base(self) -> bool:
        return bool(self.base.any())

    @cached_property
    def _starts(self) -> NDArray[np.int64]:
        return np.vstack([[0, 0], np.cumsum(self.trees[:, :2], axis=0)])


def _require(holds: object, fault: Message) -> None:
    if not holds:
        raise BurnishError("The saved trees are damaged: {fault}.", fault=fault)


def _check_links(
    trees: NDArray[np.int32], children: NDArray[np.int32], leaves: tuple[int, ...], outputs: int
) -> None:
    split_counts, leaf_counts, firsts = trees.T.astype(np.int64)
    counted = split_counts.sum() == len(children) and leaf_counts.sum() == leaves[0]
    _require(counted and (trees >= [0, 1, 0]).all(), Message("their sizes disagree"))
    _require(
        leaves[1] > 0 and (firsts + leaves[1] <= outputs).all(), Message("a tree names no output")
    )
    tree = np.repeat(np.arange(len(trees)), split_counts)
    own = np.arange(len(children)) - (np.cumsum(split_counts) - split_counts)[tree]
    for child in children.T:
        onward = (child > own) & (child < split_counts[tree])
        ending = (child < 0) & (~child < leaf_counts[tree])
        _require((onward | ending).all(), Message("a split leads nowhere"))


def _rounded_down(thresholds: NDArray[Any]) -> NDArray[np.float32]:
    """The float32 thresholds that send every float32 value the same way."""
    with np.errstate(over="ignore"):
        near = thresholds.astype(np.float32)
        return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)


@inlined
def _step(cells: Pointer, has_gaps: bool, splits: Pointer, walkers: Pointer, count: int) -> bool:
    """Take every walker down a level, with no branch that the data decides. True if any ends."""
    children = 0
    for k in range(count):
        walker = ahead(walkers, 4 * k)
        split = ahead(splits, 4 * (walker[ROOT] + walker[AT]))
        value = cells[walker[FIRST_CELL] + (split[TEST] >> 1)]
        side = np.int64(value > np.int32(split[THRESHOLD]).view(np.float32))
        if has_gaps:
            side |= (value != value) & split[TEST]
        walker[AT] = child = split[LEFT + side]
        children |= child
    return children < 0


@inlined
def _retire(walkers: Pointer, count: int, reached: Pointer) -> int:
    """Note where each walker is, and keep those that go on. Within `_step` this would stall it."""
    going = 0
    for k in range(count):
        walker = ahead(walkers, 4 * k)
        reached[walker[PLACE]] = child = walker[AT]
        store(ahead(walkers, 4 * going), load(walker, 4))
        going += child >= 0
    return going


@kernel
def _add_leaves(
    X: NDArray[np.float32],
    trees: NDArray[np.int32],
    splits: NDArray[np.int32],
    leaves: NDArray[np.float32],
    room: NDArray[np.int32],
    sums: NDArray[np.float64],
) -> None:
    """Many rows go down one tree together, and a few rows down many trees."""
    (n_rows, columns), width, outputs = X.shape, leaves.shape[1], sums.shape[1]
    walkers, reached = pointer(room), ahead(pointer(room), 4 * WALKERS)
    for first in range(0, n_rows, WALKERS):
        rows = WALKERS if first + WALKERS < n_rows else n_rows - first
        cells, has_gaps = ahead(pointer(X), first * columns), False
        for cell in range(rows * columns):
            has_gaps |= cells[cell] != cells[cell]
        root, leaf, started = 0, pointer(leaves), 0
        while started < len(trees):
            group, n_trees, count = ahead(pointer(trees), 3 * started), 0, 0
            while (n_trees + 1) * rows <= WALKERS and started + n_trees < len(trees):
                n_splits, place = group[3 * n_trees], n_trees * rows
                for row in range(rows):
                    reached[place + row] = ~0  # where a tree is one leaf
                    walker = ahead(walkers, 4 * (count + row))
                    walker[AT], walker[ROOT] = 0, root
                    walker[FIRST_CELL], walker[PLACE] = row * columns, place + row
                count += rows if n_splits else 0
                root, n_trees = root + n_splits, n_trees + 1
            while count:
                if has_gaps:  # two calls, so that the usual one is compiled without the test
                    any_ended = _step(cells, True, pointer(splits), walkers, count)
                else:
                    any_ended = _step(cells, False, pointer(splits), walkers, count)
                if any_ended:
                    count = _retire(walkers, count, reached)
            for tree in range(n_trees):
                totals = ahead(pointer(sums), first * outputs + group[3 * tree + 2])
                _add_values(ahead(reached, tree * rows), rows, leaf, width, totals, outputs)
                leaf = ahead(leaf, width * group[3 * tree + 1])
            started += n_trees


@inlined
def _add_values(
    reached: Pointer, rows: int, leaf: Pointer, width: int, totals: Pointer, outputs: int
) -> None:
    """The longer loop is the inner one."""
    if width <= 4:
        for output in range(width):
            for row in range(rows):
                totals[row * outputs + output] += leaf[~reached[row] * width + output]
    else:
        for row in range(rows):
            for output in range(width):
                totals[row * outputs + output] += leaf[~reached[row] * width + output]
