import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from burnish.model.layers import PackedLayers

CALL = "import pickle, sys; layers, rows = pickle.load(sys.stdin.buffer); print(*layers(rows).flat)"


def test_pickled_layers_answer_alike_on_a_processor_with_narrower_registers():
    rng = np.random.default_rng(0)
    weights = [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in [(5, 40), (40, 2)]]
    layers, rows = PackedLayers(weights), np.float32(rng.normal(size=(9, 5)))
    elsewhere = subprocess.run(
        [sys.executable, "-c", CALL],
        input=pickle.dumps((layers, rows)),
        env=os.environ | {"NUMBA_CPU_NAME": "generic"},
        capture_output=True,
        check=True,
    )
    assert np.float32(elsewhere.stdout.split()) == pytest.approx(layers(rows).ravel(), abs=1e-4)
