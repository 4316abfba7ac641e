"""Means and scatter in one pass over the rows, right at any offset."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from burnish.errors import BurnishError
from burnish.threads import spans, thread_map

Floats = NDArray[Any]
Matrix = Any  # a NumPy array of floats, or a SciPy sparse matrix in row order

BLOCK_CELLS = 1 << 18  # a block is shifted and multiplied while it is still in the cache
LEAST_BLOCK_ROWS = 1024  # with fewer, adding up the blocks' products costs as much as making them
NARROW = 256  # BLAS shares out a product by its columns, and gains little with fewer than this
CELLS_A_PART = 1 << 19  # enough work to repay a thread
MOST_PARTS = 16
ROUGH_ROWS = 8  # their mean is near enough to the true one that no digit is lost
_BLAS_LIMIT = threading.Lock()  # the limit is one setting for the whole process


@dataclass(frozen=True)
class Moments:
    """A count of rows, their mean, and the sum of the outer products of their deviations."""

    rows: int
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, X: Matrix, precision: DTypeLike = np.float64, threads: int | None = None) -> Self:
        """The moments of a table."""
        few = dense(X[:: 1 + X.shape[0] // ROUGH_ROWS])
        with np.errstate(all="ignore"):
            rough = few[:1] + (few - few[0]).sum(axis=0) / len(few)  # exact for a constant column
        means, scatter = pooled_scatter(X, rough.astype(precision), None, threads)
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
    height = min(rows, max(LEAST_BLOCK_ROWS, BLOCK_CELLS // columns, columns // 2))
    by_column = groups is None and isinstance(X, np.ndarray) and np.isfortran(X)
    # NumPy subtracts a whole block much faster than it broadcasts one short row.
    tall = columns < NARROW and groups is None and not by_column
    repeated = shifts.repeat(height, 0) if tall else np.broadcast_to(shifts[0], (height, columns))

    def add(part: slice) -> tuple[Floats, Floats]:
        sums, scatter = np.zeros(shifts.shape), np.zeros((columns, columns))
        room = np.empty((height, columns), shifts.dtype, order="F" if by_column else "C")
        for start in range(part.start, part.stop, height):
            span = slice(start, min(start + height, part.stop))
            block, own = room[: span.stop - start], None if groups is None else groups[span]
            taken = repeated[: len(block)] if own is None else shifts.take(own, 0, block, "clip")
            with np.errstate(all="ignore"):
                np.subtract(dense(X[span]), taken, out=block)
                sums += _group_sums(block, own, len(shifts))
                scatter += block.T @ block
        return sums, scatter

    parts = min(MOST_PARTS, rows * columns // CELLS_A_PART) if columns < NARROW else 1
    (sums, scatter), *others = _shared_out(add, spans(rows, parts), threads)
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


def _group_sums(block: Floats, groups: NDArray[np.intp] | None, count: int) -> Floats:
    ones = np.ones(len(block), block.dtype)
    if groups is None:
        return np.asarray(np.dot(ones, block))
    from scipy.sparse import csc_array

    members = csc_array((ones, groups, np.arange(len(block) + 1)), shape=(count, len(block)))
    return np.asarray(members @ block)


def _shared_out(work: Callable[[slice], Any], parts: list[slice], threads: int | None) -> list[Any]:
    """The parts on as many threads as BLAS may use, each calling BLAS on one."""
    if len(parts) == 1 or threads == 1:
        return [work(part) for part in parts]
    with _BLAS_LIMIT:
        allowed = max((library["num_threads"] for library in _blas().info()), default=None)
        with _blas().limit(limits=1):
            return thread_map(work, parts, threads or allowed)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
