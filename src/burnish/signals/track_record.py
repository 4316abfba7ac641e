"""Whether anything but its shape speaks against an event that stands apart from all the others.

A valve that shuts once looks like a drop-out, and the three heartbeats of a short trace like three
pulses. Such events have one cause, and so push the readings one way and in one manner. A faulty
sensor errs both ways, or in many manners. Without that record or other proof, an event that more
than one reading shows is only flagged.
"""

import re
from collections.abc import Sequence

import numpy as np

from burnish.signals.arrays import Floats, Indices, Mask, bridged, over, runs
from burnish.signals.detectors.jumps import LONGEST_SPIKE
from burnish.signals.detectors.offsets import CLOSE_ALONE
from burnish.signals.detectors.outliers import find_absurd
from burnish.signals.detectors.steps import MOSTLY
from burnish.signals.faults import FaultKind, Faults
from burnish.signals.neighbours import Neighbour
from burnish.signals.plausibility import BEATS, ON_TIME, OwnRange, own_range
from burnish.signals.screen import Screened
from burnish.signals.witnesses import EVENTS, has_reading

# Quantities that a valve or a switch stops at once, and those that take time to change.
FLOW_NAME = re.compile(
    r"(?i)flow|discharge|current|power|load|speed|rpm|(?<![a-z])[km]wh?(?![a-z])"
    "|流量|流速|电流|功率|负荷|转速|速度"
)
SLOW_NAME = re.compile(
    r"(?i)(?<![a-z])(?:temp|ph|rh)(?![a-z])|temperat|humid|conductiv|oxygen|baromet|°[CF]|℃"
    "|温度|气温|水温|湿度|电导率|溶解氧|气压"
)
FEWEST_EPISODES = 3  # one event and its rebound go both ways too, and any two keep time
FEWEST_KINDS = 4  # a sound sensor's log may have codes and spikes beside a real event
RARE = 0.08  # of the time: events both ways that fill more are the waves of one process
BRIEF = 32  # points: an event that a slower logger would see as a spike
LIKE_HEIGHT = 2.0  # the factor within which such a logger may miss an event's peak
STOPPED = 0.1  # of the reading before: what may leak past a shut valve
NEGATIVE = 1 / 4  # of the highest reading: more than noise about a true zero
GARBLED = 100.0  # times the highest reading: misplaced digits, and no surge


def unproven(screened: Screened, faults: Faults, neighbours: Sequence[Neighbour]) -> Mask:
    """Which of a measurement's sure `faults` may yet be real events."""
    is_event = np.isin(faults.kind, EVENTS)
    is_judged, is_unproven = is_event & faults.sure, np.zeros(len(faults), bool)
    if not is_judged.any():
        return is_unproven
    covered = faults[is_event | faults.sure].mask(len(screened.grid))
    if covered.all():
        return is_unproven
    events, name = faults[is_judged], screened.series.column or ""
    readings = np.where(has_reading(screened), screened.grid, np.nan)
    course = bridged(screened.grid, ~covered)
    least = over(np.fmin, np.abs(readings), events.start, events.stop)
    stops = least <= STOPPED * np.abs(course[events.start])

    may_be_real = _may_share_a_cause(faults, readings - course)
    may_be_real &= ~_is_contradicted(events, neighbours)
    # Only a quantity that has stopped loses its noise. Any other fixed value is the logger's.
    is_dropout = events.kind == FaultKind.DROPOUT
    may_be_real &= stops | ~is_dropout
    if SLOW_NAME.search(name):
        may_be_real &= ~is_dropout
    elif FLOW_NAME.search(name):
        may_be_real |= stops
    if not may_be_real.any():
        return is_unproven
    may_be_real &= ~_is_impossible(events, readings, own_range(course, covered))
    if (may_be_real & (events.lengths <= LONGEST_SPIKE)).any():
        may_be_real &= ~np.isin(events.start, _absurd_starts(screened))
    is_unproven[is_judged] = may_be_real
    return is_unproven


def _may_share_a_cause(faults: Faults, departures: Floats) -> Mask:
    """Which sure events one real cause could explain: none, if the sensor has a record of faults.

    `departures` are the readings less the series' course, shape (slots,).
    """
    is_event, n_slots = np.isin(faults.kind, EVENTS), len(departures)
    events = faults[is_event & faults.sure]
    episodes, which = _episodes(events, n_slots)
    heights = _heights(episodes, departures)
    if _has_record(episodes, heights, faults[faults.sure & ~is_event], n_slots):
        return np.zeros(len(events), bool)
    if _is_rhythm(episodes, heights, n_slots):
        return np.ones(len(events), bool)
    brief = faults[is_event & (faults.lengths > LONGEST_SPIKE) & (faults.lengths <= BRIEF)]
    is_like_brief = _has_like_height(heights, _heights(brief, departures))
    return np.asarray(((episodes.lengths > 1) | is_like_brief)[which])


