"""A repair's charts: each whole curve, and doubtful events beside the neighbouring sensors."""

from typing import Any

import numpy as np
import polars as pl

from burnish.messages import Message, Words
from burnish.report.page import Chart
from burnish.signals.arrays import Floats, Indices, points, reduced
from burnish.signals.faults import FaultKind
from burnish.signals.mended import Mended, NeighbourSeries
from burnish.signals.scale import sample

BESIDE = 20  # points drawn on each side of a fault, where there is room
EVENT_CHARTS = 3  # for each series
EVENT_POINTS = 1000  # in each curve of one
VIEW = 5  # times the repaired range: a code further out would flatten everything else
ORIGINAL, REPAIRED = "#b4561f", "#2a6f97"
NEIGHBOUR_COLOURS = ("#495057", "#4c956c", "#8e5ea2", "#3aa6a6")
COLOURS = {
    FaultKind.MISSING: "#868e96",
    FaultKind.OUT_OF_RANGE: "#5f3dc4",
    FaultKind.CODE: "#343a40",
    FaultKind.DROPOUT: "#8e5ea2",
    FaultKind.PULSE: "#4c956c",
    FaultKind.STUCK: "#3aa6a6",
    FaultKind.SHIFT: "#d9a404",
    FaultKind.BURST: "#e8590c",
    FaultKind.SPIKE: "#c2456b",
    FaultKind.OFFSET: "#1c7ed6",
    FaultKind.DRIFT: "#74b816",
    FaultKind.WINDOW: "#d9a404",
}
Trace = dict[str, Any]


