"""A linear model over the out-of-fold predictions of any estimators (Wolpert 1992)."""

from typing import Any, Self

import numpy as np
from sklearn.base import (
    ClassifierMixin,
    RegressorMixin,
    is_classifier,
)
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.utils import indexable
from sklearn.utils.metaestimators import available_if

from burnish.estimators.base_stacking import BaseStacking
from burnish.estimators.inputs import (
    keep_parameters,
    read_classes,
    read_numbers,
)
from burnish.folds import Floats


def _final_has(method: str) -> Any:
    return available_if(
        lambda stack: stack.final_estimator is None or hasattr(stack.final_estimator, method)
    )


class StackingClassifier(ClassifierMixin, BaseStacking):
    """Logistic regression on the members' out-of-fold probabilities (Wolpert 1992).

    Parameters
    ----------
    estimators : list of (str, estimator)
        The members, each with a name. They may be any scikit-learn estimators.
    final_estimator : estimator, optional
        What combines them, in place of `LogisticRegression`.
    cv : int, splitter or "prefit", default 5
        The folds. With "prefit" the members are used as they are.
    stack_method : {"auto", "predict_proba", "decision_function", "predict"}
        What each member gives. "auto" takes the first of these that it has.
    n_jobs : int, optional
        Threads. The default is every core.
    passthrough : bool, default False
        Give the final estimator `X` too.
    verbose : int
        Accepted for scikit-learn's sake, and unused.

    Examples
    --------
    >>> import burnish
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> members = [("lda", burnish.LDA()), ("trees", burnish.BaggingClassifier(random_state=0))]
    >>> StackingClassifier(members).fit(X, y).predict(X[:3]).shape
    (3,)
    """

    def __init__(
        self,
        estimators: Any,
        final_estimator: Any = None,
        *,
        cv: Any = None,
        stack_method: str = "auto",
        n_jobs: int | None = None,
        passthrough: bool = False,
        verbose: int = 0,
    ) -> None:
        keep_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the members on every row, and the final estimator on their out-of-fold output."""
        table, rows = _rows(X)
        self.classes_, labels = read_classes(y, rows)
        final = LogisticRegression() if self.final_estimator is None else self.final_estimator
        self._stack(table, self.classes_[labels], sample_weight, final)
        return self

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row."""
        return self._final("predict", X)

    @_final_has("predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """Each row's probabilities, in the order of `classes_`."""
        return self._final("predict_proba", X)

    @_final_has("decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        """The final estimator's decision function."""
        return self._final("decision_function", X)

    def _predictions(self, member: Any, method: str, X: Any) -> Floats:
        if method == "predict" and is_classifier(member):
            return np.array(np.searchsorted(self.classes_, member.predict(X)), np.float64)[:, None]
        predictions, count = super()._predictions(member, method, X), len(self.classes_)
        if len(known := getattr(member, "classes_", self.classes_)) < count:
            # The fold held no row of some class, which therefore gets the lowest score there is.
            if predictions.shape[1] < len(known):
                predictions = np.hstack([-predictions, predictions])
            filled = np.full((len(predictions), count), min(predictions.min(), 0.0))
            filled[:, np.searchsorted(self.classes_, known)] = predictions
            predictions = filled
        return predictions[:, -1:] if count == 2 else predictions  # the two would be collinear


class StackingRegressor(RegressorMixin, BaseStacking):
    """Ridge regression on the members' out-of-fold predictions (Wolpert 1992).

    Parameters
    ----------
    estimators : list of (str, estimator)
        The members, each with a name. They may be any scikit-learn estimators.
    final_estimator : estimator, optional
        What combines them, in place of `RidgeCV`.
    cv : int, splitter or "prefit", default 5
        The folds. With "prefit" the members are used as they are.
    n_jobs : int, optional
        Threads. The default is every core.
    passthrough : bool, default False
        Give the final estimator `X` too.
    verbose : int
        Accepted for scikit-learn's sake, and unused.

    Examples
    --------
    >>> import burnish
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> members = [("trees", burnish.BaggingRegressor(random_state=0))]
    >>> StackingRegressor(members).fit(X, y).predict(X[:3]).shape
    (3,)
    """

    def __init__(
        self,
        estimators: Any,
        final_estimator: Any = None,
        *,
        cv: Any = None,
        n_jobs: int | None = None,
        passthrough: bool = False,
        verbose: int = 0,
    ) -> None:
        keep_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the members on every row, and the final estimator on their out-of-fold output."""
        table, rows = _rows(X)
        final = RidgeCV() if self.final_estimator is None else self.final_estimator
        self._stack(table, read_numbers(y, rows), sample_weight, final)
        return self

    def predict(self, X: Any) -> Any:
        """The final estimator's prediction for each row."""
        return self._final("predict", X)


def _rows(X: Any) -> tuple[Any, int]:
    """`X` in a form whose rows can be picked, and how many it has."""
    (table,) = indexable(X)
    return table, table.shape[0] if hasattr(table, "shape") else len(table)
