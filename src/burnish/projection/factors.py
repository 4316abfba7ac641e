"""Principal components read as factors: sampling adequacy, retention, varimax and score weights.

The conventions are those of SPSS's FACTOR, which most courses teach from.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from burnish.projection.axes import eigenpairs
from burnish.projection.moments import Floats

SINGULAR = 1e-10  # a correlation matrix with a smaller eigenvalue has a column that others give
ANGLE_TOLERANCE = 1e-7  # radians; the loadings are then steady far beyond the digits shown
MOST_SWEEPS = 100  # real structure settles in a few, and among pure noise any rotation serves


@dataclass(frozen=True)
class Adequacy:
    """Whether the columns correlate enough to be summed up in a few components."""

    kmo: float
    kmo_by_column: Floats
    chi_square: float  # Bartlett's test that the correlation matrix is the identity
    df: int
    p_value: float

    @classmethod
    def of(cls, correlations: Floats, n_samples: int) -> Self | None:
        """The Kaiser-Meyer-Olkin measure and Bartlett's test; None for a singular matrix."""
        from scipy.special import chdtrc

        size = len(correlations)
        eigenvalues, vectors = eigenpairs(correlations)
        if eigenvalues[-1] < SINGULAR:
            return None
        precision = vectors.T / eigenvalues @ vectors
        partials = as_correlations(precision)
        others = ~np.eye(size, dtype=bool)
        # With no correlation at all both sums are zero, and their ratio's limit is a half.
        floor = np.finfo(np.float64).eps
        plain = np.square(correlations).sum(axis=0, where=others) + floor
        partial = np.square(partials).sum(axis=0, where=others) + floor
        chi_square = max(-(n_samples - 1 - (2 * size + 5) / 6) * np.log(eigenvalues).sum(), 0)
        df = size * (size - 1) // 2
        return cls(
            kmo=float(plain.sum() / (plain.sum() + partial.sum())),
            kmo_by_column=plain / (plain + partial),
            chi_square=float(chi_square),
            df=df,
            p_value=float(chdtrc(df, chi_square)),
        )


@dataclass(frozen=True)
class Factors:
    """Retained components, rotated or not, each signed so that its loadings' sum is positive."""

    prefix: str
    loadings: Floats  # each feature's covariance with each factor, shape (features, factors)
    weights: Floats  # centred features times these are scores with a variance of one
    turn: Floats  # from the axes that it was made of, shape (factors, factors)

    @classmethod
    def of(cls, axes: Floats, eigenvalues: Floats) -> Self:
        """From unit eigenvectors, as rows."""
        spreads = np.sqrt(eigenvalues)
        unsigned = cls("F", axes.T * spreads, axes.T / spreads, np.eye(len(axes)))
        return unsigned._turned("F", unsigned.turn)

    def rotated(self) -> Self:
        """After varimax with Kaiser's normalisation, from the largest variance down."""
        turn = varimax(self.loadings)
        variances = np.square(self.loadings @ turn).sum(axis=0)
        return self._turned("RF", turn[:, np.argsort(-variances, kind="stable")])

    @property
    def names(self) -> list[str]:
        """F1, F2 and so on, or RF1, RF2 once rotated."""
        return [f"{self.prefix}{number + 1}" for number in range(len(self.turn))]

    @property
    def variances(self) -> Floats:
        """Each factor's sum of squared loadings. Before rotation, these are the eigenvalues."""
        return np.asarray(np.square(self.loadings).sum(axis=0))

    def _turned(self, prefix: str, turn: Floats) -> Self:
        loadings = self.loadings @ turn
        # A contrast of two columns sums to zero, so rounding must not choose its sign.
        is_negative = loadings.sum(axis=0) < -SINGULAR * np.abs(loadings).sum(axis=0)
        turn = turn * np.where(is_negative, -1, 1)
        return type(self)(prefix, self.loadings @ turn, self.weights @ turn, turn)


def as_correlations(covariances: Floats) -> Floats:
    """A covariance matrix scaled to a diagonal of ones."""
    deviations = np.sqrt(covariances.diagonal())
    return np.asarray(np.clip(covariances / deviations / deviations[:, None], -1, 1))


def n_above_average(eigenvalues: Floats, average: float) -> int:
    """Kaiser's rule: the components with more variance than an average column, or else one."""
    return max(1, int(np.count_nonzero(eigenvalues > average * (1 + SINGULAR))))


def varimax(loadings: Floats) -> Floats:
    """The rotation that gives the squared loadings the most variance (Kaiser 1958).

    Rows are first scaled to a length of one. Each pair of factors is then turned by its best angle,
    which has a closed form. Unlike a gradient method, that cannot rest at a symmetric start.
    """
    size, count = loadings.shape
    lengths = np.linalg.norm(loadings, axis=1)
    normalised = loadings.T / np.where(lengths > 0, lengths, 1)
    rows = np.hstack([normalised, np.eye(count)])  # the identity records the turns
    for _ in range(MOST_SWEEPS):
        largest = 0.0
        for first, second in combinations(range(count), 2):
            plane = rows[first] + 1j * rows[second]
            squares = plane[:size] ** 2
            angle = float(np.angle(squares @ squares - squares.sum() ** 2 / size)) / 4
            plane *= np.exp(-1j * angle)
            rows[first], rows[second] = plane.real, plane.imag
            largest = max(largest, abs(angle))
        if largest < ANGLE_TOLERANCE:
            break
    return rows[:, size:].T
