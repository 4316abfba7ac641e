"""Hidden layers and the linear map that ends them, in one pass over a block of rows.

Networks, kernel machines and linear models all have this shape. Every row goes through the same
instructions, so it gets the very same answer alone as in a batch. The hidden layers are float32
unless told otherwise. The last sum is float64, since its terms may cancel.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from burnish.features.matrix import Matrix
from burnish.folds import Floats
from burnish.parallel.kernels import kernel
from burnish.parallel.lanes import REGISTER, as_float64, decay, load, repeated, root, store, total
from burnish.trees.machine import ahead, pointer

SOFTNESS = 0.3  # of the rectifier; any softer, and a network is slow to learn sharp turns
# Four rows of a panel's units are eight sums in registers, which keeps the multipliers busy.
PANEL = 2 * REGISTER
BLOCK = 32  # rows that use a panel of weights while it is in the nearest cache
CACHE_LINE = 64  # bytes; a vector that straddles two lines takes twice as long to load

Affine = tuple[NDArray[Any], NDArray[Any]]  # weights of shape (inputs, outputs), and biases


class PackedLayers:
    """Layers, all hidden but the last, with their weights in the order in which they are read.

    With `is_matern` a hidden unit's sum is a squared distance, and otherwise it is rectified.
    """

    def __init__(
        self, layers: Sequence[Affine], is_matern: bool = False, dtype: DTypeLike = np.float32
    ) -> None:
        sizes = [len(layers[0][0])]
        for weights, bias in layers:  # compiled code checks no index, and a file may be damaged
            if bias.ndim != 1 or weights.shape != (sizes[-1], len(bias)):
                raise ValueError("the layers' weights and biases do not fit together")
            sizes.append(len(bias))
        *hidden, (last_weights, last_bias) = layers
        panels: list[NDArray[Any]] = [np.empty(0)]
        for weights, bias in hidden:
            rows = _padded(np.vstack([bias, weights]))
            panels.append(rows.reshape(len(rows), -1, PANEL).swapaxes(0, 1).ravel())
        self.layers, self.is_matern = layers, is_matern
        self.sizes = np.array(sizes[:-1], np.int64)  # of the input, and then of each hidden layer
        self.widest = _whole_panels(max(sizes[:-1]))
        # Panel after panel: its biases, and then a row of weights for each input.
        self.hidden = _aligned(np.concatenate(panels), dtype)
        self.last_weights = _aligned(_padded(last_weights.T), np.float64)
        self.last_bias = last_bias.astype(np.float64)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle may be opened on a processor whose panels have another width."""
        return PackedLayers, (self.layers, self.is_matern, self.hidden.dtype)

    def __call__(self, matrix: NDArray[Any]) -> Matrix:
        if matrix.shape[1] != self.sizes[0]:
            raise ValueError("a layer is given another number of columns than it takes")
        rows = min(BLOCK, len(matrix) + 3)  # they are taken four at a time
        outputs = np.empty((len(matrix), len(self.last_bias)), np.float32)
        _forward(
            np.ascontiguousarray(matrix, self.hidden.dtype),
            self.sizes,
            self.hidden,
            self.last_weights,
            self.last_bias,
            self.is_matern,
            np.zeros((2, rows, self.widest), self.hidden.dtype),
            outputs,
        )
        return outputs


def _whole_panels(units: int) -> int:
    return units + -units % PANEL


def _padded(rows: NDArray[Any]) -> Floats:
    padded = np.zeros((len(rows), _whole_panels(rows.shape[1])))
    padded[:, : rows.shape[1]] = rows
    return padded


def _aligned(values: Floats, dtype: DTypeLike) -> NDArray[Any]:
    room = np.empty(values.size + CACHE_LINE, dtype)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    aligned = room[start : start + values.size].reshape(values.shape)
    aligned[...] = values
    return aligned


@kernel
def _forward(
    matrix: NDArray[Any],
    sizes: NDArray[np.int64],
    hidden: NDArray[Any],
    last_weights: Floats,
    last_bias: Floats,
    is_matern: bool,
    scratch: NDArray[Any],
    outputs: Matrix,
) -> None:
    """`scratch` holds a block's inputs to a layer and its outputs, which then change places."""
    n_rows, n_columns = matrix.shape
    stride, n_outputs, n_last = scratch.shape[2], len(last_bias), last_weights.shape[1]
    for first in range(0, n_rows, BLOCK):
        rows = BLOCK if first + BLOCK < n_rows else n_rows - first
        inputs, units = pointer(scratch), ahead(pointer(scratch), scratch.shape[1] * stride)
        for row in range(rows):
            given = ahead(pointer(matrix), (first + row) * n_columns)
            copy = ahead(inputs, row * stride)
            for column in range(n_columns):
                copy[column] = given[column]

        panel = pointer(hidden)
        for layer in range(1, len(sizes)):
            n_inputs = pointer(sizes)[layer - 1]
            for unit in range(0, pointer(sizes)[layer], PANEL):
                for row in range(0, rows, 4):
                    x, sums = ahead(inputs, row * stride), ahead(units, row * stride + unit)
                    a = b = c = d = load(panel, PANEL)
                    for k in range(n_inputs):
                        weights = load(ahead(panel, (k + 1) * PANEL), PANEL)
                        a = a + weights * x[k]
                        b = b + weights * x[k + stride]
                        c = c + weights * x[k + 2 * stride]
                        d = d + weights * x[k + 3 * stride]
                    store(sums, a)
                    store(ahead(sums, stride), b)
                    store(ahead(sums, 2 * stride), c)
                    store(ahead(sums, 3 * stride), d)
                for row in range(rows):
                    sums = ahead(units, row * stride + unit)
                    value = load(sums, PANEL)
                    if is_matern:
                        distance = root(value)
                        store(sums, decay(distance) * (distance + 1))
                    else:  # a smooth ReLU, shaped like GELU but with only a root to compute
                        store(sums, value * (value / root(value * value + SOFTNESS) * 0.5 + 0.5))
                panel = ahead(panel, (n_inputs + 1) * PANEL)
            inputs, units = units, inputs

        for output in range(n_outputs):
            last = ahead(pointer(last_weights), output * n_last)
            for row in range(rows):
                terms = repeated(0.0, PANEL)
                for unit in range(0, n_last, PANEL):
                    values = as_float64(load(ahead(inputs, row * stride + unit), PANEL))
                    terms = terms + values * load(ahead(last, unit), PANEL)
                answer = total(terms) + pointer(last_bias)[output]
                pointer(outputs)[(first + row) * n_outputs + output] = answer
