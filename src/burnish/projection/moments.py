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

BLOCK_CELLS = 1 << 16  # a block is shifted and multiplied while it is still in the cache
LEAST_BLOCK_ROWS = 1024  # with fewer, adding up the blocks' products costs as much as making them
NARROW = 256  # BLAS shares out a product by its columns, and gains little with fewer than this
CELLS_A_PART = 1 << 20  # enough work to repay a thread
MOST_PARTS = 32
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
        means, scatter = pooled_scatter(X, None, np.array([X.shape[0]]), precision, threads)
        return cls(X.shape[0], means[0], scatter)

    def merged(self, other: Self) -> Self:
        """The moments of both sets of rows together."""
        rows, step = self.rows + other.rows, other.mean - self.mean
        between = np.outer(step, step * (self.rows * other.rows / rows))
        mean = self.mean + step * (other.rows / rows)
        return type(self)(rows, mean, self.scatter + other.scatter + between)


def pooled_scatter(
    X: Matrix,
    order: NDArray[np.intp] | None,
    counts: NDArray[np.intp],
    precision: DTypeLike = np.float64,
    threads: int | None = None,
) -> tuple[Floats, Floats]:
    """Each group's mean, and the scatter of all rows about their own group's mean.

    `order` lists the rows a group after another, and `counts` is the size of each group.
    """
    rows, columns = X.shape
    ends = counts.cumsum()
    height = min(rows, max(LEAST_BLOCK_ROWS, BLOCK_CELLS // columns, columns // 2))
    ones = np.ones(height, precision)

    def add(part: slice) -> tuple[Floats, Floats]:
        sums, scatter = np.zeros(shifts.shape), np.zeros((columns, columns))
        room, group = np.empty((height, columns), precision, order=layout), 0
        for start in range(part.start, part.stop, height):
            stop = min(start + height, part.stop)
            given = dense(X[start:stop] if order is None else X[order[start:stop]])
            block, at = room[: stop - start], 0
            while at < len(block):
                while ends[group] <= start + at:
                    group += 1
                run = slice(at, min(ends[group], stop) - start)
                with np.errstate(all="ignore"):
                    np.subtract(given[run], shifts[group], out=block[run])
                    sums[group] += ones[run] @ block[run]
                at = run.stop
            with np.errstate(all="ignore"):
                scatter += block.T @ block
        return sums, scatter

    layout: Any = "F" if order is None and isinstance(X, np.ndarray) and np.isfortran(X) else "C"
    parts = min(MOST_PARTS, rows * columns // CELLS_A_PART) if columns < NARROW else 1
    with np.errstate(all="ignore"):
        shifts = _rough_means(X, order, counts, ends).astype(precision, copy=False)
        (sums, scatter), *others = _shared_out(add, spans(rows, parts), threads)
        for more_sums, more_scatter in others:
            sums += more_sums
            scatter += more_scatter
        steps = sums / counts[:, None]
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


def _rough_means(
    X: Matrix, order: NDArray[np.intp] | None, counts: NDArray[np.intp], ends: NDArray[np.intp]
) -> Floats:
    """The mean of a few rows of each group. It is exact for a column that is constant there."""
    taken = min(ROUGH_ROWS, X.shape[0] // len(counts))
    places = (ends - 1 - np.arange(taken)[:, None] * counts // taken).ravel()
    few = dense(X[places if order is None else order[places]]).reshape(taken, len(counts), -1)
    means: Floats = few[0] + (few - few[0]).sum(axis=0) / taken
    return means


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
