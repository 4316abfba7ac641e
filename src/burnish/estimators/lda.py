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
    check_choice,
    check_integer,
    check_number,
    check_X,
    keep_parameters,
    read_classes,
)
from burnish.projection.axes import project
from burnish.projection.lda import TOLERANCE, Shrinkage, fit_lda
from burnish.projection.moments import Floats


class LDA(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator):
    """Linear discriminant analysis: the projection that best parts the classes, and its classifier.

    Parameters
    ----------
    solver : {"svd", "lsqr", "eigen"}
        Accepted for scikit-learn's sake. All give the same result, and all take `shrinkage`.
    shrinkage : float or "auto", optional
        How far to shrink the within-class covariance. "auto" is the Ledoit-Wolf estimate.
    priors : array-like, shape (n_classes,), optional
        The default is the classes' shares of the rows.
    n_components : int, optional
        The discriminants that `transform` gives. The default is all: at most n_classes - 1.
    tol : float
        Standardised columns that vary less than this along a direction are collinear.

    Attributes
    ----------
    scalings_ : ndarray, shape (n_features, n_discriminants)
        The discriminants, scaled to a variance of one within a class.
    coef_, intercept_ : ndarray
        The linear classifier.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> LDA().fit_transform(X, y).shape
    (178, 2)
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
        check_choice("solver", self.solver, ("svd", "lsqr", "eigen"))
        if self.shrinkage not in (None, "auto"):
            check_number("shrinkage", self.shrinkage, 1)
        table = check_X(self, X, reset=True, sparse=False)
        classes, labels = read_classes(y, len(table))
        most = min(max(len(classes) - 1, 1), table.shape[1])
        requested = most if self.n_components is None else self.n_components
        count = check_integer("n_components", requested, 1, most)
        tolerance = check_number("tol", self.tol)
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
        table = check_X(self, X, reset=False, sparse=False)
        return project(table, self.xbar_, self._fitted.axes[: self._n_features_out])

    def decision_function(self, X: Any) -> Floats:
        """Each class's log-probability up to a constant; with two classes, the log-odds."""
        scores = project(check_X(self, X, reset=False, sparse=False), self.xbar_, self.coef_)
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
