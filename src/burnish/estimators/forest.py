"""Random forests with scikit-learn's interface."""

from typing import Any

from numpy.typing import NDArray

from burnish.estimators.bagging import Averaging
from burnish.estimators.ensemble import EnsembleClassifier, EnsembleRegressor, Floats
from burnish.estimators.inputs import keep_parameters
from burnish.estimators.tree_rules import rules_of
from burnish.trees.bagging import Sampling
from burnish.trees.matrix import Matrix


class _RandomForest(Averaging):
    def _grow(self, X: Matrix, y: NDArray[Any], weights: Floats, classes: Any) -> None:
        rules = rules_of(vars(self), X.shape, 0 if classes is None else len(classes))
        self._bag(X, y, weights, classes, rules, Sampling())


class RandomForestClassifier(EnsembleClassifier, _RandomForest):
    """Bagged trees that try a random few of the columns at each node (Breiman 2001)."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: str | float | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        max_samples: float | None = None,
        class_weight: Any = None,
    ) -> None:
        keep_parameters(locals())


class RandomForestRegressor(EnsembleRegressor, _RandomForest):
    """Bagged trees that try `max_features` of the columns at each node (Breiman 2001)."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: str | float | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        max_samples: float | None = None,
    ) -> None:
        keep_parameters(locals())
