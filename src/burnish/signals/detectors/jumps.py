"""Faults with sharp edges: spikes, erratic bursts and temporary level shifts.

`segmentation` finds the stretches. Here each gets a kind from its shape, and a strength from its
height in usual moves (see `scale`).
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from burnish.signals.arrays import Floats, Indices, Mask, points, reduced
from burnish.signals.detectors.segmentation import (
    CALM_STEPS,
    LONGEST_BURST,
    STRONG,
    StepModel,
    best_segmentation,
)
from burnish.signals.detectors.steps import lasting_steps, unlike_steps
from burnish.signals.faults import DOUBTFUL, NO_FAULTS, FaultKind, Faults, Kinds, longest_fillable
from burnish.signals.scale import APART, LOW_SHARE, excursion, swing, usual_move

BLOCK = 32
BLOCKS_AROUND = 8  # restlessness that lasts longer than this many blocks is the series' own
QUARTILE_TO_LIMIT = 1.7  # a little under a normal law's 2.0, so that calm stretches keep the unit
MEAN_TO_LIMIT = 2.4  # likewise, under 2.9
FLANK = 32
SEEN_RAW = 0.4  # of a jump must be in the readings, or else taking the cycle out made it
FINEST = 0.05  # of the readings' usual move: what is left of a flawless cycle is only rounding
LONGEST_SPIKE = 2
SHORTEST_SQUARE = 9  # fewer points do not show whether a top is flat
SQUARE_DWELL = 0.6  # of its time near the top; a pulse spends about a third there
SMOOTH_TRAVEL = 2.5  # times its height: up and down once, with a little noise
SURE_HEIGHT = {FaultKind.SHIFT: 2.3, FaultKind.BURST: 3.0, FaultKind.PULSE: 3.0}
# The usual move over the 80% quantile: 1 for coarse readings, 1.8 in a normal law, more if heavy.
TAILS, SPIKE_HEIGHTS = (1.4, 1.7, 2.0, 2.6), (2.4, 1.9, 1.9, 2.4)
TALL = 2.4  # usual moves: lower stretches are part of the series' own restlessness
WANDER_POWER = 0.12  # a price that wanders 8 moves in a shift's time needs edges 30% higher
LEAST_SHARE = 0.2  # of the series' swing: less is too slight to rewrite a whole stretch for
UNMISTAKABLE = 4.0  # a strength at which the swing no longer matters
WILD_STEP = 0.15  # of its largest: a lesser step of the readings is not what makes a burst


class JumpFindings(NamedTuple):
    """The faults, and the places that the series reaches by a step of its own."""

    faults: Faults
    steps: Indices


def find_jumps(raw: Floats, plain: Floats, good: Mask) -> JumpFindings:
    """Search `plain`, which is `raw` less its cycle, passing over what is not `good`."""
    places = np.flatnonzero(good)
    # One sound point more at each end, so that a spike there has two edges.
    values = np.pad(plain[good], 1, "edge")
    if not (unit := max(usual_move(values), FINEST * usual_move(raw))):
        return JumpFindings(NO_FAULTS, places[:0])
    values[0], values[-1] = _end_level(values[1:], unit), _end_level(values[-2::-1], unit)
    series = _step_model(values, unit, raw, places)
    longest = min(max(LONGEST_BURST, longest_fillable(len(good))), len(values) // 4)
    start, stop, shifted = _stretches(series, longest)
    first, last = places[start - 1], places[stop - 2] + 1
    kind, height = _shapes(values, start, stop, shifted)
    is_burst = kind == FaultKind.BURST
    first[is_burst], last[is_burst] = _erratic_part(raw, first[is_burst], last[is_burst])
    usual = np.maximum(series.scale[start], _move_beside(series, start, stop, height))
    strength = height / usual / _sure_height(kind, values, unit)
    fillable = longest_fillable(len(good))
    shifts = np.flatnonzero(kind == FaultKind.SHIFT)
    length = (last - first)[shifts]
    strength[shifts] /= series.drift[length.clip(max=LONGEST_BURST)] ** WANDER_POWER
    strength /= np.hypot(1, (stop - start) / fillable)  # a longer mistake would cost more
    strength = _weighed_by_readings(raw, Faults(first, last, kind, strength), height, unit)

    unlike, steps = _against_own_steps(series, start, stop, shifts, unit)
    strength[shifts] = np.minimum(strength[shifts], unlike)
    # Mending what is too long to fill would only throw its readings away.
    strength = np.where(last - first > fillable, np.minimum(strength, DOUBTFUL), strength)
    steps = steps[(steps > 0) & (steps < len(places))]
    return JumpFindings(Faults.of(first, last, kind, strength), places[steps])


def _erratic_part(raw: Floats, first: Indices, last: Indices) -> tuple[Indices, Indices]:
    """Each burst without a long, calm stretch at either end.

    The shape of a cycle is never exact, so taking it out can make sound readings look restless.
    """
    inside, lengths = points(first, last + 1), last + 1 - first
    steps = np.abs(raw.take(inside, mode="clip") - raw.take(inside - 1, mode="clip"))
    is_wild = steps >= np.repeat(WILD_STEP * reduced(np.maximum, steps, lengths), lengths)
    opening = reduced(np.minimum, np.where(is_wild, inside, len(raw)), lengths)
    closing = reduced(np.maximum, np.where(is_wild, inside, 0), lengths)
    is_trimmed = np.array([opening - first, last - closing]) > CALM_STEPS
    first, last = np.where(is_trimmed & (closing > opening), [opening, closing], [first, last])
    return first, last


def _against_own_steps(
    series: StepModel, start: Indices, stop: Indices, shifts: Indices, unit: float
) -> tuple[Floats, Indices]:
    """How unlike two of the series' own steps each shift is, and where those steps are."""
    values, jumps = series.values, series.jumps
    strong = jumps[np.abs(values[jumps + 1] - values[jumps]) > STRONG * series.scale[jumps]]
    unexplained = np.setdiff1d(strong, points(start - 1, stop), assume_unique=True)
    steps = lasting_steps(values, unexplained, unit)
    unlike = unlike_steps(values, start[shifts], stop[shifts], steps, unit)
    own = shifts[unlike < DOUBTFUL]
    edges = np.intersect1d(strong, points(start[own] - 1, stop[own]), assume_unique=True)
    return unlike, np.union1d(steps, edges)


