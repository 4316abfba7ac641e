"""The second pass over a series: hear its neighbours, settle its faults, and fill them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burnish.messages import Option
from burnish.signals.arrays import Floats, Indices, Mask, over, reduced
from burnish.signals.behaviour import Behaviour, circle_of
from burnish.signals.detectors.offsets import find_offsets, peers_among
from burnish.signals.faults import FaultKind, Faults, longest_fillable
from burnish.signals.fill import GappedSeries, bagged_trees, line
from burnish.signals.mended import Mended, NeighbourSeries
from burnish.signals.neighbours import Neighbour, regression
from burnish.signals.options import RepairOptions
from burnish.signals.scale import sample
from burnish.signals.screen import Screened, UnfitSeries
from burnish.signals.timeline import Timeline
from burnish.signals.track_record import unproven
from burnish.signals.trial import Filled, FillMethod, fill_by_trial
from burnish.signals.witnesses import EVENTS, seen_by_neighbours

MOST_STRENGTH = 10.0  # whose confidence is 1 to every digit
MOST_DECIMALS = 9  # a logger that writes more does not round


def mend(screened: Screened, neighbours: Sequence[Neighbour], options: RepairOptions) -> Mended:
    """Settle a series' faults, and what should stand in their place. The sure ones are written."""
    timeline, exponent = screened.timeline, screened.exponent
    found, estimate = _with_neighbours(screened, neighbours)
    faults = _by_row(found, timeline)
    ranks = faults.points()
    slots = timeline.slots_of(ranks)
    series = GappedSeries(screened.grid, ~found.mask(timeline.length), timeline.slot_times)
    _require_good(series.good, options)

    if not len(slots):
        filled = Filled(np.empty(0), np.empty(0, bool))
    elif options.method == "window":
        values = bagged_trees(series, slots, options.seed)
        filled = Filled(values, np.zeros(len(slots), bool), FillMethod.TREES)
    else:
        gap_lengths = np.repeat(_gap_lengths(faults), faults.lengths)
        too_long = gap_lengths > longest_fillable(len(screened.series.values))
        if estimate is not None:  # a regression is not trusted for longer than it was learnt
            estimate[slots[gap_lengths > np.count_nonzero(series.good)]] = np.nan
        filled = _filled(screened, series, slots, too_long, estimate, options.seed)
        filled = _following_kept_events(filled, series, faults, slots)

    offsets = screened.grid[slots] - filled.values
    high, low = (reduced(pick, offsets, faults.lengths) for pick in (np.fmax, np.fmin))
    with np.errstate(over="ignore"):
        sizes = np.ldexp(np.where(high > -low, high, low), exponent)
        errors = {str(name): np.ldexp(error, exponent) for name, error in filled.errors.items()}
    readings = screened.grid[series.good]
    readings = np.ldexp(readings[sample(len(readings))], exponent)
    filled = replace(
        filled,
        values=_rounded_like(np.ldexp(filled.values, exponent), readings),
        errors={name: float(error) for name, error in errors.items() if np.isfinite(error)},
    )
    rows, sure = timeline.rows_of(ranks), np.repeat(faults.sure, faults.lengths)
    return Mended(
        series=screened.series,
        behaviour=screened.behaviour,
        order=timeline.rows,
        faults=faults,
        sizes=sizes,
        rows=rows,
        filled=filled,
        neighbours=tuple(map(_for_report, neighbours)),
        written_rows=rows[sure],
        written=filled.values[sure],
    )


def _with_neighbours(
    screened: Screened, neighbours: Sequence[Neighbour]
) -> tuple[Faults, Floats | None]:
    """The faults once the neighbours have been heard, and what they say of every slot."""
    faults = screened.faults.doubting(seen_by_neighbours(screened, neighbours))
    if screened.behaviour is not Behaviour.MEASUREMENT:
        return faults, None
    faults = faults.doubting(unproven(screened, faults, neighbours))
    if not neighbours:
        return faults, None
    others = [each.lined_up(each.screened.trusted) for each in neighbours]
    estimate = regression(screened.grid, screened.trusted, others)
    if peers := [others[at] for at in peers_among([each.correlation for each in neighbours])]:
        offsets = find_offsets(screened.grid, screened.trusted, estimate, peers)
        faults = Faults.joined([faults, offsets])
    return faults, estimate


