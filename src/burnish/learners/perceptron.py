"""A multilayer perceptron in training.

Hidden layers move by Keller Jordan's Muon: momentum with its singular values pushed towards one.
Adam moves the biases and the last layer. The weights that are kept are a running average.

A step is two compiled calls. As some sixty calls of NumPy, it spent most of its time waiting for
the GIL whenever another fit ran beside it.
"""

import math
from enum import IntEnum
from itertools import pairwise

import numpy as np

from burnish.features.matrix import Matrix
from burnish.folds import Floats, Rows
from burnish.model.layers import SOFTNESS
from burnish.model.steps import Layer
from burnish.parallel.kernels import inlined, kernel

MOMENTUM = 0.9
HUBER_ERRORS = 3.0  # times the batch's mean error; a larger one pulls no harder
SIGN_SHARPNESS = 20.0  # of the tanh that stands for the sign of an error, in deviations
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # Muon's odd polynomial of the singular values
WHITENED_STEPS = 3  # for which one whitening serves, since momentum turns slowly


class Loss(IntEnum):
    """What training minimises."""

    HUBER, ABSOLUTE, CROSS_ENTROPY = range(3)


class Perceptron:
    """Rectified hidden layers of one width, and a linear last layer.

    The parameters are one flat array: each layer's weights, shape (inputs, units), and then its
    biases. `sizes` has the count of inputs, and then each layer's units.
    """

    def __init__(self, sizes: list[int], loss: Loss, rng: np.random.Generator) -> None:
        self.sizes, self.loss, self.steps = np.array(sizes), int(loss), 0
        self.starts = np.cumsum([0, *((n_in + 1) * n_out for n_in, n_out in pairwise(sizes))])
        self.state = np.zeros((5, self.starts[-1]), np.float32)
        self.values, self.gradients, _, _, self.mean = self.state
        self.whitenings = np.zeros((len(sizes) - 2, sizes[1], sizes[1]), np.float32)
        self.lengths = np.zeros(len(sizes) - 2)  # of each layer's move, when it was last whitened
        self.work = np.empty((3, 0), np.float32)
        *hidden, last = self._blocks(self.values)
        for block in hidden:
            block[:-1] = rng.standard_normal(block[:-1].shape) / math.sqrt(len(block) - 1)
        self.last_bias = last[-1]

    def _blocks(self, flat: Matrix) -> list[Matrix]:
        """Each layer's weights, with its biases as one more row."""
        parts = zip(np.split(flat, self.starts[1:-1]), self.sizes[1:], strict=True)
        return [part.reshape(-1, units) for part, units in parts]

    def find_gradients(self, train: Matrix, targets: Matrix, rows: Rows, jitter: Matrix) -> None:
        """Backpropagate the mean loss of some rows. Each gets a row of `jitter`, if it has any."""
        if not self.work.size:
            self.work = np.empty((3, len(rows) * self.sizes.sum()), np.float32)
        network = self.sizes, self.starts, self.state
        _backpropagate(*network, self.work, train, targets, rows, jitter, self.loss)

    def learn(self, rate: float, decay: float, lasso: float) -> None:
        """One step along the gradients. `lasso` is the inputs' group lasso, in units of decay."""
        self.steps += 1
        network = self.sizes, self.starts, self.state
        _descend(*network, self.whitenings, self.lengths, self.steps, rate, decay, lasso)

    def averaged(self) -> list[Layer]:
        """The layers at the average of their recent weights."""
        blocks = self._blocks(self.mean)
        return [Layer(b[:-1].copy(), b[-1].copy(), b is not blocks[-1]) for b in blocks]


@inlined
def _matrix(flat: Matrix, start: int, height: int, width: int) -> Matrix:
    return flat[start : start + height * width].reshape((height, width))


