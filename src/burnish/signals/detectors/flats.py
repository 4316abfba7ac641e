"""Faults that hold one value: drop-outs and stuck readings.

A run of L equal readings, where nearby readings repeat at rate r, has chance r ** (L - 1). The
tests below set that against the other ways in which a run comes about: coarse readings, a level at
which the series rests, and the limits of the sensor's range.
"""

import numpy as np

from burnish.signals.arrays import Floats, Indices, Mask, runs
from burnish.signals.faults import DOUBTFUL, NO_FAULTS, FaultKind, Faults, longest_fillable
from burnish.signals.scale import resolution, sample, usual_limit, usual_move

CLIFF = 2.5  # usual moves: the least jump into and out of a drop-out
SHORTEST_RUN = 4
ROUNDING = 0.01  # usual moves: two long runs that differ by less hold the same reading
FLANK = 40  # points on each side that say how often readings repeat here
UNLIKELY = 5.0  # a stuck run would happen by chance in one series of e^5
LONGER = 3.0  # times the usual longest run
CATCH_UP = 1.5  # usual moves: the jump with which a freed sensor rejoins the signal
LIVELY = 0.5  # a repeat rate below which readings plainly move
AMID_LIVELY = 3.0  # times as unlikely as a stuck run otherwise has to be, on that evidence alone
SLIGHT = 0.25  # usual moves: where the series moves less, a held reading is as good as a fill
STILL = 0.92  # where readings repeat this often, the jump after a run is something new
RESTING_SHARE = 0.05  # of the time, at a level that is the series' own
# The least mean length of the visits to such a level. Zeros that come at random are shorter.
RESTING_RUN, RESTING_AT_ZERO = 8, 1.25
FEW_VISITS = 3
BEYOND_SHARE = 0.03  # the faults that may lie beyond a floor or a ceiling


def find_flats(values: Floats) -> Faults:
    """Drop-outs and stuck runs, in a series with no gaps."""
    if not (move := usual_move(values)):
        return NO_FAULTS
    repeats = _repeats(values, ROUNDING * move)
    every_start, every_stop = runs(repeats)
    every_stop = every_stop + 1
    is_long = (every_stop - every_start >= SHORTEST_RUN) & (values[every_start] != 0)
    start, stop = np.hstack([(every_start[is_long], every_stop[is_long]), runs(values == 0)])
    if not len(start):
        return NO_FAULTS
    level, length = values[start], stop - start
    cliff = _cliff(values, start, stop) / move / CLIFF
    at_limit, near_limit = _at_limit(values, level, move)
    at_rest = _resting(level, length, cliff, at_limit, len(values))
    rates = _repeat_rates(repeats, start, stop)
    unlikely = _unlikely(length, rates.mean(axis=0), len(values))

    dropped = np.where(level == 0, cliff, np.minimum(cliff, unlikely)) * ~at_rest
    # A long spell at zero is as likely to be a machine that was switched off.
    is_idle = (level == 0) & (length > longest_fillable(len(values)))
    dropouts = Faults.of(start, stop, FaultKind.DROPOUT, dropped)
    dropouts = dropouts.doubting(is_idle[dropped >= DOUBTFUL])

    is_own = np.isin(values[every_start], level[at_rest | at_limit])
    usual_run = _usual_run(every_start, every_stop, is_own, len(values))
    held = ~at_rest & (dropped < DOUBTFUL) & (length >= SHORTEST_RUN) & (2 * unlikely >= DOUBTFUL)
    # A detection limit is held night after night, though a few readings may pass it.
    held &= ~(near_limit & (_visits(level) >= FEW_VISITS))
    start, stop = start[held], stop[held]
    stuck = _stuck(values, start, stop, rates[:, held], at_limit[held], usual_run)
    # The first of the repeated readings was a true one.
    return Faults.joined([dropouts, Faults.of(start + 1, stop, FaultKind.STUCK, stuck)])


