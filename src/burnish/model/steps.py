"""The plain predictors. A member of an ensemble is a chain of these, after steps of `features`.

A row gets the same prediction alone as in a batch, to rounding.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from burnish.features.matrix import Matrix, Transformer, as_float32
from burnish.folds import Floats
from burnish.model.layers import PackedLayers
from burnish.trees.forest import Forest

BLOCK = 256  # rows whose distances to every centre are found in one product
# A kernel's weights cancel, and so magnify rounding by their norm. Up to this one, float32 moves a
# prediction by some 0.00003 deviations of the target.
STEADY_WEIGHTS = 300
WIDE_KERNEL = 48  # columns; in so many the centres lie apart, and weights are never far larger


def fused(steps: Sequence[Transformer]) -> list[Transformer]:
    """The same steps, with the layers of each network as one."""
    joined: list[Transformer] = []
    layers = []
    for step in steps:
        if isinstance(step, Layer):
            layers.append((step.weights, step.bias))
            if not step.rectified:
                joined.append(PackedLayers(layers))
                layers = []
        elif layers:
            break
        else:
            joined.append(step)
    if layers:
        raise ValueError("a hidden layer is followed by no other")
    return joined


def run_steps(steps: Sequence[Transformer], matrix: Matrix) -> Matrix:
    """Feed each step's output to the next."""
    for step in fused(steps):
        matrix = step(matrix)
    return matrix


def softmax(logits: Floats) -> Floats:
    """Probabilities from logits along the last axis. A lone logit is the second of two classes'."""
    if logits.shape[-1] == 1:
        second = 0.5 + 0.5 * np.tanh(logits / 2)
        return np.concatenate([1 - second, second], axis=-1)
    powers: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers


@dataclass(frozen=True)
class Trees:
    """A sum of trees."""

    forest: Forest

    def __call__(self, matrix: Matrix) -> Matrix:
        return as_float32(self.forest.predict_dense(np.ascontiguousarray(matrix, np.float32)))


@dataclass(frozen=True)
class Layer:
    """A linear map. Rectified, it is a hidden layer of a neural network, and another follows it."""

    weights: Matrix  # shape (inputs, outputs)
    bias: Matrix
    rectified: bool = False

    def __call__(self, matrix: Matrix) -> Matrix:
        return run_steps((self,), matrix)


@dataclass(frozen=True)
class Kernel:
    """Kernel ridge regression: a weighted sum of the Matérn kernel at each cluster centre."""

    scales: Matrix  # each column's inverse length scale
    centres: Matrix  # shape (centres, columns), already scaled
    weights: Floats  # shape (centres, outputs)
    bias: Floats

    def __call__(self, matrix: Matrix) -> Matrix:
        return self._layers(_lift_points(matrix * self.scales, self.precision))

    @cached_property
    def precision(self) -> type[np.floating[Any]]:
        """The type in which the kernel's values are found."""
        is_steady = np.linalg.norm(self.weights, axis=0).max() <= STEADY_WEIGHTS
        return np.float32 if is_steady or len(self.scales) >= WIDE_KERNEL else np.float64

    @cached_property
    def _layers(self) -> PackedLayers:
        squares = _lift_centres(self.centres, self.precision).T, np.zeros(len(self.centres))
        return PackedLayers([squares, (self.weights, self.bias)], True, self.precision)


def distances(points: Floats, centres: Floats) -> Floats:
    """Euclidean distances in float64, shape (points, centres)."""
    return _roots(_lift_points(points, float) @ _lift_centres(centres, float).T)


def matern32(distance: Floats) -> Floats:
    """Matérn's kernel of order 3/2, with its length scale already divided out."""
    values: Floats = np.negative(distance)
    np.exp(values, out=values)
    values *= 1 + distance
    return values


# Lifted, a point and a centre have the dot product -2 p·c + |p|² + |c|², their squared distance.
# That takes one matrix product, where passes over its result would cost more than it.


def _lift_points(points: Floats, dtype: DTypeLike) -> Floats:
    lifted = np.ones((len(points), points.shape[1] + 2), dtype)
    lifted[:, :-2] = points
    lifted[:, -2] = np.einsum("ij,ij->i", points, points, dtype=float)
    return lifted


def _lift_centres(centres: Floats, dtype: DTypeLike) -> Floats:
    lifted = np.ones((len(centres), centres.shape[1] + 2), dtype)
    lifted[:, :-2] = -2 * centres
    lifted[:, -1] = np.einsum("ij,ij->i", centres, centres, dtype=float)
    return lifted


def _roots(squares: Floats) -> Floats:
    """Square roots in place. Rounding may have left a zero slightly negative."""
    return np.sqrt(np.abs(squares, out=squares), out=squares)


@dataclass(frozen=True)
class Probabilities:
    """Logits into probabilities, at the inverse temperature `sharpness`.

    With a `floor`, the inputs are shares of a vote, and the floor is added to each.
    """

    sharpness: float = 1.0
    floor: float = 0.0

    def __call__(self, matrix: Matrix) -> Matrix:
        logits = np.log(np.maximum(matrix, 0) + self.floor) if self.floor else matrix
        return softmax(logits * self.sharpness)


@dataclass(frozen=True)
class TargetTransform:
    """From standard scores of the target's root or logarithm to standard scores of the target."""

    power: float  # 0 for the logarithm
    inner: tuple[float, float]  # the mean and deviation of the transformed target
    limits: tuple[float, float]  # on the transformed target, because an exponential runs away
    shift: float  # what was added to make every score positive

    def __call__(self, matrix: Matrix) -> Matrix:
        mean, std = self.inner
        transformed = (matrix.astype(float) * std + mean).clip(*self.limits)
        values = transformed ** (1 / self.power) if self.power else np.exp(transformed)
        return as_float32(values - self.shift)
