"""A small neural network, trained for as many steps as the clock allows.

Hidden layers move by Muon (Jordan and others, 2024): momentum whose singular values are made
equal. On tables it gets further in a second than Adam, which moves the rest. The weights that are
kept are a running average.
"""

import math
import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from burnish.features.matrix import Matrix
from burnish.features.scaling import learn_scaling
from burnish.kernels import kernel
from burnish.learners.lesson import Lesson, Stages
from burnish.model.steps import SOFTNESS, Layer, activate, softmax

STAGES = (0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)  # of the training
PATIENCE = 4
MOMENTUM = 0.9
UNTIMED_STEPS = 1500
LEAST_STEPS = 200
MOST_CELLS = 100_000_000  # of the scaled training rows, which is 400 MB


def fit_network(
    lesson: Lesson,
    width: int = 64,
    depth: int = 3,
    rate: float = 0.02,
    memory: float = 6,
    dropout: float = 0.0,
    bends: int = 0,
    epochs: int = 60,
    noise: float = 0.0,
) -> Stages:
    """`epochs` is the most that training takes, when there is time for it.

    Weights decay so as to forget within `memory` epochs, which suits tables of any length alike.
    `noise`, in deviations of each input, is added to the training rows.
    """
    scaling = learn_scaling(lesson.train, lesson.levels, bends=bends)
    inputs = len(scaling.sources)
    rows = math.ceil(min(MOST_CELLS, max(1e6, lesson.clock.operations() / 4000)) / inputs)
    train, test, wanted = scaling(lesson.train[:rows]), scaling(lesson.test), lesson.wanted()[:rows]
    centre = train.mean(axis=0)
    train -= centre
    test -= centre
    rng = np.random.default_rng(lesson.seed)
    network = _Network([inputs, *[width] * depth, lesson.outputs], rng, dropout)
    if lesson.classes:
        shares = wanted.mean(axis=0).clip(1e-4, 1 - 1e-4)
        network.biases[-1] += np.log(shares if lesson.classes > 2 else shares / (1 - shares))

    batch = int(np.clip(len(train) // 12, 64, 512))
    decay = batch / (rate * memory * max(len(train), 12 * batch))
    steps = max(LEAST_STEPS, epochs * len(train) // batch)
    answers, chains, losses = [], [], []
    jitter = (
        noise
        * rng.standard_normal((1024 + 2 * batch, inputs), np.float32)
        * train[:5000].std(axis=0)
    )
    for chosen, done in zip(
        _batches(len(train), batch, rng), _progress(lesson, steps), strict=False
    ):
        rows_ = train[chosen]
        if noise:
            at = rng.integers(1024)
            rows_ += jitter[at : at + len(rows_)]
        scores = network.forward(rows_)
        network.learn(
            _slope(lesson, scores, wanted[chosen]), rate * min(done / 0.03, 1.02 - done), decay
        )
        while len(answers) < len(STAGES) and done >= STAGES[len(answers)]:
            first, *later = network.averaged()
            scores = test
            for layer in (first, *later):
                scores = scores @ layer.weights + layer.bias
                scores = activate(scores) if layer.rectified else scores
            answers.append(softmax(scores) if lesson.classes else scores)
            first = Layer(first.weights, first.bias - centre @ first.weights, True)
            chains.append((scaling, first, *later, *lesson.link()))
            losses.append(lesson.loss(answers[-1]))
            if len(answers) == len(STAGES) or lesson.finished(losses, PATIENCE):
                return Stages(answers, chains)
    raise AssertionError("progress ends at 1")


def _batches(rows: int, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    while True:
        yield from np.array_split(rng.permutation(rows), max(1, rows // size))


def _progress(lesson: Lesson, steps: int) -> Iterator[float]:
    """The share of training done, by steps or by the clock, whichever is further on."""
    if not lesson.clock.timed:
        steps = min(steps, UNTIMED_STEPS)
    start, seconds = time.monotonic(), 0.97 * lesson.clock.left()
    for step in range(1, steps + 1):
        spent = (time.monotonic() - start) / seconds if lesson.clock.left() else 1.0
        yield min(1.0, max(step / steps, spent))


def _slope(lesson: Lesson, scores: Matrix, wanted: Matrix) -> Matrix:
    """The gradient of the batch's mean loss with respect to its scores."""
    errors = (softmax(scores)[:, -lesson.outputs :] if lesson.classes else scores) - wanted
    return (np.tanh(20 * errors) if lesson.absolute else errors) / len(errors)


class _Network:
    """Rectified layers whose parameters are views of one flat array."""

    def __init__(self, sizes: list[int], rng: np.random.Generator, dropout: float) -> None:
        self.shapes = [*pairwise(sizes), *((size,) for size in sizes[1:])]
        total = sum(map(math.prod, self.shapes))
        self.values, self.slopes, self.speed, self.energy, self.mean = np.zeros(
            (5, total), np.float32
        )
        self.weights, self.biases = self._views(self.values)
        self.weight_slopes, self.bias_slopes = self._views(self.slopes)
        for weights in self.weights[:-1]:
            weights[:] = rng.standard_normal(weights.shape) / math.sqrt(len(weights))
        # Drawing a mask costs as much as a layer, so each is a window on one long draw.
        self.masks = np.float32(
            (rng.random((1024, sizes[1]), np.float32) >= dropout) / (1 - dropout)
        )
        self.rng, self.steps = rng, 0
        self.inputs: list[Matrix] = []
        self.gates: list[Matrix] = []

    def _views(self, flat: Matrix) -> tuple[list[Matrix], list[Matrix]]:
        parts = np.split(flat, np.cumsum([math.prod(shape) for shape in self.shapes])[:-1])
        views = [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]
        return views[: len(views) // 2], views[len(views) // 2 :]

    def forward(self, batch: Matrix) -> Matrix:
        self.inputs, self.gates = [batch], []
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            hidden = self.inputs[-1] @ weights
            self.gates.append(np.empty_like(hidden))
            _activate(
                hidden, bias, self.masks, int(self.rng.integers(len(self.masks))), self.gates[-1]
            )
            self.inputs.append(hidden)
        return self.inputs[-1] @ self.weights[-1] + self.biases[-1]

    def learn(self, slope: Matrix, rate: float, decay: float) -> None:
        ones = np.ones(len(slope), np.float32)
        for layer in reversed(range(len(self.weights))):
            np.matmul(self.inputs[layer].T, slope, out=self.weight_slopes[layer])
            np.matmul(ones, slope, out=self.bias_slopes[layer])
            if layer:
                slope = np.dot(slope, self.weights[layer].T)
                slope *= self.gates[layer - 1]
        self.steps += 1
        self.speed += (1 - MOMENTUM) * (self.slopes - self.speed)
        self.energy += max(0.01, 1 / self.steps) * (self.slopes**2 - self.energy)
        move = self.speed / (np.sqrt(self.energy) + 1e-8)
        for hidden, speed in zip(
            self._views(move)[0][:-1], self._views(self.speed)[0], strict=False
        ):
            hidden[:] = _orthogonal(speed) * (0.2 * math.sqrt(max(speed.shape)))
        self.values -= rate * (move + decay * self.values)
        self.mean += min(1, 10 / self.steps) * (self.values - self.mean)

    def averaged(self) -> list[Layer]:
        weights, biases = self._views(self.mean.copy())
        return [Layer(w, b, w is not weights[-1]) for w, b in zip(weights, biases, strict=True)]


@kernel
def _activate(hidden: Matrix, bias: Matrix, masks: Matrix, first: int, gates: Matrix) -> None:
    """In one pass: the bias, `activate` and dropout in place, and their derivative in `gates`."""
    half, one, soft = np.float32(0.5), np.float32(1), np.float32(SOFTNESS)
    for row in range(len(hidden)):
        values, mask, gate = hidden[row], masks[(first + row) % len(masks)], gates[row]
        for unit in range(len(bias)):
            value = values[unit] + bias[unit]
            inverse = one / np.sqrt(value * value + soft)
            share = half + half * value * inverse
            values[unit] = mask[unit] * value * share
            gate[unit] = mask[unit] * (share + half * soft * value * inverse * inverse * inverse)


def _orthogonal(matrix: Matrix) -> Matrix:
    """Push every singular value towards 1, by Newton-Schulz steps with Muon's coefficients."""
    wide = matrix.T if len(matrix) > matrix.shape[1] else matrix
    result = wide / (np.linalg.norm(wide) + 1e-12)
    for _ in range(3):
        gram = result @ result.T
        result = 3.4445 * result + (2.0315 * gram @ gram - 4.775 * gram) @ result
    return result if wide is matrix else result.T