@kernel
def _backpropagate(
    sizes: Rows,
    starts: Rows,
    state: Matrix,
    work: Matrix,
    train: Matrix,
    targets: Matrix,
    rows: Rows,
    jitter: Matrix,
    loss: int,
) -> None:
    """`work` holds each layer's outputs, their derivatives, and the loss's gradient by them."""
    values, gradients, outputs, gates, errors = state[0], state[1], work[0], work[1], work[2]
    n_rows, n_layers, at = len(rows), len(sizes) - 1, 0
    after = _matrix(outputs, at, n_rows, sizes[0])
    _gather(train, rows, jitter, after)
    for layer in range(n_layers):
        before, n_in, n_out = after, sizes[layer], sizes[layer + 1]
        at += n_rows * n_in
        after, block = _matrix(outputs, at, n_rows, n_out), values[starts[layer] :]
        np.dot(before, _matrix(block, 0, n_in, n_out), after)
        if layer < n_layers - 1:
            _activate(after, block[n_in * n_out :], _matrix(gates, at, n_rows, n_out))
    error = _matrix(errors, at, n_rows, sizes[n_layers])
    _loss_gradient(after, values[len(values) - sizes[n_layers] :], targets, rows, loss, error)

    for layer in range(n_layers - 1, -1, -1):
        n_in, n_out, block = sizes[layer], sizes[layer + 1], gradients[starts[layer] :]
        at -= n_rows * n_in
        np.dot(_matrix(outputs, at, n_rows, n_in).T, error, _matrix(block, 0, n_in, n_out))
        _sum_rows(error, block[n_in * n_out :])
        if layer:
            later, error = error, _matrix(errors, at, n_rows, n_in)
            np.dot(later, _matrix(values, starts[layer], n_in, n_out).T, error)
            gated, gate = errors[at:], gates[at:]
            for k in range(n_rows * n_in):
                gated[k] *= gate[k]


@inlined
def _gather(train: Matrix, rows: Rows, jitter: Matrix, batch: Matrix) -> None:
    for row in range(len(rows)):
        source, copy, noise = train[rows[row]], batch[row], jitter[row % len(jitter)]
        for column in range(len(source)):
            copy[column] = source[column] + noise[column]


@inlined
def _sum_rows(matrix: Matrix, sums: Matrix) -> None:
    for column in range(matrix.shape[1]):
        sums[column] = 0
    for row in range(len(matrix)):
        values = matrix[row]
        for column in range(len(values)):
            sums[column] += values[column]


@inlined
def _activate(hidden: Matrix, bias: Matrix, gates: Matrix) -> None:
    """In one pass: the bias and the smooth ReLU in place, and its derivative in `gates`."""
    half, one, soft = np.float32(0.5), np.float32(1), np.float32(SOFTNESS)
    for row in range(len(hidden)):
        values, gate = hidden[row], gates[row]
        for unit in range(len(values)):
            value = values[unit] + bias[unit]
            inverse = one / np.sqrt(value * value + soft)
            share = half + half * value * inverse
            values[unit] = value * share
            gate[unit] = share + half * soft * value * inverse * inverse * inverse


@inlined
def _loss_gradient(
    scores: Matrix, bias: Matrix, targets: Matrix, rows: Rows, loss: int, errors: Matrix
) -> None:
    """The gradient of the batch's mean loss by its scores. A lone logit is set against zero."""
    n_rows, n_outputs = scores.shape
    total_error = 0.0
    for row in range(n_rows):
        own, total = errors[row], 1.0
        top = 0.0 if n_outputs == 1 else -np.inf
        for k in range(n_outputs):
            own[k] = scores[row, k] + bias[k]
            top = max(top, own[k])
        if loss == Loss.CROSS_ENTROPY:
            total = math.exp(-top) if n_outputs == 1 else 0.0
            for k in range(n_outputs):
                own[k] = math.exp(own[k] - top)
                total += own[k]
        for k in range(n_outputs):
            own[k] = (own[k] / total - targets[rows[row], k]) / n_rows
        total_error += abs(own[0])
    if loss != Loss.CROSS_ENTROPY:
        limit = HUBER_ERRORS * total_error / n_rows
        for row in range(n_rows):
            error = errors[row, 0]
            if loss == Loss.ABSOLUTE:
                errors[row, 0] = math.tanh(SIGN_SHARPNESS * n_rows * error) / n_rows
            else:
                errors[row, 0] = min(max(error, -limit), limit)


