"""scikit-learn's tree parameters, translated into the rules of burnish's trees."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import tree
from sklearn.utils.class_weight import compute_class_weight

from burnish.errors import BurnishError
from burnish.estimators.inputs import (
    check_choice,
    check_count_or_share,
    check_integer,
    check_number,
    user_errors,
)
from burnish.trees.tree import TreeParams

CLASS_TREES = (tree.DecisionTreeClassifier, tree.ExtraTreeClassifier)
NUMBER_TREES = (tree.DecisionTreeRegressor, tree.ExtraTreeRegressor)
CLASS_CRITERIA = ("gini", "entropy", "log_loss")
NUMBER_CRITERIA = ("squared_error", "friedman_mse")  # the two rank splits alike
MAX_FEATURES = {"sqrt": math.sqrt, "log2": math.log2}


def rules_of(parameters: Mapping[str, Any], shape: tuple[int, int], classes: int) -> TreeParams:
    """The rules that the parameters of a tree, or of a forest, ask for on a table of this shape."""
    rows, columns = shape
    depth, leaves = parameters["max_depth"], parameters["max_leaf_nodes"]
    criteria = CLASS_CRITERIA if classes else NUMBER_CRITERIA
    criterion = check_choice("criterion", parameters["criterion"], criteria)
    splitter = check_choice("splitter", parameters.get("splitter", "best"), ("best", "random"))
    return TreeParams(
        depth=None if depth is None else check_integer("max_depth", depth),
        leaves=None if leaves is None else check_integer("max_leaf_nodes", leaves, 2),
        leaf_rows=math.ceil(
            check_count_or_share("min_samples_leaf", parameters["min_samples_leaf"], rows)
        ),
        split_rows=math.ceil(
            check_count_or_share("min_samples_split", parameters["min_samples_split"], rows, 2)
        ),
        leaf_weight=check_number(
            "min_weight_fraction_leaf", parameters["min_weight_fraction_leaf"], 0.5
        ),
        gain=check_number("min_impurity_decrease", parameters["min_impurity_decrease"]),
        tried=_max_features(parameters["max_features"], columns),
        random_cuts=splitter == "random",
        entropy=criterion in CLASS_CRITERIA[1:],
    )


def rules_like(
    base: Any, shape: tuple[int, int], classes: NDArray[Any] | None, y: NDArray[Any]
) -> TreeParams:
    """The rules that grow the same kind of tree as an ensemble's `estimator`."""
    kinds = NUMBER_TREES if classes is None else CLASS_TREES
    if type(base) not in kinds:
        raise BurnishError(
            "burnish grows its own trees, so estimator must be a {tree} or an {extra_tree}, not "
            "{given!r}. For any other, use scikit-learn's own ensemble.",
            tree=kinds[0].__name__,
            extra_tree=kinds[1].__name__,
            given=base,
        )
    if base.ccp_alpha or base.monotonic_cst is not None:
        raise BurnishError(
            "burnish's trees have no ccp_alpha or monotonic_cst. For those, use scikit-learn's "
            "own ensemble."
        )
    rules = rules_of(vars(base), shape, 0 if classes is None else len(classes))
    if classes is None or base.class_weight is None:
        return rules
    return replace(rules, class_weights=tuple(class_weights(base.class_weight, classes, y)))


def class_weights(requested: Any, classes: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float64]:
    """A weight for each class, from "balanced" or a mapping. `y` holds indices into `classes`."""
    with user_errors():
        weights: NDArray[np.float64] = compute_class_weight(
            requested, classes=classes, y=classes[y]
        )
    for weight in weights:
        check_number("class_weight", weight)
    return weights


def _max_features(requested: Any, columns: int) -> int | None:
    if requested is None:
        return None
    if isinstance(requested, str):
        rule = MAX_FEATURES[check_choice("max_features", requested, MAX_FEATURES)]
        return max(1, int(rule(columns)))
    return int(check_count_or_share("max_features", requested, columns))
