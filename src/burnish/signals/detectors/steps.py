"""Steps that are a series' own: a lamp switched on, a new set point, a thermostat."""

import numpy as np

from burnish.signals.arrays import Floats, Indices, Mask
from burnish.signals.detectors.segmentation import CLOSED
from burnish.signals.faults import DOUBTFUL

HELD = 0.2  # of a step: how far the level may then move and still have lasted
FADE_POINTS = 500  # after a step: if the level is back by then, the step was a pulse's front
SAME_LEVELS = 0.25  # of a step
STEPS_COMPARED = 30  # the lasting steps on each side of a shift that it is compared with
SHIFTS_COMPARED = 20  # and the other shifts on each side
HABITUAL = 6  # so many shifts between the same two levels, if most are, make a way of working
MOSTLY = 0.6  # a clear majority, which leaves room for events that went unnoticed
STATE_SHARE = 0.05  # of the time: even a few visits to a level that take this much make it a state
COINCIDENCE = 0.002  # the chance below which two edges are surely one fault


def lasting_steps(values: Floats, jumps: Indices, unit: float) -> Indices:
    """The jumps that have a settled level on each side."""
    before, after = levels_around(values, jumps)
    settled = np.ones(len(jumps), bool)
    for level, side in ((before, -1), (after, 1)):
        further = _at(values, jumps[:, None] + side * np.array([8, 12, 18, 30, 50]))
        settled &= np.abs(np.median(further, axis=1) - level) < HELD * np.abs(after - before)
    jump_sizes = np.abs(values[jumps + 1] - values[jumps])
    settled &= np.abs(after - before) > np.maximum(jump_sizes / 2, 2 * unit)
    jumps, before, after = jumps[settled], before[settled], after[settled]
    # A step that then fades away is the front of a pulse, unless that is the series' way.
    following = np.append(jumps, len(values))[np.searchsorted(jumps, jumps + 5)]
    later = np.minimum(jumps + FADE_POINTS, following - 5)
    faded = np.abs(_at(values, later) - before) < np.abs(after - before) / 2
    fronts = faded & (later > jumps + 50) & (faded.sum() < 2 * HABITUAL)
    return np.asarray(jumps[~fronts])


def unlike_steps(
    values: Floats, start: Indices, stop: Indices, steps: Indices, unit: float
) -> Floats:
    """The strength of the case that each shift is not just two of the series' lasting `steps`."""
    if not len(start):
        return np.empty(0)
    length = stop - start
    own = np.sort(levels_around(values, start - 1), axis=0)
    height = own[1] - own[0] + unit / 2
    miss = np.abs(values[start] - values[start - 1] + values[stop] - values[stop - 1]) + unit / 3
    steps = steps[np.diff(steps, prepend=-9) > 2]  # one for each edge
    rate = _step_rate(values, steps, start, own, height, np.minimum(miss / height, CLOSED))

    others, exists = nearest(np.arange(len(start)), SHIFTS_COMPARED, len(start))
    apart = np.abs(own[:, others] - own[..., None]).max(axis=0)
    same = exists & (apart < (SAME_LEVELS * height[:, None] + unit) / 2)
    alike = same.sum(axis=1) * (same.sum(axis=1) > MOSTLY * exists.sum(axis=1))
    rate = rate + (alike >= HABITUAL) * 2 * len(start) / len(values)
    strength = (COINCIDENCE / np.maximum(rate * length, 1e-12)) ** 0.25
    # Even a few visits to one level may be a way of working, if they take up much of the time.
    time_there = (same * length[others]).sum(axis=1)
    often = (alike >= HABITUAL / 2) & (time_there > STATE_SHARE * len(values))
    return np.asarray(np.where(often, np.minimum(strength, DOUBTFUL), strength))


def _step_rate(
    values: Floats, steps: Indices, start: Indices, own: Floats, height: Floats, cancels: Floats
) -> Floats:
    """The chance, at each point after a shift opens, that a lasting step would seem to close it.

    A step between the same two levels would; any other as large would with chance `cancels`.
    """
    if not len(steps):
        return np.zeros(len(start))
    near, exists = nearest(np.searchsorted(steps, start), STEPS_COMPARED, len(steps))
    theirs = np.sort(levels_around(values, steps), axis=0)[:, near]
    alike = exists & (np.abs(theirs - own[..., None]).max(axis=0) < SAME_LEVELS * height[:, None])
    as_large = exists & (theirs[1] - theirs[0] > height[:, None] / 2)
    # One other step is no evidence of a habit.
    count = (alike.sum(axis=1) - 1).clip(0) + (as_large.sum(axis=1) - 1).clip(0) * cancels
    return np.asarray(count / exists.sum(axis=1) * len(steps) / len(values))


def levels_around(values: Floats, jumps: Indices) -> tuple[Floats, Floats]:
    """The level just before and just after each jump, which may take up to three steps."""
    reach = np.arange(1, 4)
    before, after = _at(values, jumps[:, None] - reach), _at(values, jumps[:, None] + 1 + reach)
    return np.median(before, axis=1), np.median(after, axis=1)


def nearest(centres: Indices, reach: int, count: int) -> tuple[Indices, Mask]:
    """The places within `reach` of each centre, and which of them exist among `count`."""
    near = centres[:, None] + np.arange(-reach, reach + 1)
    return near.clip(0, count - 1), (near >= 0) & (near < count)


def _at(values: Floats, places: Indices) -> Floats:
    return values.take(places, mode="clip")
