"""Which of the detectors' events cannot be real. The rest are only flagged.

A detector knows a shape, and a cloudburst has the shape of a spike. So each event is also ranked
among all the series' events by how far it moves in 1, 4, 16, ... steps, and must lie above a break
(see `ceilings`) in one of those rankings.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from burnish.parallel.kernels import kernel
from burnish.signals.arrays import Floats, Indices, Mask, over, runs
from burnish.signals.ceilings import FEWEST_OWN, REFERENCE, ceilings
from burnish.signals.detectors.jumps import LONGEST_SPIKE
from burnish.signals.detectors.steps import MOSTLY, SAME_LEVELS, levels_around
from burnish.signals.faults import CERTAIN, FaultKind, Faults
from burnish.signals.scale import GOLDEN, resolution, sample, usual_move

LAG_FACTOR = 4
ROUNDING = 1e-13  # of a typical reading: a move that arithmetic left in a constant stretch
TELLING = 0.25  # of its height: a lesser move is a detail of an event, and cannot condemn all of it
WAY_OF_LIFE = 1 / 3  # of the time: events that fill more are what the series does
FLOOR_SHARE, FLOOR_DEPTH = 0.1, 0.02  # so many readings lie in this lowest part of the range
TAIL = 0.005  # of the readings, at each end of the range: faults that the detectors missed
BURSTY = 4.0  # times as far above the floor as nine tenths of the readings
ROUGH = 5.0  # usual moves: an amount that is nearly always this close to 0
PRECEDENTS = 3  # steps between two levels that make them a machine's states
MOST_STEPS = 256  # that are compared with each event
BEATS = 20  # so many events in a row, evenly spaced, are a rhythm
ON_TIME = 0.15  # of the usual wait; not every beat need be, as some go unnoticed
BEAT_SHARE = 0.015  # of the time; rarer events are faults even if a timer causes them


class DetectorInput(NamedTuple):
    """A series as the detectors saw it. The arrays have shape (points,), and no gaps."""

    raw: Floats
    plain: Floats  # less its cycle and its switches
    smooth: Floats  # less its sharp-edged faults too, as pulses were sought in it
    steps: Indices  # the places that it reaches by a step of its own


class OwnRange(NamedTuple):
    """Where a series lies outside the detectors' events, but for its rarest readings."""

    floor: float
    top: float
    impossible: float  # anything lower: a little under 0, if it piles up there as rain does
    surges: bool  # it is an amount, such as rain or traffic, that may leap by any factor
    rests: bool  # it often lies at 0, as a machine that is off does, so it may also fall there


def vetted(events: Faults, series: DetectorInput, may_be_sudden: bool) -> Faults:
    """The events, with those that may be real made doubtful, and the absurd made certain.

    If real events `may_be_sudden`, only those that reach an impossible level stay sure.
    """
    if not len(events):
        return events
    covered = events.mask(len(series.raw))
    own, is_long = own_range(series.raw, covered), events.lengths > LONGEST_SPIKE
    low = over(np.minimum, series.raw, events.start, events.stop)
    high = over(np.maximum, series.raw, events.start, events.stop)
    span = own.top - own.floor
    is_impossible = low < own.impossible
    is_far_out = (low < own.floor - span) | (high > own.top + span)
    is_negative = (own.floor >= 0) & (low < -span / 4)
    is_unlikely, is_absurd = np.zeros((2, len(events)), bool)
    if not may_be_sudden:
        is_suspect = is_impossible | is_far_out | is_negative
        is_unlikely, is_absurd = _above_ceilings(events, series, covered, is_suspect)
        is_unlikely |= is_far_out & (events.kind == FaultKind.DROPOUT)
    # An amount that reads below nothing has a faulty sensor, whose faults go upwards too.
    if own.surges and not (is_impossible & is_long).any():
        is_unlikely[:] = False
        is_absurd &= (high <= own.top) & (not own.rests)
    # A detector doubts a long event for reasons that its size does not answer.
    is_absurd = (is_absurd | is_impossible) & (events.sure | ~is_long)

    is_fault = is_absurd | (is_unlikely & events.sure)
    is_fault &= ~_has_precedent(events, series) & ~_keeps_time(events)
    events = replace(events, strength=np.where(is_absurd, CERTAIN, events.strength))
    events = events.doubting(~is_fault)
    return events[~is_long] if covered.mean() > WAY_OF_LIFE else events


def _above_ceilings(
    events: Faults, series: DetectorInput, covered: Mask, is_suspect: Mask
) -> tuple[Mask, Mask]:
    """Which events are unlikely, and which absurd, at some lag no longer than themselves.

    Long events that are `is_suspect` for another reason raise the odds that there is a break.
    """
    is_unlikely, is_absurd = np.zeros((2, len(events)), bool)
    is_pulse = events.kind == FaultKind.PULSE
    # Outlines that overlap are one event in the ranking.
    cluster = np.searchsorted(runs(covered)[0], events.start, side="right") - 1

    def moves(lag: int) -> Floats:
        sharp = _largest_moves(series.plain, events.start, events.stop, lag)
        smooth = _largest_moves(series.smooth, events.start, events.stop, lag)
        return np.where(is_pulse, smooth, sharp)

    height, finest = moves(events.lengths.max()), resolution(series.raw[~covered])
    # A detector may stop short of an event's ends, which are not the series' own moves either.
    margin = events.lengths // 4
    start, stop = (events.start - margin).clip(0), (events.stop + margin).clip(max=len(covered))
    covered = replace(events, start=start, stop=stop).mask(len(covered))
    lag = 1
    while (pending := ~is_unlikely & (events.lengths >= lag)).any():
        sizes = moves(lag)
        suspects = np.zeros(cluster.max() + 1)
        np.maximum.at(suspects, cluster[~is_unlikely], sizes[~is_unlikely])
        suspects = suspects[suspects > 0]
        own = _own_events(series, covered, lag, most=4 * len(suspects) + 2 * REFERENCE)
        # Coarse readings move by a few whole steps, which would look like breaks.
        own = own + finest * (np.arange(len(own)) * GOLDEN % 1)
        ranked = np.concatenate([suspects, own])
        # Nature moves smoothly. But a sensor that has had long faults is likely to have more.
        n_long_faults = np.count_nonzero(
            (is_unlikely | is_suspect) & (events.lengths > LONGEST_SPIKE)
        )
        prior = 2 * np.log1p(n_long_faults) - np.log(lag)
        unlikely, absurd = ceilings(ranked, np.arange(len(ranked)) < len(suspects), prior)
        pending &= sizes >= TELLING * height
        is_unlikely |= pending & (sizes >= unlikely)
        is_absurd |= pending & (sizes >= absurd)
        lag *= LAG_FACTOR
    return is_unlikely, is_absurd


