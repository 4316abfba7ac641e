"""An event that other sensors saw too is real, however much it looks like a fault."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burnish.signals.arrays import Floats, Indices, Mask, bridged, over, runs
from burnish.signals.faults import CERTAIN, FaultKind, Faults
from burnish.signals.neighbours import Neighbour, families
from burnish.signals.scale import excursion, usual_move
from burnish.signals.screen import Screened

# The kinds that a real event can resemble.
EVENTS = (FaultKind.DROPOUT, FaultKind.PULSE, FaultKind.SHIFT, FaultKind.BURST, FaultKind.SPIKE)
DELAY = 1  # slots by which an event may reach another sensor sooner or later
ONSET_PARTS = 4  # and a long event, by up to this part of its length
COMPARABLE = 1 / 3  # of an absurd event's size, with each in its own series' usual moves
# How rarely chance may supply as many coincidences: for a sure event, and for an absurd spike.
CHANCE, ABSURD_CHANCE = 0.02, 0.002


def with_coincidences(every: Sequence[Screened]) -> list[Screened]:
    """The series, doubting each event that more others have at that time than chance explains.

    They need not be correlated otherwise: a tremor shakes sensors that share nothing else.
    """
    heard = list(every)
    for family in families(every):
        onsets = [_onsets(every[at]) for at in family]
        pooled = np.sort(np.concatenate(onsets))
        duration = np.median([np.ptp(_times(every[at], _ends(every[at]))) for at in family])
        for at, own in zip(family, onsets, strict=True):
            if 0 < len(own) < len(pooled):
                faults = heard[at].faults.doubting(_coincides(heard[at], own, pooled, duration))
                heard[at] = replace(heard[at], faults=faults)
    return heard


def seen_by_neighbours(own: Screened, neighbours: Sequence[Neighbour]) -> Mask:
    """Which sure events a correlated sensor confirms, by leaving its own course at the same time.

    It need not show an event of its own. To confirm an absurd one, it must go comparably far.
    """
    seen, judged = np.zeros(len(own.faults), bool), _may_be_real(own.faults)
    if not (neighbours and judged.any()):
        return seen
    events = own.faults[judged]
    own_size = _departures(np.where(has_reading(own), own.grid, np.nan), events)
    needed = np.where(events.strength == CERTAIN, np.maximum(COMPARABLE * own_size, 1), 1)
    for neighbour in neighbours:
        readings = neighbour.lined_up(has_reading(neighbour.screened))
        seen[judged] |= (_departures(readings, events) > needed) | _stops_too(readings, events)
    return seen


def _stops_too(readings: Floats, events: Faults) -> Mask:
    """The drop-outs in which these readings go to zero as well, as when a machine is shut down."""
    is_off = over(np.maximum, np.abs(readings), events.start, events.stop) == 0
    was_on = np.abs(readings.take(events.start - 1, mode="clip")) > 0
    return np.asarray((events.kind == FaultKind.DROPOUT) & is_off & was_on)


def has_reading(screened: Screened) -> Mask:
    """The slots that hold a reading, whether or not it is part of an event."""
    return ~screened.faults[~np.isin(screened.faults.kind, EVENTS)].mask(len(screened.grid))


def _may_be_real(faults: Faults) -> Mask:
    """The sure events that others could confirm. A logger that loses power drops all channels."""
    is_power_cut = (faults.strength == CERTAIN) & (faults.kind == FaultKind.DROPOUT)
    return np.asarray(faults.sure & np.isin(faults.kind, EVENTS) & ~is_power_cut)


def _coincides(screened: Screened, own: Floats, pooled: Floats, duration: float) -> Mask:
    """Which faults begin together with improbably many others, by a Poisson law.

    Both `own` and `pooled`, which includes it, are the sorted times at which events begin.
    """
    from scipy.special import pdtrc

    faults = screened.faults
    reach = DELAY + faults.lengths // ONSET_PARTS
    early, late = _times(screened, np.array([faults.start - reach, faults.start + reach]))

    def n_beginning(onsets: Floats) -> Indices:
        return np.asarray(np.searchsorted(onsets, late, "right") - np.searchsorted(onsets, early))

    n_seen = n_beginning(pooled) - n_beginning(own)
    expected = (len(pooled) - len(own)) * (late - early + (screened.timeline.step or 1)) / duration
    chance = np.where(n_seen > 0, pdtrc((n_seen - 1).clip(0), expected), 1)
    may_be_real = _may_be_real(faults)
    is_absurd = (faults.strength == CERTAIN) & (faults.kind == FaultKind.SPIKE)
    is_confirmed = chance < np.where(is_absurd, ABSURD_CHANCE, CHANCE)
    # Coincidences that prove little one by one may do so together.
    for alike in (may_be_real & is_absurd, may_be_real & ~is_absurd):
        n_shared = np.count_nonzero(n_seen[alike])
        if n_shared and pdtrc(n_shared - 1, -np.expm1(-expected[alike]).sum()) < ABSURD_CHANCE:
            is_confirmed |= alike & (n_seen > 0)
    return np.asarray(may_be_real & is_confirmed)


def _onsets(screened: Screened) -> Floats:
    """The ascending times at which a series' events begin, sure or not."""
    events = screened.faults[np.isin(screened.faults.kind, EVENTS)]
    return np.sort(_times(screened, runs(events.mask(len(screened.grid)))[0]))


def _ends(screened: Screened) -> Indices:
    return np.array([0, len(screened.grid) - 1])


def _times(screened: Screened, slots: Indices) -> Floats:
    """The table's ticks at these slots. A log with no clock counts its rows."""
    timeline = screened.timeline
    if screened.series.ticks is None or not timeline.step:
        return slots.astype(float)
    ranks = slots
    if not isinstance(timeline.slots, slice):
        ranks = np.searchsorted(timeline.slots, slots)
    ticks = screened.series.ticks[timeline.rows]
    return ticks.take(ranks, mode="clip")


def _departures(values: Floats, events: Faults) -> Floats:
    """How far a series departs and returns in each event, in its usual moves over such a time."""
    present = np.isfinite(values)
    if not present.any():
        return np.zeros(len(events))
    values = bridged(values, present)
    start, stop = (events.start - DELAY).clip(0), (events.stop + DELAY).clip(max=len(values))
    # It has half an event's length to get there, rounded down to a power of two.
    lags = 2 ** np.log2((events.lengths // 2).clip(1)).astype(int)
    distinct, which = np.unique(lags, return_inverse=True)
    usual = np.array([usual_move(values, lag) for lag in distinct])[which]
    return np.asarray(excursion(values, start, stop) / np.where(usual > 0, usual, np.inf))
