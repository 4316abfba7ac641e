"""What kind of quantity a series is, which decides what can be wrong with it and how to fill it."""

import re
from enum import Enum

import numpy as np

from burnish.signals.arrays import Floats
from burnish.signals.scale import sample

TURN = 360.0  # degrees
ANGLE_NAME = re.compile(r"(?i)direction|dir(?![a-z])|azimuth|heading|richtung|[风風方航]向|方位")
NEAR_WRAP = 25 / TURN  # of a turn: readings on both sides of north come this close to it
NEAR_WRAP_OF_RADIANS = 5 / TURN  # closer, since many quantities run from 0 to about 6
ROUNDING = 1e-3  # of a turn: pi written as 3.142
OUTLIERS = 0.005  # of the readings: the faults that must not hide a behaviour
FEWEST_AT_ENDS = 5  # readings in the first and in the last quarter of the circle
ONE_WAY = 0.95  # of a counter's moves
FEWEST_MOVES = 20
MOST_STATES = 8
HELD = 0.8  # of a machine's readings repeat the one before


class Behaviour(Enum):
    """A kind of quantity."""

    MEASUREMENT = "measurement"
    ANGLE = "angle"  # it wraps round, and may swing any way at once
    COUNTER = "counter"  # it moves one way, by any amount or none, and may be reset
    STATE = "state"  # it holds one of a few levels


def behaviour_of(readings: Floats, name: str = "") -> Behaviour:
    """Classify a series with no gaps or codes, in the logger's own unit.

    A vane that never crosses north in the log is known only by its column's `name`.
    """
    places = sample(len(readings) - 1)
    before, after = readings[places], readings[places + 1]
    n_up, n_down = np.count_nonzero(after > before), np.count_nonzero(after < before)
    if n_up + n_down <= (1 - HELD) * len(places):
        counts = np.sort(np.unique(before, return_counts=True)[1])
        if counts[:-MOST_STATES].sum() <= OUTLIERS * len(places):
            return Behaviour.STATE
    if _is_angle(readings, before, is_named=bool(ANGLE_NAME.search(name))):
        return Behaviour.ANGLE
    if max(n_up, n_down) >= max(FEWEST_MOVES, ONE_WAY * (n_up + n_down)):
        return Behaviour.COUNTER
    return Behaviour.MEASUREMENT


def circle_of(angles: Floats) -> tuple[float, float]:
    """The lowest angle of the convention in use, and a full turn, in the readings' own unit."""
    some = angles[sample(len(angles))]
    is_radians = np.quantile(np.abs(some), 0.9) <= 2 * np.pi
    turn = 2 * np.pi if is_radians else TURN
    is_negative = (some < -NEAR_WRAP * turn) & (some >= -turn / 2)
    return (-turn / 2 if is_negative.mean() > OUTLIERS else 0.0), turn


def _is_angle(readings: Floats, some: Floats, is_named: bool) -> bool:
    """Whether nearly all of `some` readings lie on a circle, which they wrap or are named for.

    Radians must wrap: a speed "in the x direction" may well stay within 3 of zero.
    """
    start, turn = circle_of(some)
    turns = (some - start) / turn
    is_inside = (turns >= -ROUNDING) & (turns <= 1 + ROUNDING)
    if np.count_nonzero(~is_inside) > OUTLIERS * len(some) + 1:
        return False
    if turn == TURN:
        return is_named or _wraps(readings, turn, turns[is_inside], near=NEAR_WRAP)
    if (some == some.round()).all():  # the number of a sector, or of a weekday
        return False
    near = NEAR_WRAP if is_named else NEAR_WRAP_OF_RADIANS
    return _wraps(readings, turn, turns[is_inside], near=near)


def _wraps(readings: Floats, turn: float, turns: Floats, near: float) -> bool:
    """Whether it fills a circle, and leaps from one end to the other more than it moves half way.

    Any other quantity makes a large move less often than a smaller one. Even angles drawn at random
    move over three quarters of a turn a quarter as often as they move about half a turn.
    `turns` is a sample of the readings, scaled to run from 0 to 1.
    """
    # One wild reading of 350 does not make a wind vane of a rain gauge.
    n_at_ends = min(np.count_nonzero(turns < 1 / 4), np.count_nonzero(turns > 3 / 4))
    if n_at_ends < max(FEWEST_AT_ENDS, 2 * OUTLIERS * len(turns)):
        return False
    if turns.min() > near or turns.max() < 1 - near:
        return False
    moves = np.abs(np.diff(readings[np.abs(readings) <= turn])) / turn
    n_wraps = np.count_nonzero(moves > 3 / 4)
    n_half_turns = np.count_nonzero(np.abs(moves - 1 / 2) < 1 / 8)
    return bool(n_wraps > n_half_turns / 5)