def _filled(
    screened: Screened,
    series: GappedSeries,
    slots: Indices,
    too_long: Mask,
    estimate: Floats | None,
    seed: int,
) -> Filled:
    """Fills that stay where readings can be: on the circle, or in the range of the good ones."""
    readings, is_angle = series.values[series.good], screened.behaviour is Behaviour.ANGLE
    if is_angle:
        start, turn = circle_of(readings)
        series = replace(series, values=series.values.copy())
        series.values[series.good] = np.unwrap(readings, period=turn)
    filled = fill_by_trial(
        series, slots, too_long=too_long, estimate=estimate, behaviour=screened.behaviour, seed=seed
    )
    if is_angle:
        return replace(filled, values=(filled.values - start) % turn + start)
    return replace(filled, values=filled.values.clip(readings.min(), readings.max()))


def _following_kept_events(
    filled: Filled, series: GappedSeries, faults: Faults, slots: Indices
) -> Filled:
    """The fills, with a line across each gap that lies within an event which keeps its values."""
    is_kept = ~faults.sure & np.isin(faults.kind, EVENTS)
    touches_next = faults.stop[:-1] == faults.start[1:]
    follows_kept = np.append(False, is_kept[:-1] & touches_next)
    precedes_kept = np.append(is_kept[1:] & touches_next, False)
    is_gap = faults.sure & ~np.isin(faults.kind, EVENTS)
    is_inside = np.repeat(is_gap & follows_kept & precedes_kept, faults.lengths)
    is_inside &= np.isfinite(filled.values) & ~filled.by_neighbours
    if not is_inside.any():
        return filled
    good, values = series.good.copy(), filled.values.copy()
    good[slots[np.repeat(is_kept, faults.lengths)]] = True
    values[is_inside] = line(replace(series, good=good), slots[is_inside], anchors=1)
    return replace(filled, values=values)


def _rounded_like(fills: Floats, readings: Floats) -> Floats:
    """The fills to one decimal place more than the logger writes, if it rounds at all."""
    if np.abs(readings).max() < 2**53:  # a larger number has no decimals, and may overflow
        for decimals in range(MOST_DECIMALS):
            if (readings.round(decimals) == readings).all():
                return fills.round(decimals + 1)
    return fills


def _require_good(good: Mask, options: RepairOptions) -> None:
    if good.any():
        return
    if options.method == "window":
        raise UnfitSeries(
            "Every window is faulty, so there is nothing to fill from. Raise {threshold}.",
            threshold=Option("threshold"),
        )
    raise UnfitSeries("Every reading is faulty, so there is nothing to fill from.")


def _by_row(found: Faults, timeline: Timeline) -> Faults:
    """Give each row one fault: a sure one before a doubtful one, and then by its kind."""
    kinds = np.zeros(timeline.length, np.int8)  # negative where doubtful
    strengths = np.zeros(timeline.length, np.float32)
    for chosen, sign in ((~found.sure, -1), (found.sure, 1)):
        for kind in np.unique(found.kind[chosen])[::-1]:
            some = found[chosen & (found.kind == kind)]
            places = some.points()
            kinds[places] = sign * kind
            strengths[places] = np.repeat(some.strength.clip(max=MOST_STRENGTH), some.lengths)
    kinds, strengths = kinds[timeline.slots], strengths[timeline.slots]
    edges = np.flatnonzero(np.diff(kinds, prepend=np.int8(0), append=np.int8(0)))
    is_faulty = kinds[edges[:-1]] != 0
    start, stop = edges[:-1][is_faulty], edges[1:][is_faulty]
    strength = over(np.maximum, strengths, start, stop).astype(np.float64)
    return Faults(start, stop, np.abs(kinds[start]), strength)


def _gap_lengths(faults: Faults) -> Indices:
    """The length of the gap that each fault would leave, with the sure ones that it touches."""
    touching = (faults.start[1:] == faults.stop[:-1]) & faults.sure[1:] & faults.sure[:-1]
    gap = np.append(0, (~touching).cumsum())
    return np.asarray(np.bincount(gap, faults.lengths)[gap], np.intp)


def _for_report(neighbour: Neighbour) -> NeighbourSeries:
    """What a chart needs of a neighbour, without its grid."""
    screened = neighbour.screened
    faults = screened.faults
    unreal = faults[faults.sure & ~np.isin(faults.kind, (*EVENTS, FaultKind.MISSING))]
    is_unreal = unreal.mask(len(screened.grid))[screened.timeline.slots]
    rows = screened.timeline.rows_of(np.flatnonzero(is_unreal))
    return NeighbourSeries(screened.series, rows, neighbour.correlation)
