"""Principal components, by whichever method is quickest for the shape and still accurate."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from burnish.errors import BurnishError
from burnish.parallel.threads import spans
from burnish.projection import krylov
from burnish.projection.axes import by_gram, by_svd, eigenpairs, fix_signs, project
from burnish.projection.moments import BLOCK_CELLS, Floats, Matrix, ScatterMoments, require_finite

# Squaring blurs each variance by a rounding of the largest. At these shares of the largest, a
# variance still has six digits in float64 and four in float32.
SMALLEST_SHARE = {np.float64: 1e-10, np.float32: 1e-3}
MOST_DENSE_CELLS = 1 << 29  # in the largest array that an exact method makes of a sparse table
# The error, as a share of the spread, above which a table is centred beforehand.
MOST_CENTRING_ERROR = 1e-7


@dataclass(frozen=True)
class PrincipalComponents:
    """The directions of greatest variance, as rows, with the variance along each."""

    mean: Floats
    axes: Floats
    variances: Floats
    total: float  # the variance of all the columns together
    rows: int
    method: str
    scatter: Floats | None = None  # kept where it was worked out, so that rows can be added

    @property
    def shares(self) -> Floats:
        """Each component's share of the total variance."""
        return self.variances / (self.total or 1)

    @property
    def singular_values(self) -> Floats:
        """Those of the centred table."""
        return np.asarray(np.sqrt(self.variances * (self.rows - 1)))

    def transform(self, X: Matrix) -> Floats:
        """The rows' scores."""
        return project(X, self.mean, self.axes)

    def moments(self) -> ScatterMoments:
        """The moments of the rows, for merging with those of more."""
        if self.scatter is not None:
            return ScatterMoments(self.rows, self.mean, self.scatter)
        if len(self.axes) < min(self.rows, len(self.mean)):
            raise BurnishError(
                "The {method} method kept too little to add rows exactly. "
                "Use partial_fit from the first batch on.",
                method=self.method,
            )
        return ScatterMoments(
            self.rows, self.mean, self.axes.T * self.singular_values**2 @ self.axes
        )


class _Decomposition(NamedTuple):
    """One method's result. The eigenvalues are the scatter matrix's, and the axes are rows."""

    method: str
    mean: Floats
    eigenvalues: Floats
    axes: Floats
    total: float
    rank: int  # the most components that can have any variance
    smallest_share: float = SMALLEST_SHARE[np.float64]
    scatter: Floats | None = None


def fit_pca(
    X: Matrix,
    n_components: int | float | None = None,
    *,
    method: str = "auto",
    seed: int = 0,
    threads: int | None = None,
) -> PrincipalComponents:
    """The first `n_components` components, or enough to pass that share of the variance, or all.

    `method` may be "exact", which rules out the randomised method, or "svd".
    """
    if X.shape[0] < 2:
        raise BurnishError("PCA needs two rows, but n_samples={rows}.", rows=X.shape[0])
    _check_n_components(n_components, min(X.shape))
    X = X if isinstance(X, np.ndarray) else X.tocsr()
    X = X if X.dtype.kind == "f" else X * 1.0
    for solution in _solvers(X, n_components, method, seed, threads):
        count = _count(n_components, solution.total, min(X.shape), solution.eigenvalues)
        last = min(count, solution.rank) - 1
        if solution.eigenvalues[max(last, 0)] > solution.smallest_share * solution.eigenvalues[0]:
            break
    return _components(solution, n_components, X.shape[0])


def pca_of_moments(
    moments: ScatterMoments, n_components: int | float | None = None
) -> PrincipalComponents:
    """The components of all the rows that went into `moments`."""
    _check_n_components(n_components, len(moments.mean))
    return _components(_by_scatter(moments, n_components), n_components, moments.rows)


def _solvers(
    X: Matrix, n_components: int | float | None, method: str, seed: int, threads: int | None
) -> Iterator[_Decomposition]:
    """Decompositions from the quickest to the most careful, for as long as they are asked for."""
    (rows, columns), short = X.shape, min(X.shape)
    n_leading = n_components if isinstance(n_components, int) and n_components < short else None
    precisions = [np.float32, np.float64] if n_leading and X.dtype == np.float32 else [np.float64]
    if n_leading and method == "auto" and _krylov_is_quicker(X, n_leading):
        mean, total = _mean_and_squares(X)
        for precision in precisions:
            yield _by_krylov(X, mean, total, n_leading, precision, seed)
        if _too_large(X):
            return
    elif _too_large(X):
        raise BurnishError(
            "So many components of a sparse {rows:,} × {columns:,} matrix would not fit in "
            "memory. Ask for a smaller count of them, with the automatic solver.",
            rows=rows,
            columns=columns,
        )
    elif method == "svd":
        mean, total = _mean_and_squares(X)
    elif columns <= rows:
        for precision in precisions:
            solution = _by_scatter(ScatterMoments.of(X, precision, threads), n_components)
            yield solution._replace(smallest_share=SMALLEST_SHARE[precision])
        mean, total = solution.mean, solution.total
    else:
        mean, total = _mean_and_squares(X)
        eigenvalues, axes = by_gram(X, mean, partial(_count, n_components, total, short), n_leading)
        if len(axes) == rows:
            axes[-1] = _orthogonal_to(axes[:-1])
        yield _Decomposition("gram", mean, eigenvalues, axes, total, rows - 1)
    yield _Decomposition("svd", mean, *by_svd(X, mean), total, short)


