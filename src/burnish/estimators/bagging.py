"""Bagged trees with scikit-learn's interface."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from burnish.errors import BurnishError
from burnish.estimators.ensemble import EnsembleClassifier, EnsembleRegressor, Floats, TreeEnsemble
from burnish.estimators.inputs import check_count_or_share, check_integer, keep_parameters, seed_of
from burnish.estimators.tree_rules import rules_like
from burnish.messages import Message
from burnish.trees.bagging import Sampling, fit_bagging
from burnish.trees.matrix import Matrix
from burnish.trees.tree import TreeParams


class BaggedTrees(TreeEnsemble):
    """Trees on samples of the rows, averaged: what bagging and random forests share."""

    def _bag(
        self,
        X: Matrix,
        y: NDArray[Any],
        weights: Floats,
        classes: Any,
        rules: TreeParams,
        sampling: Sampling,
    ) -> None:
        draws, most = self.max_samples, np.inf if self.bootstrap else len(y)
        if self.oob_score and not self.bootstrap:
            raise BurnishError("An out-of-bag score needs bootstrap=True.")
        if draws is not None:
            draws = int(check_count_or_share("max_samples", draws, len(y), 1, most))
        sampling = replace(
            sampling,
            rows=draws,
            replace_rows=bool(self.bootstrap),
            balanced=getattr(self, "class_weight", None) == "balanced_subsample",
        )
        self._fitted = fit_bagging(
            X,
            y,
            weights,
            classes=0 if classes is None else len(classes),
            trees=check_integer("n_estimators", self.n_estimators),
            rules=rules,
            sampling=sampling,
            out_of_bag=bool(self.oob_score),
            seed=seed_of(self.random_state),
            threads=self.n_jobs,
        )
        for stale in ("oob_score_", "oob_prediction_", "oob_decision_function_"):
            if hasattr(self, stale):
                delattr(self, stale)
        if self.oob_score:
            self._score_out_of_bag(self._fitted.out_of_bag, y, classes)

    def _score_out_of_bag(self, oob_predictions: Floats, y: NDArray[Any], classes: Any) -> None:
        has_oob = ~np.isnan(oob_predictions[:, 0])
        if not has_oob.all():
            message = Message.plural(
                "Every tree saw {count:,} row, which the out-of-bag score leaves out. Grow more "
                "trees.",
                "Every tree saw {count:,} rows, which the out-of-bag score leaves out. Grow more "
                "trees.",
                count=int((~has_oob).sum()),
            )
            warnings.warn(str(message), stacklevel=5)
        if classes is None:
            self.oob_prediction_ = predictions = oob_predictions[:, 0]
        else:
            self.oob_decision_function_ = oob_predictions
            y, predictions = classes[y], classes[oob_predictions.argmax(axis=1)]
        score = self.oob_score if callable(self.oob_score) else self._score
        self.oob_score_ = score(y[has_oob], predictions[has_oob]) if has_oob.any() else np.nan


class _Bagging(BaggedTrees):
    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        max_samples: float | None = None,
        max_features: float = 1.0,
        bootstrap: bool = True,
        bootstrap_features: bool = False,
        oob_score: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        keep_parameters(locals())

    def _grow(self, X: Matrix, y: NDArray[Any], weights: Floats, classes: Any) -> None:
        columns = int(
            check_count_or_share("max_features", self.max_features, X.shape[1], 1, X.shape[1])
        )
        base, shape = self.estimator, (len(y), columns)
        rules = TreeParams() if base is None else rules_like(base, shape, classes, y)
        sampling = Sampling(columns=columns, replace_columns=bool(self.bootstrap_features))
        self._bag(X, y, weights, classes, rules, sampling)


class BaggingRegressor(EnsembleRegressor, _Bagging):
    """The mean prediction of trees that each saw a random sample of the rows (Breiman 1996).

    Parameters
    ----------
    estimator : DecisionTreeRegressor, optional
        A scikit-learn tree whose settings the trees take. By default they grow in full.
    n_estimators : int, default 10
        The number of trees.
    max_samples, max_features : int or float, optional
        The rows and the columns drawn for each tree, as counts or shares. The default is all.
    bootstrap, bootstrap_features : bool, default True and False
        Whether rows, and columns, are drawn with replacement.
    oob_score : bool or callable, default False
        Score each row by the trees that did not see it, into `oob_score_`.
    verbose : int
        Accepted for scikit-learn's sake, and unused.
    n_jobs : int, optional
        Threads. The default is every core.
    random_state : int or RandomState, optional
        Fixes the result, on any number of threads.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = BaggingRegressor(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.1
    True
    """


class BaggingClassifier(EnsembleClassifier, _Bagging):
    """The mean probabilities of trees that each saw a random sample of the rows (Breiman 1996).

    Parameters
    ----------
    estimator : DecisionTreeClassifier, optional
        A scikit-learn tree whose settings the trees take. By default they grow in full.
    n_estimators : int, default 10
        The number of trees.
    max_samples, max_features : int or float, optional
        The rows and the columns drawn for each tree, as counts or shares. The default is all.
    bootstrap, bootstrap_features : bool, default True and False
        Whether rows, and columns, are drawn with replacement.
    oob_score : bool or callable, default False
        Score each row by the trees that did not see it, into `oob_score_`.
    verbose : int
        Accepted for scikit-learn's sake, and unused.
    n_jobs : int, optional
        Threads. The default is every core.
    random_state : int or RandomState, optional
        Fixes the result, on any number of threads.
    class_weight : dict, "balanced" or "balanced_subsample", optional
        Weighs the rows of each class.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = BaggingClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.8
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        max_samples: float | None = None,
        max_features: float = 1.0,
        bootstrap: bool = True,
        bootstrap_features: bool = False,
        oob_score: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        class_weight: Any = None,
    ) -> None:
        keep_parameters(locals())
