"""A few leading components of a large table, by a randomised block Krylov method.

It takes the same products as power iteration but keeps them all, and so needs far fewer of them
(Musco and Musco 2015). The table is centred inside each product, so a sparse one stays sparse.
"""

from collections.abc import Callable

import numpy as np

from burnish.projection.moments import Floats, Matrix

OVERSAMPLING = 10  # extra directions, which part the last component asked for from the next
# As a share of a component's variance, which is then itself right to about 1e-9.
RESIDUAL_TOLERANCE = 1e-5
# Components of near-equal variance settle slowly, and any mix of them serves as well. So from this
# pass on it is enough that no variance has grown by more than a small share.
PATIENCE, LEAST_GROWTH = 5, 2e-3
MOST_PASSES = 16


def leading(X: Matrix, mean: Floats, count: int, seed: int) -> tuple[Floats, Floats]:
    """The sums of squares along the first components, and those components as rows."""
    centre = mean.astype(X.dtype)

    def scores(directions: Floats) -> Floats:
        directions = directions.astype(X.dtype, copy=False)
        return np.asarray(directions @ X.T - (directions @ centre)[:, None])

    def loadings(weights: Floats) -> Floats:
        weights = weights.astype(X.dtype, copy=False)
        return np.asarray(weights @ X - np.outer(weights.sum(axis=1), centre))

    rows, columns = X.shape
    if columns <= rows:
        return _eigenpairs(lambda block: loadings(scores(block)), columns, count, seed)
    _, left = _eigenpairs(lambda block: scores(loadings(block)), rows, count, seed)
    right, singular, _ = np.linalg.svd(loadings(left).T, full_matrices=False)
    return singular.astype(np.float64) ** 2, right.T


def _eigenpairs(
    multiply: Callable[[Floats], Floats], size: int, count: int, seed: int
) -> tuple[Floats, Floats]:
    """The largest eigenvalues of a symmetric matrix, and their vectors as rows."""
    width = count + OVERSAMPLING
    passes = min(MOST_PASSES, size // width)
    basis, projected = np.empty((passes * width, size)), np.zeros((passes * width,) * 2)
    block, before = np.random.default_rng(seed).standard_normal((width, size)), np.zeros(count)
    for done in range(1, passes + 1):
        new, known = slice((done - 1) * width, done * width), basis[: done * width]
        basis[new] = _orthonormal(block, basis[: new.start])
        product = multiply(basis[new])
        overlap = projected[new, : new.stop] = product @ known.T
        block = product - overlap @ known
        values, ritz_vectors = np.linalg.eigh(projected[: new.stop, : new.stop])
        largest = slice(None, -count - 1, -1)
        values, ritz_vectors = values[largest], ritz_vectors[:, largest].T.copy()
        residuals = np.linalg.norm(ritz_vectors[:, new] @ block, axis=1)
        if (residuals <= RESIDUAL_TOLERANCE * values).all():
            break
        if done >= PATIENCE and (values - before <= LEAST_GROWTH * values).all():
            break
        before = values
    return values, ritz_vectors @ known


def _orthonormal(block: Floats, known: Floats) -> Floats:
    """Orthonormal rows that span what `block` adds to `known`."""
    block = np.linalg.qr(block.T)[0].T
    # Where the table has run out of rank, the block is rounding error, which may lie along `known`.
    for _ in range(2):
        overlap = block @ known.T
        block = block - overlap @ known
        if np.abs(overlap).max(initial=0) < 1e-8:
            break
        block = np.linalg.qr(block.T)[0].T
    return block
