"""Principal component analysis with scikit-learn's interface."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array

from burnish.errors import BurnishError
from burnish.estimators.inputs import (
    FLOATS,
    choice,
    keep_parameters,
    read_table,
    require_fitted,
    seed_of,
    user_errors,
)
from burnish.projection.moments import Floats, Moments, dense
from burnish.projection.pca import Components, fit_pca, pca_of_moments

METHODS = {
    "auto": "auto",
    "randomized": "auto",
    "arpack": "exact",
    "covariance_eigh": "exact",
    "full": "svd",
}


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The directions of greatest variance, found by the quickest method that is accurate.

    `n_components` is a count, a share of the variance to pass, or None for all.
    """

    def __init__(
        self,
        n_components: float | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        random_state: Any = None,
    ) -> None:
        keep_parameters(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Find the components, and give the rows' scores on them."""
        return self._scores(self._fit(X))

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add rows. The result is that of fitting all the rows so far at once."""
        first = "_fitted" not in vars(self)
        table = read_table(self, X, fitting=first)
        moments = Moments.of(table if isinstance(table, np.ndarray) else table.tocsr())
        moments = moments if first else self._fitted.moments().merged(moments)
        self._take(pca_of_moments(moments, self._keep()), table.dtype)
        return self

    def transform(self, X: Any) -> Floats:
        """The rows' scores on the components."""
        return self._scores(read_table(self, X, fitting=False))

    def inverse_transform(self, X: Any) -> Floats:
        """The rows that these scores stand for."""
        require_fitted(self)
        with user_errors():
            scores = check_array(X, dtype=FLOATS)
        if scores.shape[1] != self.n_components_:
            raise BurnishError(f"Give {self.n_components_} scores a row, not {scores.shape[1]}.")
        axes = self.components_ * self._spreads()[:, None] if self.whiten else self.components_
        rows: Floats = scores @ axes
        rows += self.mean_
        return rows

    def get_covariance(self) -> Floats:
        """The covariance of the components, with `noise_variance_` in every other direction."""
        require_fitted(self)
        fitted, noise = self._fitted, self.noise_variance_
        covariance: Floats = fitted.axes.T * (fitted.variances - noise) @ fitted.axes
        return covariance + noise * np.eye(len(covariance))

    def score_samples(self, X: Any) -> Floats:
        """Each row's log-likelihood under probabilistic PCA (Tipping and Bishop 1999)."""
        centred = dense(read_table(self, X, fitting=False)) - self._fitted.mean
        fitted, others = self._fitted, self.n_features_in_ - self.n_components_
        scores = fitted.transform(centred + fitted.mean)
        left_over = np.square(centred - scores @ fitted.axes).sum(axis=1)
        floor = np.finfo(np.float64).eps * fitted.total or 1  # keeps a flat direction finite
        variances, noise = np.maximum(fitted.variances, floor), max(self.noise_variance_, floor)
        distances = np.square(scores) @ (1 / variances) + (left_over / noise if others else 0)
        volume = np.log(2 * np.pi * variances).sum() + others * np.log(2 * np.pi * noise)
        likelihoods: Floats = -(distances + volume) / 2
        return likelihoods

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows."""
        return float(self.score_samples(X).mean())

    def _fit(self, X: Any) -> Any:
        method = METHODS[choice("svd_solver", self.svd_solver, METHODS)]
        table = read_table(self, X, fitting=True)
        seed = seed_of(self.random_state or 0)
        self._take(fit_pca(table, self._keep(), method=method, seed=seed), table.dtype)
        return table

    def _keep(self) -> int | float | None:
        asked = self.n_components
        if asked is not None and not isinstance(asked, Real):
            raise BurnishError(f"n_components must be a count, a share or None, not {asked!r}.")
        return (
            None if asked is None else int(asked) if isinstance(asked, Integral) else float(asked)
        )

    def _take(self, fitted: Components, dtype: Any) -> None:
        self._fitted, self.solver_ = fitted, fitted.method
        self.mean_ = fitted.mean.astype(dtype, copy=False)
        self.components_ = fitted.axes.astype(dtype, copy=False)
        self.explained_variance_ = fitted.variances.astype(dtype, copy=False)
        self.explained_variance_ratio_ = fitted.shares.astype(dtype, copy=False)
        self.singular_values_ = fitted.singular_values.astype(dtype, copy=False)
        self.n_components_ = self._n_features_out = len(fitted.axes)
        self.n_samples_ = self.n_samples_seen_ = fitted.rows
        others = min(fitted.rows, len(fitted.mean)) - len(fitted.axes)
        left_over = max(fitted.total - float(fitted.variances.sum()), 0.0)
        self.noise_variance_ = left_over / others if others else 0.0

    def _scores(self, table: Any) -> Floats:
        scores = self._fitted.transform(table)
        if self.whiten:
            scores /= self._spreads()
        return scores

    def _spreads(self) -> Floats:
        """What whitening divides by. A component that is only rounding error is left small."""
        spreads = np.sqrt(self.explained_variance_)
        real = spreads > 16 * np.finfo(spreads.dtype).eps * spreads[0]
        return np.where(real, spreads, spreads[0] or 1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
