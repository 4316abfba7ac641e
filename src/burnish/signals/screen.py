"""The first pass over a series: lay it out in time, and find its faults by its own readings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from burnish.errors import BurnishError
from burnish.messages import Message
from burnish.signals.arrays import Floats, Indices, Mask, runs
from burnish.signals.behaviour import NEAR_WRAP, Behaviour, behaviour_of, circle_of
from burnish.signals.detect import FEWEST_READINGS, detect
from burnish.signals.detectors.codes import find_codes
from burnish.signals.faults import FaultKind, Faults
from burnish.signals.options import RepairOptions
from burnish.signals.scale import normalised, typical_exponent
from burnish.signals.series import SensorSeries
from burnish.signals.timeline import Timeline, without_repeated_hours


class UnfitSeries(BurnishError):
    """A series that cannot be judged. A table's other series go ahead without it."""


@dataclass(frozen=True, eq=False)
class Screened:
    """A series on its grid, with the faults that it shows by itself."""

    series: SensorSeries
    timeline: Timeline
    grid: Floats  # the readings over 2 ** exponent, shape (slots,). Angles keep their unit
    exponent: int
    faults: Faults  # as slots; they may overlap
    behaviour: Behaviour
    repeated_hours: Indices  # the rows at which the clock was put back

    @cached_property
    def trusted(self) -> Mask:
        """The slots that hold a reading, and no sure fault."""
        return ~self.faults[self.faults.sure].mask(len(self.grid))


def screen(series: SensorSeries, options: RepairOptions) -> Screened:
    """Find one series' faults, or raise `UnfitSeries`."""
    ticks, repeated_hours = series.ticks, np.empty(0, np.intp)
    if ticks is not None and series.is_dated:
        ticks, repeated_hours = without_repeated_hours(ticks)
    timeline = Timeline.of(ticks, len(series.values))
    readings = timeline.spread(series.values.astype(np.float64, copy=False))
    present, (low, high) = np.isfinite(readings), options.limits
    good = present & (readings >= low) & (readings <= high)
    _require_enough(int(good.sum()), int(present.sum()))
    found = [
        Faults.of(*runs(~present), FaultKind.MISSING),
        Faults.of(*runs(present & ~good), FaultKind.OUT_OF_RANGE),
    ]
    behaviour = Behaviour.MEASUREMENT
    if options.method == "window":
        from burnish.signals.detectors.window import find_windows

        found.append(find_windows(readings, good, options.width, options.step, options.threshold))
    else:
        found.append(codes := find_codes(readings, good))
        good[codes.points()] = False
        if good.sum() >= FEWEST_READINGS:
            behaviour = behaviour_of(readings[good], series.column or "")
        if behaviour is Behaviour.ANGLE:
            found.append(outside := _off_the_circle(readings, good))
            good[outside.points()] = False
    exponent = 0 if behaviour is Behaviour.ANGLE else typical_exponent(readings[good])
    grid = normalised(readings, exponent)
    if options.method != "window":
        found.append(detect(grid, good, behaviour, timeline.step if series.is_dated else 0.0))
    return Screened(
        series=series,
        timeline=timeline,
        grid=grid,
        exponent=exponent,
        faults=Faults.joined(found),
        behaviour=behaviour,
        repeated_hours=repeated_hours,
    )


def _off_the_circle(angles: Floats, good: Mask) -> Faults:
    start, turn = circle_of(angles[good])
    margin = NEAR_WRAP * turn
    is_outside = good & ((angles < start - margin) | (angles > start + turn + margin))
    return Faults.of(*runs(is_outside), FaultKind.OUT_OF_RANGE)


def _require_enough(n_good: int, n_present: int) -> None:
    if n_good >= FEWEST_READINGS:
        return
    if n_good < n_present:
        count = Message.plural(
            "It has {count} reading within the limits",
            "It has {count} readings within the limits",
            count=n_good,
        )
    else:
        count = Message.plural("It has {count} reading", "It has {count} readings", count=n_good)
    raise UnfitSeries(
        "{count}, and telling faults from ordinary movement takes at least {fewest}.",
        count=count,
        fewest=FEWEST_READINGS,
    )
