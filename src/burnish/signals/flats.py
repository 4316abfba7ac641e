"""Faults that hold one value: drop-outs and stuck readings."""

import numpy as np

from burnish.signals.faults import (
    DOUBTFUL,
    NO_FAULTS,
    Faults,
    Floats,
    Kind,
    Mask,
    Places,
    longest_fillable,
    runs,
)
from burnish.signals.scale import sample, usual_limit, usual_move

CLIFF = 2.5  # usual moves: the least jump into and out of a drop-out
SHORTEST_RUN = 4
NEIGHBOURS = 40  # points on each side that say how often readings repeat here
UNLIKELY = 5.0  # a stuck run would happen by chance in one series of e^5
LONGER = 3.0  # times the usual longest run
CATCH_UP = 1.5  # usual moves: the jump with which a freed sensor rejoins the signal
IN_THE_MIDST = 4.5  # times as unlikely as a stuck run otherwise has to be
SLIGHT = 0.25  # usual moves: where the series moves less, a held reading is as good as a fill
STILL = 0.92  # where readings repeat this often, the jump after a run is something new
RESTING_SHARE = 0.05
RESTING_RUN = 8  # a level held for less than this, on average, is a drop-out however common
FEW_VISITS = 3
BEYOND_SHARE = 0.03  # the faults that may lie beyond a floor or a ceiling


def find_flats(values: Floats) -> Faults:
    """Drop-outs and stuck runs, in a series with no gaps."""
    repeats = values[1:] == values[:-1]
    every_start, every_stop = runs(repeats)
    every_stop = every_stop + 1
    long = (every_stop - every_start >= SHORTEST_RUN) & (values[every_start] != 0)
    start, stop = np.hstack([(every_start[long], every_stop[long]), runs(values == 0)])
    if not len(start) or not (move := usual_move(values)):
        return NO_FAULTS
    level, length = values[start], stop - start
    cliff = _cliff(values, start, stop) / move / CLIFF
    at_rest, at_limit = _resting(level, length, cliff, len(values)), _at_limit(values, level, move)
    rates = _repeat_rates(repeats, start, stop)
    unlikely = _unlikely(length, rates.mean(axis=0), len(values))

    dropped = np.where(level == 0, cliff, np.minimum(cliff, unlikely)) * ~at_rest
    # A long spell at zero is as likely to be a machine that was switched off.
    idle = (level == 0) & (length > longest_fillable(len(values)))
    dropouts = Faults.of(
        start, stop, Kind.DROPOUT, np.where(idle, dropped.clip(max=DOUBTFUL), dropped)
    )

    own = np.isin(values[every_start], level[at_rest | at_limit])
    usual_run = _usual_run(every_start, every_stop, own, len(values))
    held = ~at_rest & (dropped < DOUBTFUL) & (length >= SHORTEST_RUN) & (2 * unlikely >= DOUBTFUL)
    start, stop = start[held], stop[held]
    stuck = _stuck(values, start, stop, rates[:, held], at_limit[held], usual_run)
    # The first of the repeated readings was a true one.
    return Faults.joined([dropouts, Faults.of(start + 1, stop, Kind.STUCK, stuck)])


def _stuck(
    values: Floats, start: Places, stop: Places, rates: Floats, at_limit: Mask, usual_run: float
) -> Floats:
    """The best of three cases that each run is a stuck sensor's."""
    length, move, stillest = stop - start, usual_move(values), rates.max(axis=0)
    unlikely = _unlikely(length, stillest, len(values))
    caught_up = _catch_up(values, start, stop) / move / CATCH_UP
    far_longer = np.minimum(unlikely, length / usual_run / LONGER)
    amid_lively = unlikely / IN_THE_MIDST * (stillest < 0.5)
    # A catch-up shows that the signal moved meanwhile, so half the evidence will do.
    evidence = np.minimum(_unlikely(length, rates.mean(axis=0), len(values)), length / usual_run)
    freed = np.minimum(2 * evidence, caught_up) * (stillest < STILL)
    best = np.maximum(np.maximum(far_longer, amid_lively), freed) * (~at_limit | (caught_up >= 2))
    return np.asarray(np.minimum(best, _range_around(values, start, stop) / move / SLIGHT))


