"""Means and scatter in one pass over the rows, right at any offset."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from burnish.errors import BurnishError
from burnish.parallel.blas import NARROW, single_threaded
from burnish.parallel.threads import spans, thread_map

Floats = NDArray[Any]
Matrix = Any  # a NumPy array of floats, or a SciPy sparse matrix in row order

BLOCK_CELLS = 1 << 18  # a block is shifted and multiplied while it is still in the cache
LEAST_BLOCK_ROWS = 1024  # with fewer, adding up the blocks' products costs as much as making them
CELLS_A_PART = 1 << 19  # enough work to repay a thread
MOST_PARTS = 16
ROUGH_ROWS = 32  # their median is near enough to the mean that no digit is lost
NEAR_ZERO = 10  # interquartile ranges; squaring from there costs float64 two of its 16 digits


@dataclass(frozen=True)
class ScatterMoments:
    """A count of rows, their mean, and the sum of the outer products of their deviations."""

    rows: int
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, X: Matrix, precision: DTypeLike = np.float64, threads: int | None = None) -> Self:
        """The moments of a table."""
        means, scatter = pooled_scatter(X, _shift(X, precision), None, threads)
        return cls(X.shape[0], means[0], scatter)

    def merged(self, other: Self) -> Self:
        """The moments of both sets of rows together."""
        rows, step = self.rows + other.rows, other.mean - self.mean
        between = np.outer(step, step * (self.rows * other.rows / rows))
        mean = self.mean + step * (other.rows / rows)
        return type(self)(rows, mean, self.scatter + other.scatter + between)


def pooled_scatter(
    X: Matrix, shifts: Floats, groups: NDArray[np.intp] | None, threads: int | None = None
) -> tuple[Floats, Floats]:
    """Each group's mean, and the scatter of all rows about their own group's mean.

    `shifts` has a row near each group's mean, in the precision to multiply in. Taking it off first
    keeps the digits that squaring would lose. Without `groups`, all the rows are one group.
    """
    rows, columns = X.shape
    ready = isinstance(X, np.ndarray) and X.dtype == shifts.dtype and X.flags.forc
    needs_no_shift = ready and not shifts.any()
    block_rows = min(rows, max(LEAST_BLOCK_ROWS, BLOCK_CELLS // columns, 4 * columns))
    block_rows = rows if needs_no_shift and columns >= NARROW else block_rows
    by_column = groups is None and isinstance(X, np.ndarray) and np.isfortran(X)
    # NumPy subtracts a whole block much faster than it broadcasts one short row.
    short = columns < NARROW and groups is None and not (by_column or needs_no_shift)
    repeated = shifts.repeat(block_rows, 0) if short else shifts

    def shifted(span: slice, buffer: Floats) -> Floats:
        block = buffer[: span.stop - span.start]
        if groups is None:
            own = repeated[: len(block)]
        else:
            own = shifts.take(groups[span], axis=0, out=block, mode="clip")
        np.subtract(dense(X[span]), own, out=block)
        return block

    def add(part: slice) -> tuple[Floats, Floats]:
        sums, scatter = np.zeros(shifts.shape), np.zeros((columns, columns))
        buffer = np.empty(
            (0 if needs_no_shift else block_rows, columns), shifts.dtype, "F" if by_column else "C"
        )
        for start in range(part.start, part.stop, block_rows):
            span = slice(start, min(start + block_rows, part.stop))
            with np.errstate(all="ignore"):
                block = X[span] if needs_no_shift else shifted(span, buffer)
                scatter += block.T @ block
                sums += _group_sums(block, None if groups is None else groups[span], len(shifts))
        return sums, scatter

    if columns < NARROW:
        parts = spans(rows, min(MOST_PARTS, rows * columns // CELLS_A_PART))
        # Even for one part: on a busy machine, BLAS's threads mostly wait for one another.
        with single_threaded() as allowed:
            (sums, scatter), *others = thread_map(add, parts, threads or allowed)
    else:
        (sums, scatter), others = add(slice(0, rows)), []
    with np.errstate(all="ignore"):
        for more_sums, more_scatter in others:
            sums += more_sums
            scatter += more_scatter
        steps = sums / (rows if groups is None else np.bincount(groups)[:, None])
        scatter -= steps.T @ sums
    require_finite(scatter.trace())
    return shifts + steps, scatter


def dense(block: Matrix) -> Floats:
    """A block of a matrix as a NumPy array."""
    return block if isinstance(block, np.ndarray) else np.asarray(block.toarray())


def require_finite(result: Floats | float) -> None:
    """A gap or an infinity spreads to every result, so testing one spares a pass over the input."""
    if not np.isfinite(result).all():
        raise BurnishError(
            "The input contains NaN, infinity or a number too large to square. "
            "Fill the gaps first, or use burnish.pca or burnish.lda, which do."
        )


def _shift(X: Matrix, precision: DTypeLike) -> Floats:
    """A row near the mean, exact for a constant column; or zeros, if those are near enough."""
    few = np.sort(dense(X[:: 1 + X.shape[0] // ROUGH_ROWS]), axis=0)
    low, middle, high = (few[len(few) * quarter // 4] for quarter in (1, 2, 3))
    with np.errstate(all="ignore"):
        near = precision == np.float64 and (np.abs(middle) <= NEAR_ZERO * (high - low)).all()
    return np.array([0 * middle if near else middle], precision)


def _group_sums(block: Floats, groups: NDArray[np.intp] | None, count: int) -> Floats:
    ones = np.ones(len(block), block.dtype)
    if groups is None:
        return np.asarray(np.dot(ones, block) if block.flags.forc else ones @ block)
    from scipy.sparse import csc_array

    members = csc_array((ones, groups, np.arange(len(block) + 1)), shape=(count, len(block)))
    return np.asarray(members @ block)
