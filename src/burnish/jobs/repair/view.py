"""A repaired series at any zoom: one stretch of time, drawn in a bounded number of points."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

import numpy as np
import polars as pl

from burnish.jobs.repair.charts import (
    NEIGHBOUR_COLOURS,
    ORIGINAL,
    REPAIRED,
    Trace,
    curve,
    drawn_places,
    first_view,
    layout,
    neighbour_curve,
    shading,
    time_axis,
)
from burnish.messages import Message
from burnish.report.page import Chart
from burnish.signals.arrays import Floats, Indices, Mask, points, reduced
from burnish.signals.faults import FaultKind
from burnish.signals.mended import Mended

POINTS = 3000  # in each curve: about two for each pixel of a wide chart
MOST_MARKS = 60  # more would overlap, and could not be clicked
LEAST_CONTEXT = 60  # points on each side of a fault, to judge it by
FLAGGED, BAND = "#d9a404", "#d9a40426"
EPOCH = date(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class SeriesView:
    """Charts of one series. A window is a `range` of places in order of time."""

    repair: Mended

    @cached_property
    def axis(self) -> pl.Series:
        """Each place's time as Plotly takes it: a number, or a date and time without a zone."""
        axis = time_axis(self.repair)
        if axis.dtype in (pl.Time, pl.Duration):
            return axis.cast(pl.Duration("us")) + datetime.combine(EPOCH, datetime.min.time())
        if axis.dtype.is_temporal():
            return axis.cast(pl.Datetime("us")) if axis.dtype == pl.Date else _local(axis)
        return axis

    @property
    def whole(self) -> range:
        """The window of every reading."""
        return range(len(self.axis))

    def between(self, low: str | float, high: str | float) -> range:
        """The window between the ends of a zoomed Plotly axis, and a point beyond each."""
        ends = pl.Series([low, high], strict=False)
        if self.axis.dtype.is_temporal():
            ends = pl.Series(np.array([low, high], "datetime64[us]"))
        after_low = (self.axis >= ends[0]).arg_true()
        before_high = (self.axis <= ends[1]).arg_true()
        if after_low.is_empty() or before_high.is_empty():
            return self.whole
        return self._clipped(after_low[0] - 1, before_high[-1] + 2)

    def around(self, fault: int) -> range:
        """The window of one fault, with enough on both sides to judge it by."""
        start, stop = int(self.repair.faults.start[fault]), int(self.repair.faults.stop[fault])
        margin = max(LEAST_CONTEXT, 2 * (stop - start))
        return self._clipped(start - margin, stop + margin)

    def chart(self, window: range, chosen: int | None = None, neighbours: bool = True) -> Chart:
        """The readings, the repair and the fills on offer, under a mark for each fault.

        Every peak is kept at every zoom. A mark's `customdata` is its fault's number, and the
        `chosen` fault is shaded.
        """
        repair, faults = self.repair, self.repair.faults
        seen = np.flatnonzero((faults.stop > window.start) & (faults.start < window.stop))
        start = faults.start[seen].clip(window.start) - window.start
        stop = faults.stop[seen].clip(max=window.stop) - window.start
        rows, axis = self._rows[window.start : window.stop], self.axis[window.start : window.stop]
        original, repaired = repair.series.values[rows], repair.values[rows]
        offered = self._offered[rows]

        def drawn(name: Message, values: Floats, colour: str) -> Trace:
            places = drawn_places(values, start, stop, POINTS)
            return curve(name, axis[places], values[places], colour)

        traces = self._neighbours(rows, axis) if neighbours else []
        traces.append(drawn(Message("as recorded"), original, ORIGINAL))
        result = drawn(Message("as repaired"), repaired, REPAIRED)
        is_close = len(window) <= POINTS  # from afar, a bold line or the fills would hide the rest
        traces.append(result | {"line": {"color": REPAIRED, "width": 1.8 if is_close else 1}})
        is_chosen = chosen is not None and chosen in seen
        if np.isfinite(offered).any() and (is_close or is_chosen):
            fill = drawn(Message("if mended"), offered, FLAGGED)
            traces.append(fill | {"mode": "markers", "marker": {"color": FLAGGED, "size": 5}})
        if is_chosen:
            one = faults[np.array([chosen])]
            band = shading(FaultKind(one.kind[0]), self.axis, one.start, one.stop)
            traces.append(band | {"showlegend": False, "fillcolor": BAND, "line": {"color": BAND}})
        traces.append(self._marks(seen, window))

        view = None
        if np.isfinite(repaired).any():
            view = first_view(np.append(original[points(start, stop)], offered), repaired)
        return Chart(traces, self._layout(axis, view))

    def _layout(self, axis: pl.Series, view: list[float] | None) -> dict[str, object]:
        """Only time zooms, and the readings' axis follows it, with headroom for the marks."""
        if view:
            view = [view[0], view[1] + 0.08 * (view[1] - view[0])]
        plan = layout(self.repair, view)
        plan["yaxis2"]["fixedrange"] = True
        plan["xaxis"]["range"] = [axis.min(), axis.max()]
        if time_axis(self.repair).dtype in (pl.Time, pl.Duration):
            plan["xaxis"] |= {"tickformat": "%H:%M:%S", "hoverformat": "%H:%M:%S"}
        return plan

    def _neighbours(self, rows: Indices, axis: pl.Series) -> list[Trace]:
        """Faint curves, moved to this series' level in the window so that they stay in view."""
        places = np.arange(0, len(rows), -(-len(rows) // (POINTS // 2)))
        level = _median(self.repair.values[rows[places]])
        traces = []
        for neighbour, colour in zip(self.repair.neighbours, NEIGHBOUR_COLOURS, strict=False):
            trace = neighbour_curve(self.repair, neighbour, rows[places], axis[places], colour)
            traces.append(trace | {"y": trace["y"] - _median(trace["y"]) + level, "opacity": 0.5})
        return traces

    def _marks(self, seen: Indices, window: range) -> Trace:
        """A mark for each fault. Of those that would overlap, one that is not mended stands."""
        faults = self.repair.faults
        middles = ((faults.start + faults.stop - 1)[seen] // 2).clip(window.start, window.stop - 1)
        is_mended = self._is_mended[seen]
        slots = (middles - window.start) * MOST_MARKS // len(window)
        order = np.lexsort((is_mended, slots))
        kept = order[np.unique(slots[order], return_index=True)[1]]
        colours = np.where(is_mended[kept], REPAIRED, FLAGGED)
        return {
            "x": self.axis[middles[kept]].to_list(),
            "y": [0.97] * len(kept),
            "customdata": seen[kept],
            "mode": "markers",
            "marker": {"symbol": "triangle-down", "size": 12, "color": colours},
            "text": [FaultKind(kind).label for kind in faults.kind[seen[kept]]],
            "hoverinfo": "text",
            "showlegend": False,
            "cliponaxis": False,
            "name": "faults",
        }

    def _clipped(self, start: int, stop: int) -> range:
        return range(max(start, 0), min(stop, len(self.axis)))

    @cached_property
    def _rows(self) -> Indices:
        return np.arange(len(self.repair.values))[self.repair.order]

    @cached_property
    def _is_mended(self) -> Mask:
        if not len(self.repair.faults):
            return np.zeros(0, bool)
        return reduced(np.maximum, self.repair.changed, self.repair.faults.lengths)

    @cached_property
    def _offered(self) -> Floats:
        """The fills of the faults that are not mended, and NaN everywhere else."""
        offered = np.full(len(self.repair.values), np.nan)
        unchanged = ~self.repair.changed
        offered[self.repair.rows[unchanged]] = self.repair.filled.values[unchanged]
        return offered


def _median(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else 0.0


def _local(times: pl.Series) -> pl.Series:
    return times.dt.replace_time_zone(None).cast(pl.Datetime("us"))
