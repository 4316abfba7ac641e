"""Columns made from two others: ratios, products, group statistics and encoded pairs.

Trees approach such shapes only by many small steps. Many are proposed among the columns that
matter most, and the few that a quick model leans on are kept.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from burnish.features.encoding import level_means
from burnish.features.matrix import LARGEST, Counts, Matrix, as_float32, spread_rows
from burnish.folds import Floats, Rows
from burnish.parallel.kernels import kernel
from burnish.trees.machine import ahead, either, float_bits, pointer

OPERATIONS = DIVIDE, MULTIPLY, SUBTRACT, ADD = range(4)  # a saved model holds these numbers
LOOK_UP = -1
CACHED_ROWS = 64  # get one cross after another, while they are in the nearest cache
# Proposals grow as the square of these, and each is a column of the quick model.
TOP_COLUMNS, TOP_NUMBERS, TOP_KEYS = 50, 9, 5
AVERAGED_NUMBERS = 4  # of the top numbers, how many get a mean in each group
FEW_VALUES = 30  # trees cut out each of so few by themselves
LEAST_GROUP_ROWS = 3  # so that a group's statistic is never one training row's value
SCREENED_ROWS = 4000
MOST_CROSSES = 16


@dataclass(frozen=True)
class Lookup:
    """A statistic of the rows that agree on two columns, or on one column named twice.

    A row whose group is unknown gets NaN.
    """

    columns: Counts
    keys: NDArray[np.int64]  # sorted
    values: Matrix
    relative_to: int = -1  # a column from which to subtract the statistic

    def __post_init__(self) -> None:
        if not (self.keys.size,) == self.keys.shape == self.values.shape:
            raise ValueError("the groups and their statistics differ in number")


@dataclass(frozen=True)
class Crosses:
    """Adds its columns after the matrix's own: the arithmetic, and then the lookups.

    A division by zero or an overflow gives NaN.
    """

    arithmetic: Counts  # shape (crosses, 3): the operation, its left column, its right column
    lookups: tuple[Lookup, ...]

    def __call__(self, matrix: Matrix) -> Matrix:
        recipes, keys, values, n_inputs = self._packed
        if matrix.shape[1] < n_inputs:
            raise ValueError("a cross names a column that is not there")
        crossed = np.empty((len(matrix), matrix.shape[1] + len(recipes)), np.float32)
        crossed[:, : matrix.shape[1]] = matrix
        _cross(recipes, keys, values, crossed)
        return crossed

    def added(self, matrix: Matrix) -> Matrix:
        """The crosses alone."""
        return self(matrix)[:, matrix.shape[1] :].copy()

    @cached_property
    def _packed(self) -> tuple[NDArray[np.int64], NDArray[np.int64], Matrix, int]:
        """A recipe for each cross, all lookups' keys and values, and the columns that are needed.

        A recipe is an operation, two columns, `relative_to`, and its first key and count of keys.
        """
        recipes = [(*triple, -1, 0, 0) for triple in self.arithmetic.tolist()]
        first = 0
        for lookup in self.lookups:
            recipes.append((LOOK_UP, *lookup.columns, lookup.relative_to, first, len(lookup.keys)))
            first += len(lookup.keys)
        packed = np.array(recipes or np.empty((0, 6)), np.int64)
        # Compiled code checks no index, so a damaged model file must be caught here.
        if (
            packed.shape[1] != 6
            or packed[:, 1:3].min(initial=0) < 0
            or packed[packed[:, 0] == LOOK_UP, 5].min(initial=1) < 1
        ):
            raise ValueError("a cross names a column or a group that is not there")
        keys = np.concatenate([np.empty(0, np.int64), *(each.keys for each in self.lookups)])
        values = np.concatenate([np.empty(0, np.float32), *(each.values for each in self.lookups)])
        return packed, keys, values, int(packed[:, 1:4].max(initial=-1)) + 1


class _Proposal(NamedTuple):
    """A lookup, and its values for the training rows: out of fold, if it is of the target."""

    lookup: Lookup
    column: Matrix


def learn_crosses(
    matrix: Matrix,
    levels: Counts,
    importance: Floats,
    targets: Matrix,
    inner: Rows,
    rank: Callable[[Matrix, Rows], Floats],
    n_keyed: int | None = None,
) -> tuple[Crosses, Matrix]:
    """The crosses worth having, and their values for the training rows.

    `importance` covers the leading columns that may be crossed. `rank` gives the importance of
    each column of a matrix made from the given training rows. Only the first `n_keyed` columns
    may name groups: a target encoding has other values for new rows than for these.
    """
    rows = spread_rows(len(matrix), SCREENED_ROWS)
    sample = matrix[rows]
    by_importance = np.argsort(-importance, kind="stable")[:TOP_COLUMNS]
    leading = [int(column) for column in by_importance if importance[column] > 0]
    n_distinct = {column: len(np.unique(sample[:, column])) for column in leading}
    most_groups = min(len(rows) / 3, len(matrix) / 10)  # so that a group has rows to average
    numbers = [c for c in leading if not levels[c] and n_distinct[c] > 2][:TOP_NUMBERS]
    keyed = [c for c in leading if n_keyed is None or c < n_keyed]
    keys = [c for c in keyed if 1 < n_distinct[c] <= most_groups][:TOP_KEYS]
    # A number may be a code, such as a postcode, whose neighbours say nothing about it.
    codes = [(c, c) for c in numbers if c in keyed and FEW_VALUES < n_distinct[c] <= len(rows) / 4]

    triples = [(op, *pair) for pair in combinations(numbers, 2) for op in OPERATIONS]
    arithmetic = np.array(triples, np.int32).reshape(-1, 3)
    encoded_pairs = [*combinations(keys, 2), *codes]
    proposals = [_pair_means(matrix, pair, targets, inner) for pair in encoded_pairs]
    for key in keys:
        proposals += _group_means(matrix, key, numbers[:AVERAGED_NUMBERS])
    proposals = [proposal for proposal in proposals if len(proposal.lookup.keys)]

    looked_up = (proposal.column[rows] for proposal in proposals)
    screened = np.column_stack([Crosses(arithmetic, ())(sample), *looked_up])
    gains = rank(screened, rows)[matrix.shape[1] :]
    chosen = np.zeros(len(gains), bool)
    chosen[np.argsort(-gains, kind="stable")[: min(MOST_CROSSES, np.count_nonzero(gains))]] = True
    proposals = list(compress(proposals, chosen[len(arithmetic) :]))
    arithmetic = arithmetic[chosen[: len(arithmetic)]]
    crosses = Crosses(arithmetic, tuple(proposal.lookup for proposal in proposals))
    columns = (proposal.column for proposal in proposals)
    return crosses, np.column_stack([Crosses(arithmetic, ()).added(matrix), *columns])


@kernel
def _cross(
    recipes: NDArray[np.int64], keys: NDArray[np.int64], values: Matrix, crossed: Matrix
) -> None:
    """Fill the last columns of `crossed` from its first."""
    n_rows, width = crossed.shape
    nan, inf, zero = np.float32(np.nan), np.float32(np.inf), np.float32(0)
    for block in range(0, n_rows, CACHED_ROWS):
        end = block + CACHED_ROWS if block + CACHED_ROWS < n_rows else n_rows
        for k in range(len(recipes)):
            recipe = ahead(pointer(recipes), 6 * k)
            operation, relative_to = recipe[0], recipe[3]
            for row in range(block, end):
                cells = ahead(pointer(crossed), row * width)
                left, right = cells[recipe[1]], cells[recipe[2]]
                if operation == LOOK_UP:
                    low = float_bits(left + zero if left == left else inf)
                    key = float_bits(right + zero if right == right else inf) << 32 | low
                    place, count = recipe[4], recipe[5]
                    while count > 1:  # a binary search with no branch that the data decides
                        half = count >> 1
                        place = either(pointer(keys)[place + half] <= key, place + half, place)
                        count -= half
                    result = pointer(values)[place] if pointer(keys)[place] == key else nan
                    if relative_to >= 0:
                        result = cells[relative_to] - result
                else:
                    if operation == DIVIDE:
                        result = left / right
                    elif operation == MULTIPLY:
                        result = left * right
                    elif operation == SUBTRACT:
                        result = left - right
                    else:
                        result = left + right
                    result = result if abs(result) < np.float32(LARGEST) else nan
                cells[width - len(recipes) + k] = result


def _keys(matrix: Matrix, columns: Counts) -> NDArray[np.int64]:
    """The bits of two float32 values side by side, with one spelling for NaN and one for zero."""
    pairs = np.fmin(matrix.take(columns, axis=1), np.float32("inf")) + np.float32(0)
    return np.ascontiguousarray(pairs).view(np.int64)[:, 0]


def _pair_means(matrix: Matrix, pair: tuple[int, int], targets: Matrix, inner: Rows) -> _Proposal:
    """The target encoding of two columns taken as one category."""
    columns = np.array(pair, np.int32)
    keys, codes, counts = np.unique(_keys(matrix, columns), return_inverse=True, return_counts=True)
    means, out_of_fold = level_means(codes, len(keys), targets[:, :1], inner)
    shared = counts >= LEAST_GROUP_ROWS
    # A training row stands for a new one, which would find only the others in its group.
    column = np.where(counts[codes] > LEAST_GROUP_ROWS, out_of_fold[:, 0], np.float32("nan"))
    return _Proposal(Lookup(columns, keys[shared], means[shared, 0]), column)


def _group_means(matrix: Matrix, key: int, numbers: list[int]) -> Iterator[_Proposal]:
    """Each number's mean within the groups of `key`, and its distance from that mean."""
    columns = np.array([key, key], np.int32)
    keys, codes = np.unique(_keys(matrix, columns), return_inverse=True)
    for number in numbers:
        if number == key:
            continue
        values = matrix[:, number]
        counts = np.bincount(codes, ~np.isnan(values))
        shared = counts >= LEAST_GROUP_ROWS
        sums = np.bincount(codes, np.nan_to_num(values))
        means = as_float32(np.where(shared, sums / counts.clip(1), np.nan))
        lookup = Lookup(columns, keys[shared], means[shared])
        yield _Proposal(lookup, means[codes])
        yield _Proposal(replace(lookup, relative_to=number), values - means[codes])
