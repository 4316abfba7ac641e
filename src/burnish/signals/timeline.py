"""Rows in order of time, on an even grid whose empty slots stand for the gaps."""

from dataclasses import dataclass

import numpy as np

from burnish.signals.faults import Floats, Places
from burnish.signals.scale import sample

ROOM = 2  # the grid has at most this many slots a row; longer gaps are shortened to fit


@dataclass(frozen=True)
class Timeline:
    """Where each row lies. A slice stands for rows that are in order, or fill every slot."""

    rows: Places | slice  # in order of time, without those that have none
    slots: Places | slice  # of those rows
    length: int  # of the grid
    clock: Floats | None  # each slot's time in usual steps, where that is not simply its number

    @classmethod
    def of(cls, times: Floats | None, count: int) -> "Timeline":
        """Lay out `count` rows. Rows of equal time keep the file's order."""
        rows: Places | slice = slice(None)
        if times is not None and not (np.diff(times) >= 0).all():
            rows = np.flatnonzero(np.isfinite(times))
            # In a file with the newest row first, ties run backwards too.
            signs = np.sign(np.diff(times[rows]))
            rows = rows[::-1] if (signs < 0).sum() > 9 * (signs > 0).sum() else rows
            rows = rows[np.argsort(times[rows], kind="stable")]
            times, count = times[rows], len(rows)
        if times is None or count < 2 or times[0] == times[-1]:
            return cls(rows, slice(None), count, None)
        steps = np.diff(_without_ties(times - times[0]))
        steps /= np.median(steps[sample(len(steps))])
        if np.abs(steps - 1).max() < 1e-6:
            return cls(rows, slice(None), count, None)
        slots = np.append(0, _shortened(np.rint(steps).clip(1)).cumsum()).astype(np.intp)
        length = int(slots[-1]) + 1
        return cls(
            rows, slots, length, np.interp(np.arange(length), slots, np.append(0, steps.cumsum()))
        )

    def spread(self, values: Floats) -> Floats:
        """The rows' values on the grid, with NaN in the empty slots."""
        if isinstance(self.slots, slice):
            return values[self.rows]
        grid = np.full(self.length, np.nan)
        grid[self.slots] = values[self.rows]
        return grid

    def slots_of(self, ranks: Places) -> Places:
        """The slots of the rows that come at these places in time."""
        return ranks if isinstance(self.slots, slice) else self.slots[ranks]

    def rows_of(self, ranks: Places) -> Places:
        """The numbers of the rows that come at these places in time."""
        return ranks if isinstance(self.rows, slice) else self.rows[ranks]


def _without_ties(times: Floats) -> Floats:
    """Share the time until the next stamp among the rows that have the same one."""
    fresh = np.diff(times, prepend=-1) > 0
    if fresh.all():
        return times
    firsts = np.flatnonzero(fresh)
    stamps, pace = times[firsts], np.median(np.diff(times[firsts]))
    waits = np.minimum(np.diff(stamps, append=np.inf), pace) / np.diff(firsts, append=len(times))
    stamp = fresh.cumsum() - 1
    return np.asarray(times + (np.arange(len(times)) - firsts[stamp]) * waits[stamp])


def _shortened(steps: Floats) -> Floats:
    longest = min(steps.max(), len(steps))
    while (steps := steps.clip(max=longest)).sum() > ROOM * len(steps):
        longest //= 2
    return steps