def _episodes(events: Faults, n_slots: int) -> tuple[Faults, Indices]:
    """The longest event of each group that lies close together, and the group of each event."""
    reach = np.where(events.lengths > 1, events.lengths // 2 + 2, 0)
    start, stop = (events.start - reach).clip(0), (events.stop + reach).clip(max=n_slots)
    firsts, _ = runs(Faults.of(start, stop, events.kind).mask(n_slots))
    which = np.searchsorted(firsts, events.start, side="right") - 1
    by_length = np.lexsort((events.lengths, which))
    is_longest = np.diff(which[by_length], append=-1) != 0
    return events[by_length[is_longest]], which


def _heights(events: Faults, departures: Floats) -> Floats:
    """How far each event goes from the series' course, with its sign."""
    high = over(np.fmax, departures, events.start, events.stop)
    low = over(np.fmin, departures, events.start, events.stop)
    return np.nan_to_num(np.where(high > -low, high, low))


def _has_record(episodes: Faults, heights: Floats, others: Faults, n_slots: int) -> bool:
    """Whether the episodes, and the `others` among the faults, are too varied for one cause."""
    kinds = np.setdiff1d(np.append(episodes.kind, others.kind), FaultKind.MISSING)
    # A burst swings either way, as a tremor does, and lone spikes say nothing of what lasts.
    pushes = heights[(episodes.lengths > 1) & (episodes.kind != FaultKind.BURST)]
    goes_both_ways = len(pushes) >= FEWEST_EPISODES and pushes.min() < 0 < pushes.max()
    is_rare = episodes.lengths.sum() < RARE * n_slots
    return bool((goes_both_ways and is_rare) or len(kinds) >= FEWEST_KINDS)


def _is_rhythm(episodes: Faults, heights: Floats, n_slots: int) -> bool:
    """Whether a few episodes all go one way, and keep time from the series' start to its end."""
    if not FEWEST_EPISODES <= len(episodes) <= BEATS or heights.min() < 0 < heights.max():
        return False
    waits = np.diff(episodes.start)
    usual = np.median(waits)
    is_on_time = np.abs(waits / usual - 1) < ON_TIME
    return bool(is_on_time.mean() > MOSTLY and n_slots < usual * (len(episodes) + 2))


def _has_like_height(heights: Floats, others: Floats) -> Mask:
    """Which heights have one of the `others` on their side of zero, and of about their size."""
    low, high = np.sort([heights / LIKE_HEIGHT, heights * LIKE_HEIGHT], axis=0)
    others = np.sort(others)
    return np.asarray(np.searchsorted(others, high) > np.searchsorted(others, low))


def _is_contradicted(events: Faults, neighbours: Sequence[Neighbour]) -> Mask:
    """The sharp-edged events throughout which a sensor that reads much the same was working.

    Had it seen them too, they would not be sure. A smooth pulse may be local, as a plume is.
    """
    is_watched = np.zeros(len(events), bool)
    for neighbour in neighbours:
        if abs(neighbour.correlation) >= CLOSE_ALONE:
            is_working = np.isfinite(neighbour.lined_up(neighbour.screened.trusted))
            is_watched |= over(np.minimum, is_working, events.start, events.stop)
    return np.asarray(is_watched & (events.kind != FaultKind.PULSE))


def _is_impossible(events: Faults, readings: Floats, own: OwnRange) -> Mask:
    """The events that take a positive quantity well below zero, or past any surge."""
    low = over(np.fmin, readings, events.start, events.stop)
    high = over(np.fmax, readings, events.start, events.stop)
    is_negative = (own.floor >= 0) & (low < -NEGATIVE * own.top)
    is_garbled = (own.floor > 0) & (high > GARBLED * own.top)
    return np.asarray((low < own.impossible) | is_negative | is_garbled)


def _absurd_starts(screened: Screened) -> Indices:
    """The slots at which the lone readings begin that are absurd by their level alone."""
    faults = screened.faults
    unread = (FaultKind.MISSING, FaultKind.OUT_OF_RANGE, FaultKind.CODE)
    places = np.flatnonzero(~faults[np.isin(faults.kind, unread)].mask(len(screened.grid)))
    return find_absurd(screened.grid[places]).at(places).start
