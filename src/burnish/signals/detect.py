"""The detectors that suit a series, in turn, each working on what the earlier ones left."""

import numpy as np

from burnish.signals.arrays import Floats, Indices, Mask, bridged
from burnish.signals.behaviour import Behaviour
from burnish.signals.cycle import cycle_profile, find_period
from burnish.signals.detectors.flats import find_flats
from burnish.signals.detectors.jumps import LONGEST_SPIKE, find_jumps
from burnish.signals.detectors.outliers import find_absurd, find_far_out
from burnish.signals.detectors.pulses import find_pulses
from burnish.signals.detectors.states import find_switches
from burnish.signals.faults import NO_FAULTS, FaultKind, Faults
from burnish.signals.plausibility import DetectorInput, vetted
from burnish.signals.scale import APART, excursion, sample, usual_move
from burnish.signals.timeline import YEAR

FEWEST_READINGS = 20  # fewer cannot say what an ordinary step is
SHORTEST_DAY = 23 * 3600  # seconds, when the clocks go forward
SAME_DATE = 2 / 365  # years
FEWEST_YEARS = 3  # two absurd readings may share a date by chance
CYCLE_GAIN = 0.9  # taking a cycle out adds its noise, so it must shrink the moves to this share


def detect(values: Floats, good: Mask, behaviour: Behaviour, step_seconds: float) -> Faults:
    """The faults among the `good` points of an evenly spaced series. They may overlap.

    `step_seconds` is 0 if it is not known. Where readings are a day or more apart, a holiday or a
    storm can come and go between two of them, so no shape is too sudden to be real.
    """
    if good.sum() < FEWEST_READINGS:
        return NO_FAULTS
    is_daily = step_seconds >= SHORTEST_DAY
    outliers = NO_FAULTS
    if behaviour is not Behaviour.ANGLE:
        outliers = _by_level(values, good, behaviour)
        is_shut = is_daily & (values[outliers.start] == 0)
        outliers = outliers.doubting(is_shut | _is_yearly(outliers, step_seconds))
    good = good & ~outliers[outliers.sure].mask(len(good))
    if behaviour is Behaviour.STATE:  # it may hold any state, for any time
        return outliers
    return Faults.joined([outliers, _by_shape(values, good, behaviour, is_daily)])


def _by_level(values: Floats, good: Mask, behaviour: Behaviour) -> Faults:
    readings = values[good]
    found = [find_absurd(readings)]
    if behaviour is Behaviour.MEASUREMENT:
        found.append(find_far_out(readings))
    return Faults.joined(found).at(np.flatnonzero(good))


def _is_yearly(outliers: Faults, step_seconds: float) -> Mask:
    """Which sure outliers fall on a date that has had several, as New Year's Eve does."""
    is_yearly = np.zeros(len(outliers), bool)
    years = outliers.start[outliers.sure] * step_seconds / YEAR
    if len(years) and np.ptp(years) > 1:
        for year, at in zip(years, np.flatnonzero(outliers.sure), strict=True):
            apart = years - year
            is_same_date = np.abs(apart - apart.round()) < SAME_DATE
            is_yearly[at] = len(np.unique(apart[is_same_date].round())) >= FEWEST_YEARS
    return is_yearly


def _by_shape(values: Floats, good: Mask, behaviour: Behaviour, is_daily: bool) -> Faults:
    flats = find_flats(values[good]).at(np.flatnonzero(good))
    is_zero = (flats.kind == FaultKind.DROPOUT) & (values[flats.start] == 0)
    # Zero may be true, as of a shop that is shut. Any other value held so long cannot be.
    zeros, held = flats[is_zero], flats[~is_zero]
    if behaviour is Behaviour.COUNTER:  # it stands still while nothing is counted
        held = held[held.kind == FaultKind.DROPOUT]
    rest = good & ~Faults.joined([zeros, held]).mask(len(values))
    if behaviour is Behaviour.ANGLE or rest.sum() < FEWEST_READINGS:
        return held
    events, series = _find_events(values, rest, zeros)
    if behaviour is Behaviour.COUNTER:
        return Faults.joined([held, events[_goes_back(events, series.raw)]])
    return Faults.joined([held, vetted(events, series, may_be_sudden=is_daily)])


def _find_events(values: Floats, good: Mask, zeros: Faults) -> tuple[Faults, DetectorInput]:
    """The `zeros`, and every stretch of the `good` values that has the shape of a fault."""
    raw = bridged(values, good)
    switches = find_switches(raw)
    plain = _without_cycle(_without_steps(raw, switches))
    jumps, steps = find_jumps(raw, plain, good)
    # What has a pulse's shape stays in the series, to be traced to its ends and judged as one.
    is_pulse = jumps.kind == FaultKind.PULSE
    sharp, jumps = jumps[is_pulse], jumps[~is_pulse]
    good = good & ~jumps.mask(len(good))
    smooth = _without_steps(bridged(plain, good), steps)
    pulses = find_pulses(bridged(raw, good), smooth, sharp)

    at_zero = zeros.points()
    plain[at_zero] -= raw[at_zero]
    raw[at_zero] = 0
    series = DetectorInput(raw, plain, smooth, np.union1d(switches, steps))
    return Faults.joined([zeros, jumps, pulses]), series


def _goes_back(events: Faults, counter: Floats) -> Mask:
    """Which events take a counter back and then resume its count, unlike a reset or a busy hour."""
    places = sample(len(counter) - 1)
    direction = np.sign(np.sign(counter[places + 1] - counter[places]).sum())
    ends = [events.start - 1, events.stop - 1, events.stop]
    before, last, after = direction * counter.take(ends, mode="clip")
    resumes = (after >= before) & (excursion(counter, events.start, events.stop) > 0)
    return np.asarray(resumes & ((last < before) | (events.lengths <= LONGEST_SPIKE)))


def _without_steps(values: Floats, steps: Indices) -> Floats:
    """The series as it would be, had it not moved on reaching these places."""
    if not len(steps):
        return values
    offsets = np.append(0, values[steps] - values[steps - 1]).cumsum()
    return np.asarray(values - np.repeat(offsets, np.diff(steps, prepend=0, append=len(values))))


def _without_cycle(raw: Floats) -> Floats:
    """A copy of the series, less its cycle if that makes it calmer."""
    if period := find_period(raw):
        plain = raw - cycle_profile(_without_spikes(raw), period)
        if usual_move(plain, 2, 0.9) < CYCLE_GAIN * usual_move(raw, 2, 0.9):
            return plain
    return raw.copy()


def _without_spikes(raw: Floats) -> Floats:
    """Glitches that a timer causes must not pass for part of the cycle."""
    moves = np.diff(raw)
    is_large = np.abs(moves) > APART * usual_move(raw)
    turns = np.signbit(moves[1:]) != np.signbit(moves[:-1])
    spikes = np.flatnonzero(is_large[1:] & is_large[:-1] & turns) + 1
    calm = raw.copy()
    calm[spikes] = (raw[spikes - 1] + raw[spikes + 1]) / 2
    return calm