def _repeats(values: Floats, rounding: float) -> Mask:
    """Whether each reading but the first repeats the one before."""
    repeats: Mask = values[1:] == values[:-1]
    start, stop = runs(repeats)
    is_long = stop - start >= FLANK
    joints = stop[:-1][is_long[:-1] & is_long[1:] & (start[1:] == stop[:-1] + 1)]
    repeats[joints] = np.abs(values[joints + 1] - values[joints]) < rounding
    return repeats


def _stuck(
    values: Floats, start: Indices, stop: Indices, rates: Floats, at_limit: Mask, usual_run: float
) -> Floats:
    """The strength of the best of three cases that each run is a stuck sensor's."""
    length, move = stop - start, usual_move(values)
    stillest = rates.max(axis=0)
    unlikely = _unlikely(length, stillest, len(values))
    caught_up = _catch_up(values, start, stop) / move / CATCH_UP

    far_longer = np.minimum(unlikely, length / usual_run / LONGER)
    # A catch-up shows that the signal moved meanwhile, so half the evidence will do.
    evidence = np.minimum(_unlikely(length, rates.mean(axis=0), len(values)), length / usual_run)
    freed = np.minimum(2 * evidence, caught_up) * (stillest < STILL)
    worth_filling = _range_around(values, start, stop) / move / SLIGHT
    by_length = np.minimum(np.maximum(far_longer, freed), worth_filling)
    # This case needs no other runs to compare with, so it holds however many are stuck.
    amid_lively = unlikely / AMID_LIVELY * ((unlikely >= AMID_LIVELY) & (stillest < LIVELY))
    may_be_stuck = (~at_limit | (caught_up >= 2)) & ~_amid_flicker(values, start, stop)
    return np.asarray(np.maximum(by_length, amid_lively) * may_be_stuck)


def _amid_flicker(values: Floats, start: Indices, stop: Indices) -> Mask:
    """Which runs have only the next level up or down around them, and so hide no movement."""
    away = np.arange(FLANK)[:, None]
    around = values.take(np.vstack([start - 1 - away, stop + away]), mode="clip")
    furthest = np.abs(around - values[start]).max(axis=0)
    return np.asarray(furthest < 1.5 * resolution(values))  # nearer to one step than to two


def _unlikely(length: Indices, rate: Floats, total: int) -> Floats:
    """The strength of the case that runs are not chance, where readings repeat at this rate."""
    return np.asarray(-np.log(rate) * (length - 1) / (np.log(total) + UNLIKELY))


def _cliff(values: Floats, start: Indices, stop: Indices) -> Floats:
    """How far each run lies to one side of both its neighbours, or of the one that it has."""
    entry, leaving = values[start] - values.take([start - 1, stop], mode="clip")
    between = np.where(np.sign(entry) == np.sign(leaving), np.minimum(abs(entry), abs(leaving)), 0)
    return np.where((start == 0) | (stop == len(values)), abs(entry + leaving), between)


def _catch_up(values: Floats, start: Indices, stop: Indices) -> Floats:
    """The jump that ends each run, if it holds and the signal could have moved so far meanwhile."""
    following = values.take(stop + np.arange(3)[:, None], mode="clip")
    jump = np.abs(following - values[start]).min(axis=0)
    lags = [lag for lag in (4, 16, 64, 256) if lag < len(values)]
    moves = np.maximum.accumulate([usual_move(values, lag) for lag in lags])
    return np.where(jump < 2 * np.interp(stop - start, lags, moves), jump, 0)


def _range_around(values: Floats, start: Indices, stop: Indices) -> Floats:
    """How far from each run's level the series is nearby, one spike aside."""
    away = np.array([0, 2, 10, FLANK])[:, None]
    around = values.take(np.vstack([start - 1 - away, stop + away]), mode="clip")
    return np.asarray(np.sort(np.abs(around - values[start]), axis=0)[-2])


