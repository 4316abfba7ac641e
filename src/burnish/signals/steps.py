"""Steps that are a series' own: a lamp switched on, a new set point, a thermostat."""

import numpy as np

from burnish.signals.faults import Floats, Mask, Places

HELD = 0.2  # of a step: how far the level may then move and still have lasted
SAME_LEVELS = 0.25  # of a step
RIVALS = 100  # the lasting steps on each side of a shift that it is compared with
KIN = 20  # and the other shifts
HABIT = 6  # so many shifts between the same two levels, if most are, make a way of working
COINCIDENCE = 0.002  # the chance below which two edges are surely one fault


def lasting(values: Floats, jumps: Places, unit: float) -> Places:
    """The jumps that have a settled level on each side."""
    before, after = _levels(values, jumps)
    settled = np.ones(len(jumps), bool)
    for level, side in ((before, -1), (after, 1)):
        further = _at(values, jumps[:, None] + side * np.array([8, 12, 18, 30, 50]))
        settled &= np.abs(np.median(further, axis=1) - level) < HELD * np.abs(after - before)
    return jumps[
        settled
        & (
            np.abs(after - before)
            > np.maximum(np.abs(values[jumps + 1] - values[jumps]) / 2, 2 * unit)
        )
    ]


def unlike_steps(values: Floats, start: Places, stop: Places, steps: Places, unit: float) -> Floats:
    """The strength of the case that each shift is not just two of the series' lasting `steps`."""
    if not len(start):
        return np.empty(0)
    steps = steps[np.diff(steps, prepend=-9) > 2]
    own = np.sort(_levels(values, start - 1), axis=0)
    height = own[1] - own[0] + unit / 2

    kin, real = _nearest(np.arange(len(start)), KIN, len(start))
    same = real & (
        np.abs(own[:, kin] - own[..., None]).max(axis=0)
        < SAME_LEVELS / 2 * height[:, None] + unit / 2
    )
    habit = (same.sum(axis=1) >= HABIT) & (same.sum(axis=1) > 0.6 * real.sum(axis=1))
    rate = np.where(habit, 2 * len(start) / len(values), 0)
    if len(steps):
        near, real = _nearest(np.searchsorted(steps, start), RIVALS, len(steps))
        theirs = np.sort(_levels(values, steps), axis=0)[:, near]
        alike = real & (np.abs(theirs - own[..., None]).max(axis=0) < SAME_LEVELS * height[:, None])
        as_large = real & (theirs[1] - theirs[0] > height[:, None] / 2)
        miss = (
            np.abs(values[start] - values[start - 1] + values[stop] - values[stop - 1]) + 0.3 * unit
        )
        # One other step is no evidence of a habit.
        count = (alike.sum(axis=1) - 1).clip(0) + (as_large.sum(axis=1) - 1).clip(0) * np.minimum(
            miss / height, 0.3
        )
        rate += count / real.sum(axis=1) * len(steps) / len(values)
    return np.asarray((COINCIDENCE / np.maximum(rate * (stop - start), 1e-12)) ** 0.25)


def _levels(values: Floats, jumps: Places) -> tuple[Floats, Floats]:
    """The level just before and just after each jump, which may take up to three steps."""
    reach = np.arange(1, 4)
    before, after = _at(values, jumps[:, None] - reach), _at(values, jumps[:, None] + 1 + reach)
    return np.median(before, axis=1), np.median(after, axis=1)


def _nearest(centres: Places, reach: int, count: int) -> tuple[Places, Mask]:
    near = centres[:, None] + np.arange(-reach, reach + 1)
    return near.clip(0, count - 1), (near >= 0) & (near < count)


def _at(values: Floats, places: Places) -> Floats:
    return values.take(places, mode="clip")
