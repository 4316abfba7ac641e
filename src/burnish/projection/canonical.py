"""The statistics of a canonical discriminant analysis, by the conventions of SPSS's DISCRIMINANT.

Variances within classes are over n - g here, for n samples in g classes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from burnish.projection.lda import Discriminants
from burnish.projection.moments import Floats


@dataclass(frozen=True)
class WilksTests:
    """Wilks' lambda of each discriminant with those after it, and Bartlett's chi-square for it."""

    lambdas: Floats
    chi_squares: Floats
    df: NDArray[np.intp]
    p_values: Floats

    @classmethod
    def of(cls, eigenvalues: Floats, *, n_samples: int, n_classes: int, rank: int) -> Self:
        """`rank` is the number of features, less those that the others give."""
        from scipy.special import chdtrc

        log_lambdas = -np.log1p(eigenvalues)[::-1].cumsum()[::-1]
        chi_squares = -(n_samples - 1 - (rank + n_classes) / 2) * log_lambdas
        before = np.arange(len(eigenvalues))
        df = (rank - before) * (n_classes - 1 - before)
        return cls(np.exp(log_lambdas), chi_squares, df, chdtrc(df, chi_squares))


@dataclass(frozen=True)
class Functions:
    """The discriminant functions, a column each, and each feature's own test of equal means."""

    eigenvalues: Floats
    coefficients: Floats  # give centred features' scores a variance of one within classes
    standardised: Floats  # for features with a variance of one within classes
    structure: Floats  # each feature's correlation with each function, within classes
    centroids: Floats  # a row a class
    lambdas: Floats  # each feature's share of variance that lies within classes
    f_ratios: Floats
    p_values: Floats

    @classmethod
    def of(cls, X: Floats, y: NDArray[np.intp], fitted: Discriminants) -> Self:
        """From standardised features, their classes, and the discriminants fitted to them."""
        from scipy.special import fdtrc

        n_classes, n_real = len(fitted.means), np.count_nonzero(fitted.ratios)
        df_between, df_within = n_classes - 1, len(X) - n_classes
        coefficients = fitted.axes[:n_real].T * (df_within / len(X)) ** 0.5
        offsets = fitted.means - fitted.centre
        total = np.einsum("ij,ij->j", X, X) - len(X) * fitted.centre**2
        between = np.bincount(y) @ offsets**2
        rounding = np.finfo(np.float64).eps * len(X)  # keeps a column of no spread finite
        within = np.maximum(total - between, rounding)
        residuals = X @ coefficients - (fitted.means @ coefficients)[y]
        lengths = np.maximum(np.linalg.norm(residuals, axis=0), rounding)
        structure = X.T @ residuals / np.outer(np.sqrt(within), lengths)
        f_ratios = (between / df_between) / (within / df_within)
        return cls(
            eigenvalues=fitted.ratios[:n_real],
            coefficients=coefficients,
            standardised=coefficients * np.sqrt(within / df_within)[:, None],
            structure=structure.clip(-1, 1),
            centroids=offsets @ coefficients,
            lambdas=within / (within + between),
            f_ratios=f_ratios,
            p_values=fdtrc(df_between, df_within, f_ratios),
        )

    @property
    def canonical_correlations(self) -> Floats:
        """Of each function with the classes."""
        return np.asarray(np.sqrt(self.eigenvalues / (1 + self.eigenvalues)))
