"""Bagged trees with scikit-learn's interface."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from burnish.errors import BurnishError, counted
from burnish.estimators.ensemble import Ensemble, EnsembleClassifier, EnsembleRegressor, Floats
from burnish.estimators.inputs import keep_parameters, portion, seed_of, whole
from burnish.estimators.tree_rules import rules_like
from burnish.trees.bagging import Sampling, fit_bagging
from burnish.trees.matrix import Matrix
from burnish.trees.tree import Rules


class Averaging(Ensemble):
    """Trees on samples of the rows, averaged: what bagging and random forests share."""

    def _bag(
        self,
        X: Matrix,
        y: NDArray[Any],
        weights: Floats,
        classes: Any,
        rules: Rules,
        sampling: Sampling,
    ) -> None:
        draws, most = self.max_samples, np.inf if self.bootstrap else len(y)
        if self.oob_score and not self.bootstrap:
            raise BurnishError("An out-of-bag score needs bootstrap=True.")
        sampling = replace(
            sampling,
            rows=None if draws is None else int(portion("max_samples", draws, len(y), 1, most)),
            replace_rows=bool(self.bootstrap),
            balanced=getattr(self, "class_weight", None) == "balanced_subsample",
        )
        self._fitted = fit_bagging(
            X,
            y,
            weights,
            classes=0 if classes is None else len(classes),
            trees=whole("n_estimators", self.n_estimators),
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
            self._score_unseen(self._fitted.out_of_bag, y, classes)

    def _score_unseen(self, unseen: Floats, y: NDArray[Any], classes: Any) -> None:
        judged = ~np.isnan(unseen[:, 0])
        if not judged.all():
            rows = counted(int((~judged).sum()), "row")
            message = (
                f"Every tree saw {rows}, which the out-of-bag score leaves out. Grow more trees."
            )
            warnings.warn(message, stacklevel=5)
        if classes is None:
            self.oob_prediction_ = answers = unseen[:, 0]
        else:
            self.oob_decision_function_ = unseen
            y, answers = classes[y], classes[unseen.argmax(axis=1)]
        score = self.oob_score if callable(self.oob_score) else self._score
        self.oob_score_ = score(y[judged], answers[judged]) if judged.any() else np.nan


class _Bagging(Averaging):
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
        columns = int(portion("max_features", self.max_features, X.shape[1], 1, X.shape[1]))
        base, shape = self.estimator, (len(y), columns)
        rules = Rules() if base is None else rules_like(base, shape, classes, y)
        sampling = Sampling(columns=columns, replace_columns=bool(self.bootstrap_features))
        self._bag(X, y, weights, classes, rules, sampling)


class BaggingRegressor(EnsembleRegressor, _Bagging):
    """The mean of trees that each saw a random sample of the rows.

    `estimator` is a scikit-learn decision tree whose settings the trees take.
    """


class BaggingClassifier(EnsembleClassifier, _Bagging):
    """The mean probabilities of trees that each saw a random sample of the rows.

    `estimator` is a scikit-learn decision tree whose settings the trees take.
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