def _unlikely(length: Places, rate: Floats, total: int) -> Floats:
    """The strength of the case that runs are not chance, where readings repeat at this rate."""
    return np.asarray(-np.log(rate) * (length - 1) / (np.log(total) + UNLIKELY))


def _cliff(values: Floats, start: Places, stop: Places) -> Floats:
    """How far each run lies to one side of both its neighbours, or of the one that it has."""
    entry, leaving = values[start] - values.take([start - 1, stop], mode="clip")
    between = np.where(np.sign(entry) == np.sign(leaving), np.minimum(abs(entry), abs(leaving)), 0)
    return np.where((start == 0) | (stop == len(values)), abs(entry + leaving), between)


def _catch_up(values: Floats, start: Places, stop: Places) -> Floats:
    """The jump that ends each run, if it holds and the signal could have moved so far meanwhile."""
    level, length = values[start], stop - start
    jump = np.abs(values.take(stop + np.arange(3)[:, None], mode="clip") - level).min(axis=0)
    lags = [lag for lag in (4, 16, 64, 256) if lag < len(values)]
    reach = np.interp(
        length, lags, np.maximum.accumulate([usual_move(values, lag) for lag in lags])
    )
    return np.where(jump < 2 * reach, jump, 0)


def _range_around(values: Floats, start: Places, stop: Places) -> Floats:
    """How far from each run's level the series is nearby, one spike aside."""
    away = np.array([0, 2, 10, NEIGHBOURS])[:, None]
    around = values.take(np.vstack([start - 1 - away, stop + away]), mode="clip")
    return np.asarray(np.sort(np.abs(around - values[start]), axis=0)[-2])


def _usual_run(start: Places, stop: Places, own: Mask, length: int) -> float:
    """The longest run of equal readings that an ordinary point lies in."""
    giant = stop - start >= RESTING_SHARE * length
    # One run may be half the series, and must not set the standard that it is judged by.
    counted = ~own & (~giant | (giant.sum() >= FEW_VISITS))
    places = sample(length)
    run = np.searchsorted(start, places, side="right") - 1
    inside = places < np.append(stop, 0)[run]
    lengths = (stop - start)[run[inside]][counted[run[inside]]]
    return usual_limit(np.append(lengths, np.ones((~inside).sum() + 1)))


def _repeat_rates(repeats: Mask, start: Places, stop: Places) -> Floats:
    """How often readings repeat before each run and after it, or at an end, in the whole series."""
    counts = np.append(np.int32(0), repeats.cumsum(dtype=np.int32))
    first, last = np.maximum(start - NEIGHBOURS, 0), np.minimum(stop + NEIGHBOURS, len(repeats))
    earlier = (counts[start] - counts[first] + 1) / np.maximum(start - first, 1)
    later = (counts[last] - counts[stop - 1] + 1) / np.maximum(last - stop + 1, 1)
    opens, closes = start < SHORTEST_RUN, last - stop < SHORTEST_RUN
    return np.where([opens, closes], (counts[-1] + 1) / len(counts), [earlier, later])


def _resting(level: Floats, length: Places, cliff: Floats, total: int) -> Mask:
    """Which runs are at a level where the series often rests, such as darkness."""
    levels, which = np.unique(level, return_inverse=True)
    visits, held = np.bincount(which), np.bincount(which, length)
    often = (held > RESTING_SHARE * total) & (held > RESTING_RUN * visits)
    # A zero that the series mostly reaches by small steps is one of its own readings.
    gently = (levels == 0) & (np.bincount(which, cliff < DOUBTFUL) > visits / 2)
    mostly = (levels == 0) & (held > total / 2)
    return np.asarray((mostly | ((often | gently) & (visits >= FEW_VISITS)))[which])


def _at_limit(values: Floats, level: Floats, move: float) -> Mask:
    """Which runs are at a floor or a ceiling: faults may lie far beyond it, but nothing just so."""
    ordered = np.sort(values[sample(len(values))])
    near_below, below = np.searchsorted(ordered, [level - CATCH_UP * move, level])
    up_to, near_above = np.searchsorted(ordered, [level, level + CATCH_UP * move], side="right")
    above, few = len(ordered) - up_to, BEYOND_SHARE * len(ordered)
    floor = (below < few) & (below - near_below < BEYOND_SHARE * (up_to - below))
    return np.asarray(
        floor | ((above < few) & (near_above - up_to < BEYOND_SHARE * (up_to - below)))
    )