def series_chart(repair: Mended, budget: int) -> Chart:
    """The original and the repaired curve in about `budget` points each, with the faults shaded."""
    original, repaired = repair.series.values[repair.order], repair.values[repair.order]
    faults, axis = repair.faults, time_axis(repair)
    traces = []
    for name, values, colour in (
        (Message("original"), original, ORIGINAL),
        (Message("repaired"), repaired, REPAIRED),
    ):
        places = drawn_places(values, faults.start, faults.stop, budget)
        traces.append(curve(name, axis[places], values[places], colour))
    for kind in map(FaultKind, np.unique(faults.kind)):
        some = faults[faults.kind == kind]
        start, stop = _merged(some.start, some.stop, apart=BESIDE * len(original) // budget)
        traces.append(shading(kind, axis, start, stop))
    caption = Message("Drag to zoom, and double-click to zoom out.")
    if len(original) > budget:
        caption = Message(
            "Drag to zoom, and double-click to zoom out. A series this long is drawn by the "
            "highest and lowest point of each short stretch."
        )
    view = first_view(original[faults.points()], repaired)
    return Chart(traces, layout(repair, view), caption)


def event_charts(repair: Mended) -> list[Chart]:
    """The largest events that were only flagged, each with what the neighbours read meanwhile."""
    is_doubtful = ~reduced(np.maximum, repair.changed, repair.faults.lengths)
    if not (repair.neighbours and is_doubtful.any()):
        return []
    doubtful = np.flatnonzero(is_doubtful)
    # A long gap has no fill, and so no size. It comes first.
    sizes = np.nan_to_num(np.abs(repair.sizes[doubtful]), nan=np.inf)
    largest = doubtful[np.argsort(-sizes, kind="stable")[:EVENT_CHARTS]]
    return [_event_chart(repair, fault) for fault in np.sort(largest)]


def drawn_places(values: Floats, start: Indices, stop: Indices, budget: int) -> Indices:
    """At most about `budget` places that keep every peak, and the first faults in full detail."""
    if len(values) <= budget:
        return np.arange(len(values))
    size = -(-len(values) // (budget // 4))
    peaks = []
    for first in range(0, len(values), size):
        part = values[first : first + size]
        blank = ~np.isfinite(part)
        peaks += [first + np.where(blank, -np.inf, side).argmax() for side in (part, -part)]
    has_room = (stop - start + 2 * BESIDE).cumsum() <= budget // 2
    detail = points(start[has_room] - BESIDE, stop[has_room] + BESIDE)
    return np.unique(np.concatenate([peaks, detail]).clip(0, len(values) - 1))


def _event_chart(repair: Mended, fault: int) -> Chart:
    event, axis = repair.faults[np.array([fault])], time_axis(repair)
    margin = max(2 * BESIDE, int(event.lengths[0]))
    first, last = max(event.start[0] - margin, 0), min(event.stop[0] + margin, len(axis))
    shown = first + np.union1d(sample(last - first, EVENT_POINTS), event.start - first)
    rows = np.arange(len(repair.values))[repair.order][shown]
    own = curve(repair.series.name, axis[shown], repair.values[rows], ORIGINAL)
    traces = [own | {"line": {"color": ORIGINAL, "width": 2.5}}]
    for neighbour, colour in zip(repair.neighbours, NEIGHBOUR_COLOURS, strict=False):
        traces.append(neighbour_curve(repair, neighbour, rows, axis[shown], colour))
    kind = FaultKind(event.kind[0])
    traces.append(shading(kind, axis, event.start, event.stop))
    caption = Message(
        "A doubtful {kind} from {start}, beside the neighbouring sensors. They are drawn to this "
        "one's scale; point at a curve for its own reading.",
        kind=kind.label,
        start=axis[int(event.start[0])],
    )
    return Chart(traces, layout(repair, None), caption)


def neighbour_curve(
    repair: Mended, neighbour: NeighbourSeries, rows: Indices, x: pl.Series, colour: str
) -> Trace:
    """A neighbour at the times of these `rows`, with the repaired series' median and spread."""
    own, other = repair.series, neighbour.series
    values = other.values.astype(np.float64)
    values[neighbour.faulty_rows] = np.nan
    if other.group == own.group or other.ticks is None or own.ticks is None:
        readings = values[rows]
    else:
        order = np.argsort(other.ticks)[: np.isfinite(other.ticks).sum()]
        readings = np.interp(own.ticks[rows], other.ticks[order], values[order], np.nan, np.nan)
    with np.errstate(all="ignore"):  # what overflows is not drawn
        (own_centre, own_spread), (centre, spread) = _scale(repair.values), _scale(values)
        standardised = np.sign(neighbour.correlation) * (readings - centre) / spread
        drawn = curve(other.name, x, own_centre + own_spread * standardised, colour)
    return drawn | {"customdata": readings, "hovertemplate": "%{customdata:.6~g}"}


def _scale(values: Floats) -> tuple[float, float]:
    """The median, and a spread that a few wild readings do not change."""
    values = values[np.isfinite(values)]
    low, centre, high = np.quantile(values[sample(len(values))], [0.02, 0.5, 0.98])
    return centre, high - low or np.ptp(values) or 1.0


def time_axis(repair: Mended) -> pl.Series:
    """Each point's time, or else its row, in order of time."""
    times = repair.series.times
    return pl.int_range(len(repair.values), eager=True) if times is None else times[repair.order]


def curve(name: Words, x: pl.Series, values: Floats, colour: str) -> Trace:
    """A thin line on the axis of the readings."""
    return {
        "name": name,
        "x": x.to_list(),
        "y": pl.Series(values, dtype=pl.Float64).round_sig_figs(9).to_numpy(),
        "mode": "lines",
        "line": {"color": colour, "width": 1},
        "yaxis": "y2",
    }


def shading(kind: FaultKind, axis: pl.Series, start: Indices, stop: Indices) -> Trace:
    """A band of full height over each stretch."""
    left, right = axis[(start - 1).clip(0)], axis[stop.clip(max=len(axis) - 1)]
    corners = [(one, one, other, other, None) for one, other in zip(left, right, strict=True)]
    colour = f"{COLOURS[kind]}40"
    return {
        "name": kind.label,
        "x": [corner for band in corners for corner in band],
        "y": [0, 1, 1, 0, None] * len(start),
        "mode": "lines",
        "hoverinfo": "skip",
        "fill": "toself",
        "fillcolor": colour,
        "line": {"color": colour, "width": 1},
    }


def layout(repair: Mended, view: list[float] | None) -> dict[str, Any]:
    """The shading has a hidden axis of its own, under that of the curves."""
    times = repair.series.times
    curves = {"overlaying": "y", "tickmode": "auto", "automargin": True, "zeroline": False}
    return {
        "xaxis": {"title": {"text": Message("row") if times is None else times.name}},
        "yaxis": {"range": [0, 1], "visible": False, "fixedrange": True},
        "yaxis2": curves | ({"range": view} if view else {}),
    }


def _merged(start: Indices, stop: Indices, apart: int) -> tuple[Indices, Indices]:
    """Join the stretches that begin too close together to be told apart on a screen."""
    opens = np.diff(start // max(apart, 1), prepend=-1) > 0
    return start[opens], stop[np.append(opens[1:], True)]


def first_view(faulty: Floats, repaired: Floats) -> list[float] | None:
    """The range of the repaired curve, and of the faulty readings that lie near it."""
    low, high = float(np.nanmin(repaired)), float(np.nanmax(repaired))
    reach = VIEW * (high - low)
    near = faulty[np.isfinite(faulty) & (faulty >= low - reach) & (faulty <= high + reach)]
    low, high = float(near.min(initial=low)), float(near.max(initial=high))
    margin = 0.05 * (high - low) or 1
    return [low - margin, high + margin] if np.isfinite(margin) else None