def _usual_run(start: Indices, stop: Indices, is_own: Mask, length: int) -> float:
    """The longest run of equal readings that an ordinary point lies in."""
    is_giant = stop - start >= RESTING_SHARE * length
    # One run may be half the series, and must not set the standard that it is judged by.
    counted = ~is_own & (~is_giant | (is_giant.sum() >= FEW_VISITS))
    places = sample(length)
    run = np.searchsorted(start, places, side="right") - 1
    inside = places < np.append(stop, 0)[run]
    lengths = (stop - start)[run[inside]][counted[run[inside]]]
    return usual_limit(np.append(lengths, np.ones((~inside).sum() + 1)))


def _repeat_rates(repeats: Mask, start: Indices, stop: Indices) -> Floats:
    """How often readings repeat before each run and after it, shape (2, runs).

    Beyond an end of the series, it is the rate in all the rest.
    """
    counts = np.append(np.int32(0), repeats.cumsum(dtype=np.int32))
    first, last = np.maximum(start - FLANK, 0), np.minimum(stop + FLANK, len(repeats))
    earlier = (counts[start] - counts[first] + 1) / np.maximum(start - first, 1)
    later = (counts[last] - counts[stop - 1] + 1) / np.maximum(last - stop + 1, 1)
    opens, closes = start < SHORTEST_RUN, last - stop < SHORTEST_RUN
    inside = stop - start - 1
    elsewhere = (counts[-1] - inside + 1) / (len(counts) - inside)
    return np.where([opens, closes], elsewhere, [earlier, later]).clip(max=1)


def _resting(level: Floats, length: Indices, cliff: Floats, at_limit: Mask, total: int) -> Mask:
    """Which runs are at a level where the series often rests, such as darkness or full power."""
    levels, which = np.unique(level, return_inverse=True)
    visits, held = np.bincount(which), np.bincount(which, length)
    is_zero = levels == 0
    # One long stuck run does not make its level a home, unless that is the end of the range.
    longest = np.zeros(len(levels))
    np.maximum.at(longest, which, length * ~at_limit)
    held_otherwise = np.where(is_zero | (2 * longest < held), held, held - longest)
    least_run = np.where(is_zero, RESTING_AT_ZERO, RESTING_RUN)
    often = (held_otherwise > RESTING_SHARE * total) & (held_otherwise > least_run * visits)
    # A zero that the series mostly reaches by small steps is one of its own readings.
    gently = is_zero & (np.bincount(which, cliff < DOUBTFUL) > visits / 2)
    mostly = is_zero & (held > total / 2)
    return np.asarray((mostly | ((often | gently) & (visits >= FEW_VISITS)))[which])


def _at_limit(values: Floats, level: Floats, move: float) -> tuple[Mask, Mask]:
    """Which runs are at a floor or a ceiling, and which have only a few readings beyond them.

    Faults may lie far beyond a floor, but next to nothing lies just under it.
    """
    ordered = np.sort(values[sample(len(values))])
    near_below, below = np.searchsorted(ordered, [level - CATCH_UP * move, level])
    up_to, near_above = np.searchsorted(ordered, [level, level + CATCH_UP * move], side="right")
    above, n_at_level = len(ordered) - up_to, up_to - below
    # Of the readings off the level, since a run that fills the series leaves few on either side.
    few = BEYOND_SHARE * np.minimum(len(ordered), 2 * (below + above))
    is_floor = (below <= few) & (below - near_below < BEYOND_SHARE * n_at_level)
    is_ceiling = (above <= few) & (near_above - up_to < BEYOND_SHARE * n_at_level)
    return is_floor | is_ceiling, np.minimum(below, above) <= np.minimum(few, n_at_level)


def _visits(level: Floats) -> Indices:
    """How many of the runs are at each run's level."""
    _, which, counts = np.unique(level, return_inverse=True, return_counts=True)
    return counts[which]
