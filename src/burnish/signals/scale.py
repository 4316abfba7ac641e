"""Robust measures of size, which a series' faults do not inflate.

Most tests are in units of the *usual move*: the 98% quantile of the series' own steps.
"""

from functools import lru_cache

import numpy as np

from burnish.signals.arrays import Floats, Indices, points, reduced

SAMPLE = 16_384  # fixes a 98% quantile to about 2%
GOLDEN = (5**0.5 - 1) / 2
MOST = 0.98  # the quantile that counts as usual
LOW_SHARE = 0.8  # a long lag often spans a fault, so its moves are read lower down their law
MOVE_TO_SWING = 2.5  # from the 80% quantile of moves to about their range
APART = 3.0  # a size this many times the usual limit is not of the series' own making
SWING_LAGS = (16, 64, 256, 1024, 4096)
FEW_MOVES = 8
FINEST_SHARE = 0.05  # of the steps: a few are finer than the logger, having been interpolated
STILL_SHARE = 0.01  # a series that barely ever moves is judged against its level instead
LONE_MOVE = 2.1  # and if that is zero, its few moves are large enough to doubt but not to mend
WIDEST = 2.0**80  # times the typical reading: no square or ratio of sizes within this overflows


@lru_cache(maxsize=32)
def sample(length: int, count: int = SAMPLE) -> Indices:
    """At most `count` ascending places spread over a series, which no cycle can keep step with."""
    places = np.arange(min(max(length, 0), count))
    if length > count:
        places = ((places + places * GOLDEN % 1) * (length / max(count, 1))).astype(np.intp)
    places.flags.writeable = False  # every caller shares it
    return places


def typical_exponent(readings: Floats) -> int:
    """The power of two of the median size among the readings that are not 0."""
    sizes = np.abs(readings[sample(len(readings))])
    sizes = np.sort(sizes[sizes > 0])
    return int(np.frexp(sizes[len(sizes) // 2])[1]) if len(sizes) else 0


def normalised(values: Floats, exponent: int) -> Floats:
    """The values over 2 ** exponent, with sizes beyond `WIDEST` clipped, or taken as 0.

    A power of two changes no digit, so the unit does not matter to any later test.
    """
    with np.errstate(over="ignore"):
        scaled = np.ldexp(values, -exponent)
    scaled.clip(-WIDEST, WIDEST, out=scaled)
    scaled[np.abs(scaled) < 1 / WIDEST] = 0
    return scaled


def usual_limit(sizes: Floats, share: float = MOST) -> float:
    """The quantile of the sizes that belong together, leaving out those that stand far above.

    It climbs from the median, so it follows a heavy tail but stops at a gap. Zeros are many in a
    coarse or resting series, so it also covers most of the sizes that are not zero.
    """
    sizes = np.sort(sizes)
    zeros = int(np.searchsorted(sizes, 0, side="right"))
    if zeros == len(sizes):
        return 0.0
    limit = sizes[(zeros + len(sizes) - 1) // 2]
    while True:
        kept = int(np.searchsorted(sizes, APART * limit, side="right")) - 1
        higher = sizes[int(max(share * kept, zeros + 0.9 * share * (kept - zeros)))]
        if higher <= limit:
            return float(limit)
        limit = higher


def usual_move(values: Floats, lag: int = 1, share: float = MOST) -> float:
    """How far the series moves in `lag` steps, at the most, in the ordinary way."""
    places = sample(len(values) - lag)
    moves = np.abs(values[places + lag] - values[places])
    if np.count_nonzero(moves) < FEW_MOVES:
        moves = np.abs(values[lag:] - values[:-lag])
        moves = moves[moves > 0]
        if 0 < len(moves) < FEW_MOVES:
            return float(STILL_SHARE * abs(np.median(values[places])) or moves.min() / LONE_MOVE)
    return usual_limit(moves, share)


def resolution(readings: Floats) -> float:
    """The smallest step between consecutive readings, but for a few. It is 0 if they never move."""
    places = sample(len(readings) - 1)
    steps = np.abs(readings[places + 1] - readings[places])
    steps = steps[steps > 0]
    return float(np.quantile(steps, FINEST_SHARE)) if len(steps) else 0.0


def spread(values: Floats) -> float:
    """The range of the middle 96% of the values."""
    low, high = np.quantile(values[sample(len(values))], [0.02, 0.98])
    return float(high - low)


def swing(values: Floats, widths: Indices) -> Floats:
    """How far the series ranges around faults of these widths. A long trend does not count."""
    lags = [lag for lag in SWING_LAGS if lag <= len(values) // 8]
    if not lags:
        return np.full(len(widths), spread(values))
    moves = [MOVE_TO_SWING * usual_move(values, lag, LOW_SHARE) for lag in lags]
    return np.minimum(
        spread(values), np.interp(4 * widths + 64, lags, np.maximum.accumulate(moves))
    )


def excursion(values: Floats, start: Indices, stop: Indices) -> Floats:
    """How far each stretch goes beyond both of the points beside it."""
    before, after = values.take([start - 1, stop], mode="clip")
    inside = values[points(start, stop)]
    high, low = (reduced(pick, inside, stop - start) for pick in (np.maximum, np.minimum))
    beyond = np.maximum(high - np.maximum(before, after), np.minimum(before, after) - low)
    return np.asarray(beyond.clip(0))
