from itertools import pairwise

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import Matern

from burnish.model.steps import Kernel, Layer, TargetTransform, run_steps


@pytest.mark.parametrize("columns", [5, 80])
def test_a_kernel_is_scikit_learns_matern_and_a_row_alone_equals_its_batch(columns):
    rng = np.random.default_rng(0)
    rows, centres = np.float32(rng.normal(size=(2, 600, columns)))
    scales = np.full(columns, 0.5 / np.sqrt(columns), np.float32)
    weights = rng.normal(0, 10, (600, 2))  # large and cancelling, as fitted ones are
    kernel = Kernel(scales, centres * scales, weights, np.ones(2))
    expected = Matern(np.sqrt(3), nu=1.5)(rows * scales, kernel.centres) @ weights + 1
    assert kernel(rows) == pytest.approx(expected, abs=1e-4)
    assert np.array_equal(kernel(rows[599:]), kernel(rows)[599:])


def test_a_hidden_layer_passes_large_inputs_and_stops_negative_ones():
    layer = Layer(np.eye(3, dtype=np.float32), np.float32([0, 0, 1]), rectified=True)
    last = Layer(np.eye(3, dtype=np.float32), np.zeros(3, np.float32))
    outputs = run_steps([layer, last], np.float32([[50, -50, -1]]))
    assert outputs[0] == pytest.approx([50, 0, 0], abs=0.01)


def test_a_kernel_whose_huge_weights_cancel_keeps_its_digits():
    centres = np.float32(np.linspace(0, 1, 200))[:, None]
    weights = 1e6 * (-1.0) ** np.arange(200)[:, None]
    rows = np.float32(np.random.default_rng(0).uniform(-1, 90, (50, 1)))
    kernel = Kernel(np.ones(1, np.float32), centres, weights, np.zeros(1))
    expected = Matern(np.sqrt(3), nu=1.5)(rows.astype(float), centres.astype(float)) @ weights
    assert kernel(rows) == pytest.approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("sizes", [(7, 1), (70, 3), (5, 48, 2), (90, 33, 100, 16, 40)])
@pytest.mark.parametrize("rows", [0, 1, 6, 75])
def test_layers_of_any_shape_are_their_products_and_a_row_alone_equals_its_batch(sizes, rows):
    rng = np.random.default_rng(0)
    expected = matrix = np.float32(rng.normal(size=(rows, sizes[0])))
    layers = []
    for place, shape in enumerate(pairwise(sizes), 2):
        weights, bias = rng.normal(0, shape[0] ** -0.5, shape), rng.normal(size=shape[1])
        layers.append(Layer(np.float32(weights), np.float32(bias), place < len(sizes)))
        expected = expected @ weights + bias
        if layers[-1].rectified:
            expected *= 0.5 + 0.5 * expected / np.sqrt(expected**2 + 0.3)
    outputs = run_steps(layers, matrix)
    assert outputs == pytest.approx(expected, abs=1e-5)
    assert np.array_equal(run_steps(layers, matrix[-1:]), outputs[-1:])


def test_layers_that_do_not_fit_together_are_refused_before_compiled_code_reads_them():
    hidden = Layer(np.ones((3, 4), np.float32), np.ones(4, np.float32), rectified=True)
    last = Layer(np.ones((5, 1), np.float32), np.ones(1, np.float32))
    for steps in ([hidden, last], [hidden], [last]):
        with pytest.raises(ValueError, match="layer"):
            run_steps(steps, np.ones((2, 3), np.float32))


def test_an_exponential_cannot_run_away():
    transform = TargetTransform(power=0, inner=(1.0, 2.0), limits=(-5.0, 5.0), shift=1.0)
    assert transform(np.float32([[0], [900]]))[:, 0] == pytest.approx(np.exp([1, 5]) - 1)
