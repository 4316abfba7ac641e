"""Switches between a machine's states: on and off, or one of a few settings.

They look like the edges of shifts. What tells them apart is that the series spends much of its
time at both levels, little between them, and goes back and forth again and again.
"""

import numpy as np

from burnish.signals.arrays import Floats, Indices, points, runs
from burnish.signals.detectors.segmentation import STRONG
from burnish.signals.detectors.steps import SAME_LEVELS, nearest
from burnish.signals.scale import sample, usual_move

SLOWEST = 4  # steps that a switch may take
LEAST_HEIGHT = 4.0  # usual moves
HOLD = np.array([0, 1, 2, 4, 6])  # the points on each side that give its levels
STATE_SHARE = 0.1  # of the time
BETWEEN = 0.3  # the time spent half way, as a share of that in the rarer state
FEWEST_SWITCHES = 5
NEAREST = 15  # switches on each side that are compared


def find_switches(values: Floats) -> Indices:
    """The places that the series reaches in the course of a switch, in order."""
    moves, unit = np.diff(values), usual_move(values)
    start, stop = np.hstack([runs(moves > STRONG * unit), runs(moves < -STRONG * unit)])
    before = np.median(values.take(start[:, None] - HOLD, mode="clip"), axis=1)
    after = np.median(values.take(stop[:, None] + HOLD, mode="clip"), axis=1)
    low, high = np.minimum(before, after), np.maximum(before, after)
    height = high - low
    ordered = np.sort(values[sample(len(values))])

    def share(level: Floats) -> Floats:
        reach = SAME_LEVELS * 0.7 * height
        first, last = np.searchsorted(ordered, [level - reach, level + reach])
        return np.asarray((last - first) / len(ordered))

    rarer = np.minimum(share(low), share(high))
    sudden = (stop - start <= SLOWEST) & (np.abs(values[stop] - values[start]) > height / 2)
    sudden &= height > np.maximum(LEAST_HEIGHT * unit, np.abs(values[stop] - values[start]) / 2)
    found = np.flatnonzero(
        sudden & (rarer > STATE_SHARE) & (share(low + height / 2) < BETWEEN * rarer)
    )
    found = found[np.argsort(start[found])]
    near, exists = nearest(np.arange(len(found)), NEAREST, len(found))
    levels = np.array([low[found], high[found]])
    apart = np.abs(levels[:, near] - levels[..., None]).max(axis=0)
    alike = exists & (apart < SAME_LEVELS * height[found, None])
    found = found[alike.sum(axis=1) >= FEWEST_SWITCHES]
    return points(start[found], stop[found]) + 1