def _own_events(series: DetectorInput, covered: Mask, lag: int, most: int) -> Floats:
    """The largest moves outside the detectors' events: at most one in any few lags."""
    peaks = _block_maxima(series.plain, covered, lag)
    is_peak = (peaks[1:-1] > peaks[:-2]) & (peaks[1:-1] >= peaks[2:])
    sizes = peaks[1:-1][is_peak & (peaks[1:-1] > ROUNDING)]
    if not len(sizes) and (level := abs(series.raw[covered.argmin()])):
        return np.full(most, level)  # a constant can only be judged against its size
    return np.partition(sizes, -most)[-most:] if len(sizes) > most else sizes


@kernel
def _block_maxima(values: Floats, skipped: Mask, lag: int) -> Floats:
    """The largest move over `lag` steps in each block of two lags, with a 0 at each end."""
    block = 2 * lag
    maxima = np.zeros(len(values) // block + 3)
    for number, first in enumerate(range(0, len(values) - lag, block)):
        largest = 0.0
        for at in range(first, min(first + block, len(values) - lag)):
            if not (skipped[at] or skipped[at + lag]):
                largest = max(largest, abs(values[at + lag] - values[at]))
        maxima[number + 1] = largest
    return maxima


@kernel
def _largest_moves(values: Floats, start: Indices, stop: Indices, lag: int) -> Floats:
    """Each stretch's largest move over `lag` steps, with the point on each side held beyond it."""
    largest = np.zeros(len(start))
    for event in range(len(start)):
        first, last = max(start[event] - 1, 0), min(stop[event], len(values) - 1)
        for at in range(first, last + 1):
            onward = abs(values[min(at + lag, last)] - values[at])
            backward = abs(values[max(at - lag, first)] - values[at])
            largest[event] = max(largest[event], onward, backward)
    return largest


def own_range(raw: Floats, covered: Mask) -> OwnRange:
    """The range of a series with no gaps, outside the places that events have `covered`."""
    places = sample(len(raw))
    own = raw[places[~covered[places]]]
    if len(own) < FEWEST_OWN:
        return OwnRange(-np.inf, np.inf, -np.inf, surges=True, rests=False)
    floor, low, high, top = np.quantile(own, [TAIL, FLOOR_SHARE, 1 - FLOOR_SHARE, 1 - TAIL])
    depth, move = FLOOR_DEPTH * (top - floor), usual_move(raw)
    is_bursty = top - floor > BURSTY * (high - floor)
    is_rough_amount = floor >= 0 and high < ROUGH * move
    rests = bool(low <= floor + depth and abs(floor) <= depth)
    impossible = min(floor, 0) - 2 * depth if rests or is_rough_amount else -np.inf
    return OwnRange(floor, top, impossible, is_bursty or is_rough_amount or rests, rests)


def _has_precedent(events: Faults, series: DetectorInput) -> Mask:
    """Which events only visit a level that the series often steps to, from where it then was."""
    steps = series.steps[:: len(series.steps) // MOST_STEPS + 1]
    step_low, step_high = np.sort(levels_around(series.raw, steps - 1), axis=0)
    start, stop = (events.start - 1).clip(0), (events.stop + 1).clip(max=len(series.raw))
    low = over(np.minimum, series.raw, start, stop)
    high = over(np.maximum, series.raw, start, stop)
    n_alike = np.zeros(len(events), int)
    for their_low, their_high in zip(step_low, step_high, strict=True):
        miss = np.maximum(np.abs(low - their_low), np.abs(high - their_high))
        n_alike += miss < SAME_LEVELS * (their_high - their_low)
    return n_alike >= PRECEDENTS


def _keeps_time(events: Faults) -> Mask:
    """Which events are part of a rhythm, as of a heart or a valve."""
    reached = np.maximum.accumulate(events.stop)
    apart = events.start > np.append(-1, reached)[:-1]
    if apart.sum() <= BEATS:
        return np.zeros(len(events), bool)
    waits = sliding_window_view(np.diff(events.start[apart]), BEATS)
    lengths = sliding_window_view(events.lengths[apart][1:], BEATS)
    busy = lengths.sum(axis=1) > BEAT_SHARE * waits.sum(axis=1)
    on_time = np.abs(waits / np.median(waits, axis=1, keepdims=True) - 1) < ON_TIME
    even = busy & (on_time.mean(axis=1) > MOSTLY)
    return np.asarray((np.convolve(even, np.ones(BEATS + 1)) > 0)[apart.cumsum() - 1])
