"""Three ways to fill gaps, and a trial on hidden good stretches that picks among them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from burnish.signals.cycle import find_period, profile
from burnish.signals.faults import Floats, Mask, Places, bridged, points, runs
from burnish.trees.bagging import Sampling, fit_bagging
from burnish.trees.tree import Rules

INTERPOLATION, SEASONAL, BAGGED = "interpolation", "seasonal", "bagged trees"
TREES, DEPTH, SHARE = 10, 10, 0.3  # the textbook's
LEAF_ROWS = 4  # so that a leaf averages noise away instead of copying it
PIECE, OVERLAP = 16_384, 512  # trees of that depth resolve about this many points
ANCHORS = (1, 4)  # the good points averaged on each side of a gap
TRIAL = 32_768  # points
HIDDEN_SHARE = 0.1
MOST_HIDDEN = 300  # stretches
CLEAR_WIN = 0.98  # a fill must do this much better than a simpler one


@dataclass(frozen=True)
class Gapped:
    """A series on its grid. Only the `good` values mean anything."""

    values: Floats
    good: Mask
    clock: Floats | None = None

    def __getitem__(self, part: slice) -> "Gapped":
        return Gapped(
            self.values[part], self.good[part], None if self.clock is None else self.clock[part]
        )

    def times(self, places: Places) -> Floats:
        """The time of each place, in usual steps."""
        return places.astype(np.float64) if self.clock is None else self.clock[places]


Fill = Callable[[Gapped, Places], Floats]  # the values for some places that are not good


def best_fill(series: Gapped, wanted: Places, seed: int) -> tuple[Floats, str, dict[str, float]]:
    """Values for the `wanted` places, the fill that gave them, and each fill's trial error."""
    trial = _trial_part(series)
    entrants: list[tuple[str, Fill]] = [(INTERPOLATION, partial(_line, anchors=k)) for k in ANCHORS]
    if period := find_period(bridged(trial.values, trial.good)):
        entrants += [(SEASONAL, partial(_seasonal, anchors=k, period=period)) for k in ANCHORS]
    entrants.append((BAGGED, partial(_trees_by_piece, seed=seed)))

    hidden = _hidden(trial.good, wanted, seed)
    left = Gapped(trial.values, trial.good.copy(), trial.clock)
    left.good[hidden] = False
    errors: dict[str, float] = {}
    (winner, best), least = entrants[0], np.inf
    for name, fill in entrants if len(hidden) else ():
        misses = fill(left, hidden) - trial.values[hidden]
        error = float(np.hypot.reduce(np.abs(misses)) / len(hidden) ** 0.5)
        errors[name] = min(error, errors.get(name, error))
        if error < CLEAR_WIN * least:
            winner, best, least = name, fill, error
    # A fill never goes where no good reading has been: no negative light, no humidity over 100.
    readings = series.values[series.good]
    return best(series, wanted).clip(readings.min(), readings.max()), winner, errors


def bagged_trees(series: Gapped, wanted: Places, seed: int, leaf_rows: int = 1) -> Floats:
    """The mean of trees that were each fitted to a share of the good points against time."""
    readings, times = series.values[series.good], series.times(np.arange(len(series.good)))
    # Trees hold float32, which a large offset or unit would use up.
    centre, unit, times = readings.mean(), np.ptp(readings) or 1.0, (times - times[0])[:, None]
    # The gaps go in with no weight, so that a split across one falls in its middle.
    forest = fit_bagging(
        times,
        (np.where(series.good, series.values, centre) - centre) / unit,
        series.good,
        trees=TREES,
        rules=Rules(depth=DEPTH, leaf_rows=leaf_rows),
        sampling=Sampling(rows=max(1, int(SHARE * len(readings)))),
        seed=seed,
        threads=None if len(readings) > 2 * PIECE else 1,
    ).forest
    return np.asarray(forest.predict(times[wanted], 1)[:, 0] * unit + centre)


def _trees_by_piece(series: Gapped, wanted: Places, seed: int) -> Floats:
    known, filled = np.flatnonzero(series.good), np.empty(len(wanted))
    piece = np.searchsorted(known, wanted).clip(max=len(known) - 1) // PIECE
    numbers, firsts = np.unique(piece, return_index=True)
    for number, first, last in zip(numbers, firsts, [*firsts[1:], len(wanted)], strict=True):
        own = known[max(0, number * PIECE - OVERLAP) : (number + 1) * PIECE + OVERLAP]
        start, stop = min(own[0], wanted[first]), max(own[-1], wanted[last - 1]) + 1
        filled[first:last] = bagged_trees(
            series[start:stop], wanted[first:last] - start, seed, LEAF_ROWS
        )
    return filled


def _line(series: Gapped, wanted: Places, anchors: int) -> Floats:
    """A straight line between the means of the nearest good points on either side."""
    known = np.flatnonzero(series.good)
    following, gap = np.unique(np.searchsorted(known, wanted), return_inverse=True)
    reach = np.arange(anchors)[:, None]
    sides = known.take([following - 1 - reach, following + reach], mode="clip")
    left, right = series.values[sides].mean(axis=1)[:, gap]
    since, until = series.times(sides).mean(axis=1)[:, gap]
    share = ((series.times(wanted) - since) / np.maximum(until - since, 1e-9)).clip(0, 1)
    return np.asarray(left + share * (right - left))


def _seasonal(series: Gapped, wanted: Places, anchors: int, period: int) -> Floats:
    """What the neighbouring cycles did, raised or lowered to meet both sides of the gap."""
    usual = profile(bridged(series.values, series.good), period)
    rest = Gapped(series.values - usual, series.good, series.clock)
    return usual[wanted] + _line(rest, wanted, anchors)


def _trial_part(series: Gapped) -> Gapped:
    """The stretch with the most good points."""
    if (parts := len(series.good) // TRIAL) < 2:
        return series
    best = int(series.good[: parts * TRIAL].reshape(parts, TRIAL).sum(axis=1).argmax())
    return series[best * TRIAL : (best + 1) * TRIAL]


def _hidden(good: Mask, wanted: Places, seed: int) -> Places:
    """Good points to hide, in stretches as long as the gaps that are to be filled."""
    random = np.random.default_rng(seed)
    first, last = runs(np.diff(wanted) == 1)
    gaps = np.append(last - first + 1, np.ones(len(wanted) - (last - first + 1).sum(), np.intp))
    known = np.flatnonzero(good)
    lengths = random.choice(gaps, MOST_HIDDEN).clip(max=max(1, len(known) // 20))
    lengths = lengths[lengths.cumsum() <= HIDDEN_SHARE * len(known)]
    starts = random.integers(0, len(known) - lengths + 1)
    return known[np.unique(points(starts, starts + lengths))]
