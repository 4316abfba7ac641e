"""The fitted ensemble: several members in each fold, blended, and the folds averaged."""

from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from burnish.features.encoding import Encoding
from burnish.features.matrix import Features, Transformer
from burnish.folds import Floats
from burnish.model.steps import fused, softmax
from burnish.scoring.metrics import LEAST_PROBABILITY


@dataclass(frozen=True)
class Blend:
    """Combines the members' predictions, and then calibrates them by `scale` and `bias`.

    A stack weighs the logarithms of probabilities, as logistic regression does. Otherwise the
    probabilities themselves are averaged. For classes, `scale` is an inverse temperature.
    """

    weights: Floats  # one for each member
    scale: float
    bias: Floats  # one for each output
    stacked: bool

    def __call__(self, predictions: Floats) -> Floats:
        """From shape (members, rows, outputs) to (rows, outputs). A regression has one output."""
        if predictions.shape[-1] == 1:
            return self.scale * weighted_sum(self.weights, predictions) + self.bias
        if self.stacked:
            logits = weighted_sum(self.weights, safe_log(predictions))
        else:
            logits = safe_log(weighted_sum(self.weights, predictions))
        return softmax(self.scale * logits + self.bias)


def weighted_sum(weights: Floats, predictions: Floats) -> Floats:
    """The weighted sum over the first axis."""
    total: Floats = np.einsum("m,m...->...", weights, predictions)
    return total


def safe_log(probabilities: Floats) -> Floats:
    """Logarithms that stay finite."""
    return np.log(np.maximum(probabilities, LEAST_PROBABILITY))


@dataclass(frozen=True)
class FoldModel:
    """What one fold learnt: its target encoding, and a chain of steps for each member."""

    encoding: Encoding
    chains: tuple[tuple[Transformer, ...], ...]

    def __call__(self, features: Features) -> Floats:
        """Every member's predictions, shape (members, rows, outputs)."""
        encoded = self.encoding(features)
        predictions: list[Any] = [None] * len(self.chains)
        for opening, endings in self._branches:
            opened = opening(encoded)
            for member, steps in endings.items():
                matrix = opened
                for step in steps:
                    matrix = step(matrix)
                predictions[member] = matrix
        return np.array(predictions)

    @cached_property
    def _branches(self) -> list[tuple[Transformer, dict[int, list[Transformer]]]]:
        """Each distinct first step, with the later steps of the members that begin with it."""
        branches: list[tuple[Transformer, dict[int, list[Transformer]]]] = []
        for member, chain in enumerate(self.chains):
            first, *later = fused(chain)
            endings = next((each for step, each in branches if _are_equal(step, first)), None)
            if endings is None:
                branches.append((first, {member: later}))
            else:
                endings[member] = later
        return branches


def _are_equal(left: Any, right: Any) -> bool:
    """Compare steps by value, since those that were one object are two in a loaded model."""
    if type(left) is not type(right):
        return False
    if is_dataclass(left):
        names = (field.name for field in fields(left))
        return all(_are_equal(getattr(left, name), getattr(right, name)) for name in names)
    if isinstance(left, tuple):
        return len(left) == len(right) and all(map(_are_equal, left, right))
    return bool(np.array_equal(left, right))


@dataclass(frozen=True)
class Ensemble:
    """From features to probabilities, or to standard scores of the target."""

    fold_models: tuple[FoldModel, ...]
    blend: Blend

    def __call__(self, features: Features) -> Floats:
        """The mean over folds of the blended members, shape (rows, outputs)."""
        members = np.concatenate([fold_model(features) for fold_model in self.fold_models], axis=1)
        n_folds = len(self.fold_models)
        by_fold = self.blend(members).reshape(n_folds, len(features.matrix), members.shape[-1])
        mean: Floats = by_fold.sum(axis=0) / n_folds
        return mean
