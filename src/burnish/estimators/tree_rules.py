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
from burnish.estimators.inputs import choice, number, portion, user_errors, whole
from burnish.trees.tree import Rules

CLASS_TREES = (tree.DecisionTreeClassifier, tree.ExtraTreeClassifier)
NUMBER_TREES = (tree.DecisionTreeRegressor, tree.ExtraTreeRegressor)
CLASS_CRITERIA = ("gini", "entropy", "log_loss")
NUMBER_CRITERIA = ("squared_error", "friedman_mse")  # the two rank splits alike


def rules_of(parameters: Mapping[str, Any], shape: tuple[int, int], classes: int) -> Rules:
    """The rules that the parameters of a tree, or of a forest, ask for on a table of this shape."""
    rows, columns = shape
    depth, leaves = parameters["max_depth"], parameters["max_leaf_nodes"]
    criteria = CLASS_CRITERIA if classes else NUMBER_CRITERIA
    criterion = choice("criterion", parameters["criterion"], criteria)
    splitter = choice("splitter", parameters.get("splitter", "best"), ("best", "random"))
    return Rules(
        depth=None if depth is None else whole("max_depth", depth),
        leaves=None if leaves is None else whole("max_leaf_nodes", leaves, 2),
        leaf_rows=math.ceil(portion("min_samples_leaf", parameters["min_samples_leaf"], rows)),
        split_rows=math.ceil(
            portion("min_samples_split", parameters["min_samples_split"], rows, 2)
        ),
        leaf_weight=number("min_weight_fraction_leaf", parameters["min_weight_fraction_leaf"], 0.5),
        gain=number("min_impurity_decrease", parameters["min_impurity_decrease"]),
        tried=_tried(parameters["max_features"], columns),
        random_cuts=splitter == "random",
        entropy=criterion in CLASS_CRITERIA[1:],
    )


def rules_like(
    base: Any, shape: tuple[int, int], classes: NDArray[Any] | None, y: NDArray[Any]
) -> Rules:
    """The rules that grow the same kind of tree as an ensemble's `estimator`."""
    kinds = NUMBER_TREES if classes is None else CLASS_TREES
    if type(base) not in kinds:
        raise BurnishError(
            f"burnish grows its own trees, so estimator must be a {kinds[0].__name__} or an "
            f"{kinds[1].__name__}, not {base!r}. For any other, use scikit-learn's own ensemble."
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


def class_weights(asked: Any, classes: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float64]:
    """A weight for each class, from "balanced" or a mapping. `y` holds places in `classes`."""
    with user_errors():
        weights: NDArray[np.float64] = compute_class_weight(asked, classes=classes, y=classes[y])
    for weight in weights:
        number("Each class_weight", weight)
    return weights


def _tried(asked: Any, columns: int) -> int | None:
    if isinstance(asked, str):
        shrink = (
            math.sqrt if choice("max_features", asked, ("sqrt", "log2")) == "sqrt" else math.log2
        )
        return max(1, int(shrink(columns)))
    return None if asked is None else int(portion("max_features", asked, columns))
