"""What the scikit-learn faces of all the tree ensembles share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score

from burnish.estimators.inputs import (
    read_classes,
    read_numbers,
    read_table,
    read_weights,
    require_fitted,
)
from burnish.estimators.tree_rules import class_weights
from burnish.trees.forest import Forest
from burnish.trees.matrix import Matrix

Floats = NDArray[np.float64]
# Trees read float32, and convert these a block at a time. Anything else is converted at once.
READABLE = (np.float32, np.float64, np.int64, np.int32, np.int16, np.int8, np.uint8)


class Ensemble(BaseEstimator, ABC):
    """Trees that answer together. `_fitted` is the engine's result."""

    _fitted: Any
    n_jobs: int | None

    @abstractmethod
    def _grow(self, X: Matrix, y: NDArray[Any], weights: Floats, classes: Any) -> None:
        """Set `_fitted`. `classes` is None for numbers; otherwise `y` holds places in it."""

    @property
    def forest_(self) -> Forest:
        """All the trees, as flat arrays."""
        require_fitted(self)
        forest: Forest = self._fitted.forest
        return forest

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in impurity."""
        require_fitted(self)
        importances: Floats = self._fitted.importances
        return importances

    @property
    def used_features_(self) -> NDArray[np.intp]:
        """The places of the columns that any tree splits on."""
        return self.forest_.used_columns()

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """The score after each tree."""
        for answers in self.staged_predict(X):
            yield self._score(y, answers, sample_weight)

    def _read(self, X: Any, fitting: bool = False) -> Matrix:
        return read_table(self, X, fitting=fitting, dtypes=READABLE)

    def _mean(self, X: Any) -> Floats:
        table = self._read(X)
        return self.forest_.predict(table, self.n_jobs)

    def _staged_sums(self, X: Any) -> Iterator[Floats]:
        table, total = self._read(X), np.zeros(1)
        for number in range(len(self.forest_)):
            total = total + self.forest_.tree(number).predict(table, self.n_jobs)
            yield total

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


class EnsembleClassifier(ClassifierMixin, Ensemble):
    """Trees that vote for a class."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees."""
        table = self._read(X, fitting=True)
        classes, labels = read_classes(y, table.shape[0])
        weights = read_weights(sample_weight, len(labels))
        if (asked := getattr(self, "class_weight", None)) not in (None, "balanced_subsample"):
            weights = weights * class_weights(asked, classes, labels)[labels]
        self._grow(table, labels, weights, classes)
        self.classes_, self.n_classes_ = classes, len(classes)
        return self

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row."""
        votes = self._mean(X)
        return self.classes_[votes.argmax(axis=1)]

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probabilities, in the order of `classes_`."""
        return self._probabilities(self._mean(X))

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of the probabilities."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def staged_predict(self, X: Any) -> Iterator[Any]:
        """The classes after each tree."""
        return (self.classes_[votes.argmax(axis=1)] for votes in self._staged_sums(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """The probabilities after each tree."""
        return (self._probabilities(votes.copy()) for votes in self._staged_sums(X))

    def _probabilities(self, votes: Floats) -> Floats:
        return as_shares(votes)

    def _score(self, y: Any, answers: Any, weights: Any = None) -> float:
        return float(accuracy_score(y, answers, sample_weight=weights))


class EnsembleRegressor(RegressorMixin, Ensemble):
    """Trees that agree on a number."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees."""
        table = self._read(X, fitting=True)
        numbers = read_numbers(y, table.shape[0])
        self._grow(table, numbers, read_weights(sample_weight, len(numbers)), None)
        return self

    def predict(self, X: Any) -> Floats:
        """The mean answer of the trees."""
        return self._mean(X)[:, 0]

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """The answers after each tree."""
        return (sums[:, 0] / count for count, sums in enumerate(self._staged_sums(X), 1))

    def _score(self, y: Any, answers: Any, weights: Any = None) -> float:
        return float(r2_score(y, answers, sample_weight=weights))


def as_shares(votes: Floats) -> Floats:
    """Scale each row, in place, to a sum of one."""
    votes /= np.einsum("ij->i", votes)[:, None]
    return votes