def _by_scatter(moments: ScatterMoments, n_components: int | float | None) -> _Decomposition:
    eigenvalues, axes = eigenpairs(
        moments.scatter, n_components if isinstance(n_components, int) else None
    )
    diagonal = moments.scatter.diagonal()
    rank = min(moments.rows - 1, int(np.count_nonzero(diagonal)))
    solution = _Decomposition("covariance", moments.mean, eigenvalues, axes, diagonal.sum(), rank)
    return solution._replace(scatter=moments.scatter)


def _by_krylov(
    X: Matrix, mean: Floats, total: float, count: int, precision: DTypeLike, seed: int
) -> _Decomposition:
    offset, spread = np.linalg.norm(mean), (total / X.shape[0]) ** 0.5
    table, remaining_mean = X.astype(precision, copy=False), mean
    rounding = np.finfo(table.dtype).eps * (offset - 100 * spread)
    if isinstance(X, np.ndarray) and rounding > MOST_CENTRING_ERROR * spread:
        rough = mean.astype(precision)
        table, remaining_mean = table - rough, mean - rough
    eigenvalues, axes = krylov.leading(table, remaining_mean, count, seed)
    smallest = SMALLEST_SHARE[table.dtype.type]
    return _Decomposition(
        "randomised", mean, np.maximum(eigenvalues, 0), axes, total, count, smallest
    )


def _krylov_is_quicker(X: Matrix, count: int) -> bool:
    """Compare rough counts of operations, weighted by how fast BLAS does each kind."""
    (short, long), width = sorted(X.shape), count + krylov.OVERSAMPLING
    cells = X.size if isinstance(X, np.ndarray) else 20 * X.nnz
    return bool(8 * width <= short and 30 * cells * width < short**2 * (long + 6 * short))


def _too_large(X: Matrix) -> bool:
    return not isinstance(X, np.ndarray) and min(X.shape) * X.shape[1] > MOST_DENSE_CELLS


def _mean_and_squares(X: Matrix) -> tuple[Floats, float]:
    """The mean, and the sum of all squared deviations from it."""
    rows, columns = X.shape
    with np.errstate(all="ignore"):
        if isinstance(X, np.ndarray):
            first, sums, total = X[0].astype(np.float64), np.zeros(columns), 0.0
            for span in spans(rows, 1 + 4 * X.size // BLOCK_CELLS):
                block = X[span] - first
                sums += block.sum(axis=0)
                total += np.einsum("ij,ij", block, block)
            mean, total = first + sums / rows, total - sums @ sums / rows
        else:
            X = X if X.has_canonical_format else X.tocoo().tocsr()
            mean = np.bincount(X.indices, X.data, columns) / rows
            zeros = rows - np.bincount(X.indices, minlength=columns)
            total = np.square(X.data - mean[X.indices]).sum() + zeros @ mean**2
    require_finite(total)
    return mean, total


def _orthogonal_to(axes: Floats) -> Floats:
    """A unit vector at right angles to all the rows, for the axis that centring left empty."""
    vector = np.zeros(axes.shape[1])
    vector[np.einsum("ij,ij->j", axes[:, : len(axes) + 1], axes[:, : len(axes) + 1]).argmin()] = 1
    for _ in range(2):
        vector -= (axes @ vector) @ axes
        vector /= np.linalg.norm(vector) or 1
    return vector


def _check_n_components(n_components: int | float | None, most: int) -> None:
    if n_components is not None and not (
        1 <= n_components <= most if isinstance(n_components, int) else 0 < n_components < 1
    ):
        raise BurnishError(
            "Cannot keep {n_components} components. Give a count from 1 to {most:,}, "
            "or a share of the variance between 0 and 1.",
            n_components=n_components,
            most=most,
        )


def _count(n_components: int | float | None, total: float, most: int, eigenvalues: Floats) -> int:
    if isinstance(n_components, float):
        n_short = np.searchsorted(eigenvalues.cumsum(), n_components * total, side="right")
        return min(most, 1 + int(n_short))
    return n_components or most


def _components(
    solution: _Decomposition, n_components: int | float | None, rows: int
) -> PrincipalComponents:
    most = min(rows, len(solution.mean))
    count = _count(n_components, solution.total, most, solution.eigenvalues)
    axes = solution.axes if count == len(solution.axes) else solution.axes[:count].copy()
    axes, degrees_of_freedom = np.ascontiguousarray(axes), max(rows - 1, 1)
    fix_signs(axes)
    variances = solution.eigenvalues[:count] / degrees_of_freedom
    total = float(solution.total / degrees_of_freedom)
    return PrincipalComponents(
        solution.mean, axes, variances, total, rows, solution.method, solution.scatter
    )
