"""AdaBoost with scikit-learn's interface."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from burnish.estimators.ensemble import (
    Ensemble,
    EnsembleClassifier,
    EnsembleRegressor,
    Floats,
    as_shares,
)
from burnish.estimators.inputs import choice, keep_parameters, number, seed_of, whole
from burnish.estimators.tree_rules import rules_like
from burnish.trees.adaboost import LOSSES, Boosted, fit_adaboost
from burnish.trees.matrix import Matrix


class _AdaBoost(Ensemble):
    _fitted: Boosted

    def _grow(self, X: Matrix, y: NDArray[Any], weights: Floats, classes: Any) -> None:
        trees, base = whole("n_estimators", self.n_estimators), self.estimator
        self._fitted = fit_adaboost(
            X,
            y,
            weights,
            classes=0 if classes is None else len(classes),
            trees=trees,
            rules=None if base is None else rules_like(base, X.shape, classes, y),
            rate=number("learning_rate", self.learning_rate, zero=False),
            loss=choice("loss", getattr(self, "loss", "linear"), LOSSES),
            seed=seed_of(self.random_state),
            threads=self.n_jobs,
        )
        unused = trees - len(self._fitted.weights)
        self.estimator_weights_ = np.append(self._fitted.weights, np.zeros(unused))
        self.estimator_errors_ = np.append(self._fitted.errors, np.ones(unused))


class AdaBoostClassifier(EnsembleClassifier, _AdaBoost):
    """A weighted vote of weak trees, each fitted to the errors of those before it (SAMME).

    The trees are stumps, or take the settings of the scikit-learn decision tree in `estimator`.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        keep_parameters(locals())

    def decision_function(self, X: Any) -> Floats:
        """The votes for each class less those against; with two classes, the second's lead."""
        return self._decision(self._mean(X))

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """The decision function after each tree."""
        return (self._decision(votes.copy()) for votes in self._staged_sums(X))

    def _margins(self, votes: Floats) -> Floats:
        """A vote counts 1 for its class and -1 / (classes - 1) for each of the others."""
        return (as_shares(votes) * self.n_classes_ - 1) / max(self.n_classes_ - 1, 1)

    def _decision(self, votes: Floats) -> Floats:
        margins = self._margins(votes)
        return margins[:, 1] - margins[:, 0] if self.n_classes_ == 2 else margins

    def _probabilities(self, votes: Floats) -> Floats:
        return as_shares(np.exp(self._margins(votes) / max(self.n_classes_ - 1, 1)))


class AdaBoostRegressor(EnsembleRegressor, _AdaBoost):
    """The weighted median of weak trees, each fitted to the errors before it (AdaBoost.R2).

    The trees have a depth of 3, or the settings of the scikit-learn decision tree in `estimator`.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        loss: str = "linear",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        keep_parameters(locals())

    def predict(self, X: Any) -> Floats:
        """The weighted median of the trees' answers."""
        table = self._read(X)
        return self._fitted.median(table, self.n_jobs)

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """The answers after each tree."""
        table = self._read(X)
        for trees in range(1, len(self._fitted.weights) + 1):
            yield self._fitted.median(table, self.n_jobs, trees)
