"""A multilayer perceptron in training.

Hidden layers move by Keller Jordan's Muon: momentum with its singular values pushed towards one.
Adam moves the biases and the last layer. The weights that are kept are a running average.
"""

import math
from itertools import pairwise

import numpy as np

from burnish.features.matrix import Matrix, as_float32
from burnish.model.layers import SOFTNESS
from burnish.model.steps import Layer
from burnish.parallel.kernels import kernel

MOMENTUM = 0.9


class Perceptron:
    """Rectified layers whose parameters are views of one flat array."""

    def __init__(self, sizes: list[int], rng: np.random.Generator) -> None:
        self.shapes = [*pairwise(sizes), *((size,) for size in sizes[1:])]
        total = sum(map(math.prod, self.shapes))
        self.values, self.gradients, self.mean = np.zeros((3, total), np.float32)
        self.momentum, self.second_moment = np.zeros((2, total), np.float32)
        self.weights, self.biases = self._views(self.values)
        self.weight_gradients, self.bias_gradients = self._views(self.gradients)
        for weights in self.weights[:-1]:
            weights[:] = rng.standard_normal(weights.shape) / math.sqrt(len(weights))
        self.steps = 0
        self.inputs: list[Matrix] = []
        self.gates: list[Matrix] = []

    def _views(self, flat: Matrix) -> tuple[list[Matrix], list[Matrix]]:
        parts = np.split(flat, np.cumsum([math.prod(shape) for shape in self.shapes])[:-1])
        views = [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]
        return views[: len(views) // 2], views[len(views) // 2 :]

    def forward(self, batch: Matrix) -> Matrix:
        """The batch's scores. What `learn` needs is kept."""
        self.inputs, self.gates = [batch], []
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            hidden = self.inputs[-1] @ weights
            self.gates.append(np.empty_like(hidden))
            _activate(hidden, bias, self.gates[-1])
            self.inputs.append(hidden)
        return self.inputs[-1] @ self.weights[-1] + self.biases[-1]

    def learn(self, gradient: Matrix, rate: float, decay: float) -> None:
        """One step, given the loss's gradient with respect to the last batch's scores."""
        ones = np.ones(len(gradient), np.float32)
        for layer in reversed(range(len(self.weights))):
            np.matmul(self.inputs[layer].T, gradient, out=self.weight_gradients[layer])
            np.matmul(ones, gradient, out=self.bias_gradients[layer])
            if layer:
                gradient = np.dot(gradient, self.weights[layer].T)
                gradient *= self.gates[layer - 1]
        self.steps += 1
        self.momentum += (1 - MOMENTUM) * (self.gradients - self.momentum)
        self.second_moment += max(0.01, 1 / self.steps) * (self.gradients**2 - self.second_moment)
        move = as_float32(self.momentum / (np.sqrt(self.second_moment) + 1e-8))
        hidden_moves, momenta = self._views(move)[0][:-1], self._views(self.momentum)[0]
        for hidden, momentum in zip(hidden_moves, momenta, strict=False):
            hidden[:] = _orthogonal(momentum) * (0.2 * math.sqrt(max(momentum.shape)))
        self.values -= rate * (move + decay * self.values)
        self.mean += min(1, 10 / self.steps) * (self.values - self.mean)

    def averaged(self) -> list[Layer]:
        """The layers at the average of their recent weights."""
        weights, biases = self._views(self.mean.copy())
        return [Layer(w, b, w is not weights[-1]) for w, b in zip(weights, biases, strict=True)]


@kernel
def _activate(hidden: Matrix, bias: Matrix, gates: Matrix) -> None:
    """In one pass: the bias and `smooth_relu` in place, and the derivative in `gates`."""
    half, one, soft = np.float32(0.5), np.float32(1), np.float32(SOFTNESS)
    for row in range(len(hidden)):
        values, gate = hidden[row], gates[row]
        for unit in range(len(bias)):
            value = values[unit] + bias[unit]
            inverse = one / np.sqrt(value * value + soft)
            share = half + half * value * inverse
            values[unit] = value * share
            gate[unit] = share + half * soft * value * inverse * inverse * inverse


def _orthogonal(matrix: Matrix) -> Matrix:
    """Push every singular value towards 1, by Newton-Schulz steps with Muon's coefficients."""
    wide = matrix.T if len(matrix) > matrix.shape[1] else matrix
    result = wide / (np.linalg.norm(wide) + 1e-12)
    for _ in range(3):
        gram = result @ result.T
        result = 3.4445 * result + (2.0315 * gram @ gram - 4.775 * gram) @ result
    return as_float32(result if wide is matrix else result.T)
