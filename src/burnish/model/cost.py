"""What a member costs to predict with, so that a blend can weigh that against what it gains.

Costs are reckoned from shapes and not timed, so a seeded search stays repeatable. They are in
nanoseconds a row on one core with AVX-512, in a large batch. Elsewhere only their ratios hold.
"""

import math
from collections.abc import Sequence

import numpy as np

from burnish.features.components import Components
from burnish.features.crosses import Crosses
from burnish.features.matrix import Transformer
from burnish.features.scaling import Scaling
from burnish.model.steps import Kernel, Layer, Trees
from burnish.trees.forest import Forest

WEIGHT = 0.011  # one multiplication and addition in float32
RECTIFIER, MATERN = 0.15, 0.25  # one hidden unit's activation
SWEPT_SPLIT, SWEPT_TREE = 0.038, 0.1
WALKED_LEVEL = 3.0
CELL = 0.8  # one column that is scaled, copied or crossed
LOOKUP = 8.0
STEP = 5.0  # any step, for the passes over its output


def chain_cost(chain: Sequence[Transformer]) -> float:
    """The nanoseconds that one fold's chain of steps takes for a row."""
    return sum(STEP + _step_cost(step) for step in chain)


def _step_cost(step: Transformer) -> float:
    match step:
        case Trees(forest):
            return _forest_cost(forest)
        case Layer(weights, bias):
            return WEIGHT * weights.size + RECTIFIER * len(bias)
        case Kernel(centres=centres, weights=weights):
            words = np.dtype(step.precision).itemsize / 4
            values = WEIGHT * centres.size + MATERN * len(centres)
            return words * values + 2 * WEIGHT * weights.size
        case Scaling():
            return CELL * len(step.sources)
        case Components(scaling, axes):
            return _step_cost(scaling) + 2 * WEIGHT * axes.size
        case Crosses(arithmetic, lookups):
            return CELL * len(arithmetic) + LOOKUP * len(lookups)
    return 0.0


def _forest_cost(forest: Forest) -> float:
    if forest.is_swept:
        return CELL * forest.columns + SWEPT_SPLIT * len(forest.splits) + SWEPT_TREE * len(forest)
    depth = math.log2(2 + len(forest.splits) / len(forest))
    width: int = forest.leaves.shape[1]
    return len(forest) * (WALKED_LEVEL * depth + CELL * width)
