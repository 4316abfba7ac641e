"""Linear discriminant analysis with scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)

from burnish.estimators.inputs import (
    choice,
    keep_parameters,
    number,
    read_classes,
    read_table,
    whole,
)
from burnish.projection.axes import project
from burnish.projection.lda import TOLERANCE, Shrinkage, fit_lda
from burnish.projection.moments import Floats


class LDA(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator):
    """The projection that best parts the classes, and the linear classifier that it gives.

    Every `solver` gives the same result, and each takes `shrinkage`: a share, or "auto".
    """

    def __init__(
        self,
        solver: str = "svd",
        shrinkage: Shrinkage = None,
        priors: Any = None,
        n_components: int | None = None,
        tol: float = TOLERANCE,
    ) -> None:
        keep_parameters(locals())

    def fit(self, X: Any, y: Any) -> Self:
        """Find the discriminants."""
        choice("solver", self.solver, ("svd", "lsqr", "eigen"))
        if self.shrinkage not in (None, "auto"):
            number('shrinkage, unless it is "auto",', self.shrinkage, 1)
        table = read_table(self, X, fitting=True, sparse=False)
        classes, labels = read_classes(y, len(table))
        most = min(max(len(classes) - 1, 1), table.shape[1])
        asked = most if self.n_components is None else self.n_components
        count, tolerance = whole("n_components", asked, 1, most), number("tol", self.tol)
        self._fitted = fitted = fit_lda(
            table, labels, priors=self.priors, shrinkage=self.shrinkage, tolerance=tolerance
        )
        self.classes_, self._n_features_out = classes, count
        self.means_, self.priors_, self.xbar_ = fitted.means, fitted.priors, fitted.centre
        self.scalings_, self.explained_variance_ratio_ = fitted.axes.T, fitted.shares[:count]
        weights, offsets = fitted.linear()
        if len(classes) == 2:
            weights, offsets = weights[1:] - weights[0], offsets[1:] - offsets[0]
        self.coef_, self._offsets = weights, offsets
        self.intercept_ = offsets - weights @ fitted.centre
        return self

    def transform(self, X: Any) -> Floats:
        """The rows' scores on the discriminants."""
        table = read_table(self, X, fitting=False, sparse=False)
        return project(table, self.xbar_, self._fitted.axes[: self._n_features_out])

    def decision_function(self, X: Any) -> Floats:
        """Each class's log-probability up to a constant; with two classes, the log-odds."""
        scores = project(read_table(self, X, fitting=False, sparse=False), self.xbar_, self.coef_)
        scores += self._offsets
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row."""
        scores = self.decision_function(X)
        return self.classes_.take(scores > 0 if scores.ndim == 1 else scores.argmax(axis=1))

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probabilities, in the order of `classes_`."""
        scores = self._by_class(X)
        scores -= scores.max(axis=0)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=0)
        return scores.T

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of the probabilities."""
        logarithms: Floats = log_softmax(self._by_class(X), axis=0).T
        return logarithms

    def _by_class(self, X: Any) -> Floats:
        """The decision function with a row a class, which NumPy reduces far more quickly."""
        scores = self.decision_function(X)
        if scores.ndim == 1:
            return np.stack([np.zeros_like(scores), scores])
        return np.ascontiguousarray(scores.T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