@kernel
def _descend(
    sizes: Rows,
    starts: Rows,
    state: Matrix,
    whitenings: Matrix,
    lengths: Floats,
    step: int,
    rate: float,
    decay: float,
    lasso: float,
) -> None:
    """Turn the gradients into a move, in their place, and make it."""
    values, moves, momentum, second_moment, mean = state[0], state[1], state[2], state[3], state[4]
    fresh, recent = np.float32(1 - MOMENTUM), np.float32(max(0.01, 1 / step))
    for k in range(len(moves)):
        momentum[k] += fresh * (moves[k] - momentum[k])
        second_moment[k] += recent * (moves[k] * moves[k] - second_moment[k])
        moves[k] = momentum[k] / (np.sqrt(second_moment[k]) + np.float32(1e-8))
    for layer in range(len(whitenings)):
        n_in, n_out, start = sizes[layer], sizes[layer + 1], starts[layer]
        own, move = _matrix(momentum, start, n_in, n_out), moves[start : start + n_in * n_out]
        is_due = step % WHITENED_STEPS == 1 % WHITENED_STEPS or not lengths[layer]
        if is_due:
            _find_whitening(own, whitenings[layer])
        np.dot(own, whitenings[layer], _matrix(move, 0, n_in, n_out))
        length = _length(move)
        if is_due:
            lengths[layer] = length
        # An old whitening swells what is new in the momentum, so a move keeps its last length.
        scale = np.float32(0.2 * math.sqrt(max(n_in, n_out)) * lengths[layer] / (length + 1e-30))
        for k in range(len(move)):
            move[k] *= scale
    _prune_inputs(_matrix(values, 0, sizes[0], sizes[1]), lasso * decay * rate)
    pace, kept = np.float32(rate), np.float32(1 - rate * decay)
    averaged = np.float32(min(1.0, 10 / step))
    for k in range(len(values)):
        values[k] = kept * values[k] - pace * moves[k]
        mean[k] += averaged * (values[k] - mean[k])


@inlined
def _find_whitening(matrix: Matrix, whitening: Matrix) -> None:
    """The square matrix whose product with `matrix` has all its singular values near one.

    Three Newton-Schulz steps are each a polynomial of the Gram matrix, so only that is iterated.
    """
    width = len(whitening)
    work = np.empty((3, width, width), np.float32)
    gram, factor, product = work[0], work[1], work[2]
    np.dot(matrix.T, matrix, gram)
    trace = 1e-24
    for k in range(width):
        trace += gram[k, k]
    to_unit, to_root = np.float32(1 / trace), np.float32(trace**-0.5)
    for row in range(width):
        for column in range(width):
            gram[row, column] *= to_unit
    linear, cubic, quintic = NEWTON_SCHULZ
    for iteration in range(3):
        np.dot(gram, gram, factor)
        for row in range(width):
            powers, grams = factor[row], gram[row]
            for k in range(width):
                powers[k] = np.float32(cubic) * grams[k] + np.float32(quintic) * powers[k]
            powers[row] += linear
        latest, scale = factor, to_root
        if iteration:
            latest, scale = np.dot(whitening, factor, product), np.float32(1)
        for row in range(width):
            for column in range(width):
                whitening[row, column] = scale * latest[row, column]
        if iteration < 2:
            np.dot(np.dot(factor, gram, product), factor, gram)


@inlined
def _prune_inputs(weights: Matrix, amount: float) -> None:
    """A proximal step of the group lasso, which fades out the inputs that earn nothing.

    Each input's weights shrink in length by `amount` times the mean of those lengths.
    """
    lengths, total = np.empty(len(weights)), 0.0
    for row in range(len(weights)):
        lengths[row] = _length(weights[row]) + 1e-9
        total += lengths[row]
    for row in range(len(weights)):
        own = weights[row]
        kept = np.float32(max(0.0, 1 - amount * total / len(weights) / lengths[row]))
        for unit in range(len(own)):
            own[unit] *= kept


@inlined
def _length(vector: Matrix) -> float:
    return math.sqrt(np.dot(vector, vector))
