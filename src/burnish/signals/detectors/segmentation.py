"""Penalised segmentation of a series into sound stretches and faults, by dynamic programming.

A jump that no fault explains costs its negative log density under Student's t. A fault explains
several jumps for a penalty. Pairing jumps one by one would condemn the good data between two
faults, so every pairing is weighed against every other. Costs are in nats; sizes in usual moves.
"""

import math
from typing import NamedTuple

import numpy as np

from burnish.parallel.kernels import inlined, kernel
from burnish.signals.arrays import Floats, Indices, Mask

STRONG = 1.6  # usual moves: a jump that may open or close a shift
FAULT_PENALTY = 3.0  # the penalty of one more fault
POINT_PENALTY = 0.7  # the penalty of one more point in a burst, so that ties go to the good data
CALM_STEPS = 16  # a burst is over after this many ordinary steps
LONGEST_BURST = 300
CLOSED = 0.35  # of its height: how nearly a fault must return to where it began
MOST_INNER_JUMPS = 200
NOISE_GAIN = 6.0  # what noise inside a shift could save, were it taken for a fault of its own


class StepModel(NamedTuple):
    """A series with no gaps, and how far it ordinarily steps."""

    values: Floats
    scale: Floats  # the usual move at each step, shape (points - 1,)
    drift: Floats  # how many usual moves the series wanders across a gap of each length
    jumps: Indices  # the places whose next step passes its scale


@inlined
def _step_cost(size: float) -> float:
    """Minus the log density of a step of `size` usual moves: Student's t with 5 degrees."""
    return 3 * math.log1p(2.26 * size * size) - 0.25  # scaled so that 98% of steps are under 1


@inlined
def _best_burst(steps: StepModel, first: int, best: Floats) -> tuple[float, int]:
    """The best run of erratic points that opens at jump `first`: its total gain and last jump."""
    values, scale, drift, jumps = steps
    opening = jumps[first]
    unit, before = scale[opening], values[opening]
    saved = travel = area = gain = 0.0
    low, high, closing, jump = math.inf, -math.inf, first, first
    for at in range(opening, min(opening + LONGEST_BURST, len(values) - 1)):
        after, length = values[at + 1], at - opening
        saved += _step_cost((after - values[at]) / scale[at])
        travel += abs(after - values[at]) / unit
        if jump + 1 < len(jumps) and jumps[jump + 1] == at:
            jump += 1
            height = max(high - max(before, after), min(before, after) - low)
            miss, wander = abs(after - before), drift[length]
            if height > unit and miss < max(CLOSED * height, min(wander * unit, height)):
                # Its own steps follow a Laplace law, and the series beneath it must join up.
                penalty = length * (math.log(2 * travel / (length + 1)) + 1 + POINT_PENALTY)
                penalty += FAULT_PENALTY + _step_cost(miss / unit / wander) + math.log(wander)
                # In plain noise, staying off the level says more than the steps do.
                off = (abs(area / length - (after - before) / 2) - miss) / unit / wander
                penalty -= min(length - 1, 2 * _step_cost(off)) if off > 1 else 0.0
                if saved - penalty + best[jump + 1] > gain:
                    gain, closing = saved - penalty + best[jump + 1], jump
        elif at - jumps[jump] > CALM_STEPS:
            break
        low, high, area = min(low, after), max(high, after), area + after - before
    return gain, closing


@inlined
def _median_of_three(values: Floats, at: int, side: int) -> float:
    """The median of a point and the two beyond it."""
    last = len(values) - 1
    one, two = values[min(max(at + side, 0), last)], values[min(max(at + 2 * side, 0), last)]
    return float(max(min(values[at], one), min(max(values[at], one), two)))


@inlined
def _stays_off(steps: StepModel, opening: int, closing: int, height: float) -> bool:
    """Whether the points between two jumps really lie off the line across them."""
    values, length = steps.values, closing - opening
    total = 0.0
    for at in range(opening + 1, closing + 1):
        total += values[at]
    before, after = _median_of_three(values, opening, -1), _median_of_three(values, closing + 1, 1)
    off = total / length - (before + after) / 2
    wander = steps.drift[min(length // 4, LONGEST_BURST)] * steps.scale[closing]
    least = max(0.6 * height - 0.5 * wander, CLOSED * height)
    return bool(math.copysign(1, values[opening + 1] - values[opening]) * off > least)


@inlined
def _noise_inside(first: int, last: int, best: Floats, closing: Indices) -> float:
    """What small faults between two jumps would save, which a shift around them saves too."""
    saved, jump = 0.0, first + 1
    while closing[jump] < last:
        saved += min(best[jump] - best[closing[jump] + 1], NOISE_GAIN)
        jump = closing[jump] + 1
    return saved


@inlined
def _best_shift(steps: StepModel, first: int, longest: int) -> tuple[float, int]:
    """The stretch from jump `first` to where strong jumps cancel it: its gain and last jump."""
    values, scale, _, jumps = steps
    opening = jumps[first]
    offset = height = gain = 0.0
    for jump in range(first, min(first + MOST_INNER_JUMPS, len(jumps))):
        at = jumps[jump]
        step = values[at + 1] - values[at]
        size = abs(step) / scale[at]
        if at - opening > longest or (jump == first and size < STRONG):
            break
        # Noise inside a shift would add up to any offset, were every jump of it counted.
        if size < STRONG or (at - opening >= 3 and abs(step) < CLOSED * height):
            continue
        was, offset = offset, offset + step
        height = max(height, abs(offset))
        if jump > first and abs(offset) < CLOSED * height + 0.5 * scale[at]:
            if not _stays_off(steps, opening, at, height):
                break
            miss = abs(offset) / (1.4 * scale[at] + 0.05 * height)
            penalty = FAULT_PENALTY + _step_cost(miss) + math.log(at - opening) / 2
            return gain + _step_cost(size) - penalty, jump
        if was * offset < 0:
            break
        if at - opening < 3:  # an edge may take a few steps; later jumps are not the shift's doing
            gain += _step_cost(size) - math.log(2 * size) - 1
    return 0.0, first


@kernel
def best_segmentation(steps: StepModel, longest_shift: int) -> tuple[Indices, Mask, Mask]:
    """The best faults, as three arrays of shape (jumps,).

    They give the jump that closes the best fault which each one could open, whether that fault is a
    shift, and whether it is part of the best segmentation.
    """
    count = len(steps.jumps)
    best = np.zeros(count + 1)  # the most that faults can save from each jump onwards
    closing, shifted = np.arange(count), np.zeros(count, np.bool_)
    for first in range(count - 1, -1, -1):
        best[first] = best[first + 1]
        gain, last = _best_burst(steps, first, best)
        if gain > best[first]:
            best[first], closing[first] = gain, last
        gain, last = _best_shift(steps, first, longest_shift)
        if gain > 0:
            gain += _noise_inside(first, last, best, closing) + best[last + 1]
            if gain > best[first]:
                best[first], closing[first], shifted[first] = gain, last, True
    taken, first = np.zeros(count, np.bool_), 0
    while first < count:
        taken[first] = closing[first] > first
        first = closing[first] + 1
    return closing, shifted, taken