def _sure_height(kind: Kinds, values: Floats, unit: float) -> Floats:
    """The height of a sure fault, in usual moves. Normal noise allows lower spikes."""
    tail = unit / (usual_move(values, 1, LOW_SHARE) or unit)
    heights = SURE_HEIGHT | {FaultKind.SPIKE: np.interp(tail, TAILS, SPIKE_HEIGHTS)}
    return np.select([kind == each for each in heights], list(heights.values()))


def _weighed_by_readings(raw: Floats, found: Faults, height: Floats, unit: float) -> Floats:
    """Weaken what hardly shows in the readings themselves, cycle and all."""
    first, last, kind, strength = found.start, found.stop, found.kind, found.strength
    seen = np.minimum(height, 1.5 * excursion(raw, first, last))
    seen = np.where(kind == FaultKind.SHIFT, height, seen)
    weight = seen / (LEAST_SHARE * swing(raw, last - first) + unit / 1000)
    weight = np.maximum(weight, strength * seen / np.maximum(height, unit) / UNMISTAKABLE)
    stands_out = np.abs(raw[first] - raw.take([first - 1, last], mode="clip").mean(axis=0))
    spike = strength * (stands_out > SEEN_RAW * height)
    return np.where(kind == FaultKind.SPIKE, spike, np.minimum(strength, weight))


def _end_level(values: Floats, unit: float) -> float:
    """The level at which a series starts, past the few wild readings of a sensor warming up."""
    near, further = np.median(values[:3]), np.median(values[:9])
    return float(further if abs(further - near) > 10 * unit else near)


def _step_model(values: Floats, unit: float, raw: Floats, places: Indices) -> StepModel:
    """Measure what is ordinary at each step, and find the steps that are not."""
    lags = [lag for lag in (1, 2, 4, 16, 64, 256) if lag <= max(1, len(values) // 4)]
    moves = np.maximum.accumulate([usual_move(values, lag, LOW_SHARE) or unit for lag in lags])
    drift = np.interp(np.arange(LONGEST_BURST + 1) + 1, lags, moves / moves[0])
    sizes = np.abs(np.diff(values))
    scale = _local_scale(sizes, unit)
    gaps = np.flatnonzero(np.diff(places) > 1)
    scale[gaps + 1] *= drift[(places[gaps + 1] - places[gaps] - 1).clip(max=LONGEST_BURST)]
    jumps = np.flatnonzero(sizes > scale)
    origin, landing = places.take([jumps - 1, jumps], mode="clip")
    seen = np.abs(raw[landing] - raw[origin]) >= SEEN_RAW * sizes[jumps]
    return StepModel(values, scale, drift, jumps[seen | (origin == landing)])


def _local_scale(sizes: Floats, unit: float) -> Floats:
    """The usual move at each step: the whole series', or more where it is restless for long."""
    whole = len(sizes) // BLOCK
    if whole <= 2 * BLOCKS_AROUND:
        return np.full(len(sizes), unit)
    quartiles = np.sort(sizes[: whole * BLOCK].reshape(whole, BLOCK))[:, 3 * BLOCK // 4 - 1]
    padded = np.pad(quartiles, (BLOCKS_AROUND, BLOCKS_AROUND + 1), "reflect")
    local = np.sort(sliding_window_view(padded, 2 * BLOCKS_AROUND + 1))[:, BLOCKS_AROUND]
    return np.repeat(np.maximum(QUARTILE_TO_LIMIT * local, unit), BLOCK)[: len(sizes)]


def _stretches(series: StepModel, longest_shift: int) -> tuple[Indices, Indices, Mask]:
    """The start and stop of each fault in the best segmentation, and whether it is a shift.

    The segmentation may break a burst at a point that happens to lie near the level, so pieces with
    next to nothing between them are joined. Two spikes alone stay two.
    """
    closing, shifted, taken = best_segmentation(series, longest_shift)
    start, stop = series.jumps[taken] + 1, series.jumps[closing[taken]] + 1
    close, single = start[1:] - stop[:-1] <= LONGEST_SPIKE, stop - start == 1
    tall = excursion(series.values, start, stop) > TALL * series.scale[start]
    close &= tall[1:] & tall[:-1]
    crowded = np.pad(close, 1)
    joined = close & (~single[1:] | ~single[:-1] | crowded[:-2] | crowded[2:])
    opens, closes = np.ones((2, len(start)), bool)
    opens[1:] = closes[:-1] = ~joined
    return start[opens], stop[closes], (shifted[taken] & closes)[opens]


def _shapes(values: Floats, start: Indices, stop: Indices, shifted: Mask) -> tuple[Kinds, Floats]:
    """Each stretch's kind and height."""
    length, height = stop - start, excursion(values, start, stop)
    inside = points(start, stop)
    travel = reduced(np.add, np.abs(values[inside] - values[inside - 1]), length)
    smooth = travel - np.abs(values[start] - values[start - 1]) < SMOOTH_TRAVEL * height

    def edges(steps: int) -> Floats:
        """The lesser of the ways in and out, over a few steps."""
        depth = np.minimum(steps, length) - 1
        entry = values[start + depth] - values[start - 1]
        leaving = values[stop - 1 - depth] - values[stop]
        return np.asarray(np.minimum(np.abs(entry), np.abs(leaving)))

    off = np.abs(values[inside] - np.repeat((values[start - 1] + values[stop]) / 2, length))
    dwell = reduced(np.add, 1.0 * (off > np.repeat(0.75 * height, length)), length) / length
    square = (length >= SHORTEST_SQUARE) & (dwell > SQUARE_DWELL)
    shifted = np.where(
        smooth,
        square | (shifted & (edges(2) > height / 2)),
        shifted | (square & (edges(2) > 0.7 * height)),
    )
    shapes = [length <= LONGEST_SPIKE, shifted, smooth]
    kind = np.select(
        shapes, [FaultKind.SPIKE, FaultKind.SHIFT, FaultKind.PULSE], FaultKind.BURST
    ).astype(np.int8)
    # A burst is erratic throughout and starts at once, unlike a passing cloud.
    erratic = np.minimum(height, np.minimum(2.5 * travel / length, 4 * edges(1)))
    heights = [np.maximum(edges(1), edges(2)), erratic]
    return kind, np.select([kind == FaultKind.SHIFT, kind == FaultKind.BURST], heights, height)


def _move_beside(series: StepModel, start: Indices, stop: Indices, height: Floats) -> Floats:
    """The usual move beside each fault, from the steps that no tall fault explains."""
    values, scale = series.values, series.scale
    sound = np.ones(len(scale), bool)
    tall = height > 1.5 * TALL * scale[start]
    sound[points(start[tall] - 1, stop[tall])] = False
    total, count = np.zeros((2, len(start)))
    for away in range(FLANK):
        at = np.clip([start - 2 - away, stop + away], 0, len(scale) - 1)
        moves = np.minimum(np.abs(values[at + 1] - values[at]), APART * scale[at])
        total += (moves * sound[at]).sum(axis=0)
        count += sound[at].sum(axis=0)
    return np.asarray(MEAN_TO_LIMIT * total / count.clip(1))
