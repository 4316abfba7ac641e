"""The scree plot, the score plots and the biplot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cells.text import as_text
from burnish.features.dense import BLANK, OTHER, Floats, coded
from burnish.jobs.project.samples import Samples
from burnish.messages import Message
from burnish.projection.summary import Axes
from burnish.report.page import Chart

MOST_POINTS = 4000  # more only hide one another, and make the page slow
COLOURS, SYMBOLS = 8, ("circle", "diamond")  # the report's palette, used once for each symbol
MOST_BARS, ARROWS, LABEL_LENGTH = 20, 8, 24
INK, GREY = "#1f2933", "#b8c0c8"
VIEW = {"aspectmode": "cube", "camera": {"eye": {"x": 1.6, "y": 1.6, "z": 1.1}}}  # fits a phone
SHARE, CUMULATIVE = Message("Share"), Message("Cumulative")
Trace = dict[str, Any]


def scree(axes: Axes, whole: Message) -> Chart:
    """Each component's share as a bar, under the running total."""
    shares = axes.shares[:MOST_BARS]
    both = {"x": axes.names[:MOST_BARS], "hovertemplate": "%{x}: %{y:.1%}<extra></extra>"}
    return Chart(
        [
            both | {"type": "bar", "name": SHARE, "y": shares},
            both | {"mode": "lines+markers", "name": CUMULATIVE, "y": shares.cumsum()},
        ],
        {"yaxis": {"tickformat": ".0%", "range": [0, 1.05]}, "height": 340},
        Message("The scree plot: each component's share of the {whole}.", whole=whole),
    )


@dataclass(frozen=True)
class Points:
    """The samples that are drawn, in groups that share a look."""

    axes: Axes
    scores: Floats
    hovers: NDArray[Any]
    groups: list[tuple[NDArray[np.intp], Trace]]
    legend: str
    rows: NDArray[np.intp]  # which samples they are

    @classmethod
    def of(cls, samples: Samples, axes: Axes) -> Self:
        """All the samples, or a random few thousand with the most extreme among them."""
        scores, count = axes.scores[:, :3], len(axes.scores)
        drawn = np.random.default_rng(0).permutation(count)[:MOST_POINTS]
        rows = np.unique(np.concatenate([drawn, scores.argmin(axis=0), scores.argmax(axis=0)]))
        group = None if samples.group is None else samples.group.gather(rows)
        parts = [] if samples.numbers is None else [_row_labels(samples.numbers.gather(rows))]
        parts += [as_text(cells.gather(rows)) for cells in samples.labels.get_columns()[:2]]
        parts += [] if group is None else [as_text(group)]
        cut = [part.str.head(2 * LABEL_LENGTH) for part in parts]
        hovers = np.array([" · ".join(filter(None, row)) for row in zip(*cut, strict=True)], object)
        digits = 4 - int(np.log10(np.abs(scores).max(axis=0).min()))
        groups = _groups(group, len(rows), classes=axes.prefix == "LD")
        legend = "" if group is None or len(groups) == 1 else group.name
        return cls(axes, scores[rows].round(digits), hovers, groups, legend, rows)

    def score_plots(self) -> list[Chart]:
        """The first two axes, then the first three. A lone axis is drawn as histograms."""
        total, width = len(self.axes.scores), self.scores.shape[1]
        caption = Message("Each point is a sample; point at one to see its row.")
        if width == 1:
            caption = Message("The samples along the only axis that there is.")
        if len(self.scores) < total:
            caption = Message(
                "{caption} {drawn:,} of the {total:,} are drawn.",
                caption=caption,
                drawn=len(self.scores),
                total=total,
            )
        if width == 1:
            return [self._histograms(caption)]
        flat = Chart(
            self._traces(2),
            self._layout(xaxis=self._axis(0), yaxis=self._axis(1)),
            caption,
        )
        if width == 2:
            return [flat]
        scene = {f"{letter}axis": self._axis(axis) for axis, letter in enumerate("xyz")}
        layout = self._layout(scene=scene | VIEW, margin={"l": 0, "r": 0, "b": 0})
        return [
            flat,
            Chart(self._traces(3), layout, Message("The first three axes. Drag to turn them.")),
        ]

    def biplot(self, features: Sequence[str]) -> Chart:
        """The samples, faintly, under an arrow for each of the leading features."""
        covariances = self.axes.covariances[:2]
        strongest = np.argsort(-np.hypot(*covariances), kind="stable")[:ARROWS]
        tips = covariances[:, strongest].T / np.hypot(*covariances).max()
        extent = np.quantile(np.abs(self.scores[:, :2]), 0.99, axis=0, method="higher")
        near = (np.abs(self.scores[:, :2]) <= 2 * extent).all(axis=1)  # outliers would crowd it
        tips = tips * extent
        labels = [_label(features[at], tip) for at, tip in zip(strongest, tips, strict=True)]
        arrow = {"ax": 0, "ay": 0, "axref": "x", "ayref": "y", "arrowhead": 2, "arrowcolor": INK}
        arrows = [arrow | {"x": x, "y": y, "arrowwidth": 1.3, "text": ""} for x, y in tips]
        _spread(labels, gap=0.11 * float(extent[1]))
        layout = self._layout(xaxis=self._axis(0), yaxis=self._axis(1), annotations=arrows + labels)
        bulk = replace(self, scores=np.where(near[:, None], self.scores, np.nan))
        return Chart(
            [trace | {"opacity": 0.45} for trace in bulk._traces(2)],
            layout,
            Message(
                "The biplot. A column grows in the direction of its arrow, and columns whose "
                "arrows point the same way rise together."
            ),
        )

    def raw_plot(
        self, features: Sequence[str], values: Floats, spans: Floats, units: Floats
    ) -> Chart:
        """Two or three columns as they were given, under a line for each component.

        `values` has the drawn samples, and `spans` each line's ends: (components, 2, columns).
        `units` is what each column was divided by.
        """
        width = len(features)
        lines = [
            dict(zip("xyz", ends.T, strict=False))
            | {
                "type": "scatter" if width == 2 else "scatter3d",
                "mode": "lines+text",
                "text": ["", name],
                "textposition": "top center",
                "line": {"color": INK, "width": 2 * (width - 1)},
                "hoverinfo": "skip",
                "showlegend": False,
            }
            for name, ends in zip(self.axes.names, spans, strict=False)
        ]
        titles: dict[str, Trace] = {
            f"{letter}axis": {"title": {"text": name[:LABEL_LENGTH]}}
            for letter, name in zip("xyz", features, strict=False)
        }
        if width == 2:
            # In the units of the analysis the lines are at right angles, so draw them in those.
            titles["yaxis"] |= {"scaleanchor": "x", "scaleratio": units[0] / units[1]}
            layout = self._layout(**titles)
        else:
            layout = self._layout(scene=titles | VIEW, margin={"l": 0, "r": 0, "b": 0})
        caption = Message(
            "The components over the raw points. Each line runs two standard deviations either "
            "side of the mean."
        )
        return Chart([*replace(self, scores=values)._traces(width), *lines], layout, caption)

    def _traces(self, dimensions: int) -> list[Trace]:
        size = (8 if len(self.scores) < 300 else 5) * (1 if dimensions == 2 else 0.55)
        return [
            look
            | dict(zip("xyz", self.scores[rows, :dimensions].T, strict=False))
            | {
                "type": "scatter" if dimensions == 2 else "scatter3d",
                "mode": "markers",
                "marker": look["marker"] | {"size": size, "opacity": 0.75},
                "text": self.hovers[rows],
                "hovertemplate": "%{text}<extra></extra>",
            }
            for rows, look in self.groups
        ]

    def _histograms(self, caption: Message) -> Chart:
        bars = {"type": "histogram", "opacity": 0.65, "bingroup": "scores"}
        traces = [
            bars | look | {"x": self.scores[rows, 0], "marker": {}} for rows, look in self.groups
        ]
        counts = {"title": {"text": Message("Samples")}}
        layout = self._layout(barmode="overlay", xaxis=self._axis(0), yaxis=counts)
        return Chart(traces, layout, caption)

    def _axis(self, axis: int) -> Trace:
        return {"title": {"text": f"{self.axes.names[axis]} ({self.axes.shares[axis]:.1%})"}}

    def _layout(self, **parts: Any) -> Trace:
        legend = {"title": {"text": self.legend}, "itemsizing": "constant"}
        return {"height": 520, "showlegend": bool(self.legend), "legend": legend} | parts


def _row_labels(numbers: pl.Series) -> pl.Series:
    return pl.Series([str(Message("Row {number}", number=number)) for number in numbers])


def _groups(
    group: pl.Series | None, count: int, classes: bool
) -> list[tuple[NDArray[np.intp], Trace]]:
    """The rows of each colour, with its look. A measurement is one group on a colour scale."""
    if group is None:
        return [(np.arange(count), {"name": "", "marker": {}})]
    if group.dtype.is_numeric() and group.n_unique() > COLOURS and not classes:
        values = group.cast(pl.Float64).to_numpy()
        low, high = np.nanquantile(values, [0.02, 0.98])  # or one outlier takes the whole scale
        bar = {"title": {"text": group.name, "side": "right"}, "thickness": 12}
        scale = {"colorscale": "Viridis", "cmin": low, "cmax": high, "colorbar": bar}
        return [(np.arange(count), {"name": "", "marker": scale | {"color": values}})]
    plain = as_text(group) if group.dtype.is_float() else group
    codes, names = coded(plain, COLOURS * len(SYMBOLS))
    groups: list[tuple[NDArray[np.intp], Trace]] = []
    for code in np.argsort(-np.bincount(codes), kind="stable"):  # small groups are drawn on top
        grey = names[code] in (BLANK, OTHER)
        marker = {"color": GREY} if grey else {"symbol": SYMBOLS[len(groups) // COLOURS % 2]}
        look = {"name": names[code][:LABEL_LENGTH], "legendrank": code, "marker": marker}
        groups.append((np.flatnonzero(codes == code), look))
    return groups


def _label(name: str, tip: Floats) -> Trace:
    return {
        "text": name[:LABEL_LENGTH],
        "x": tip[0],
        "y": tip[1],
        "xanchor": "left" if tip[0] > 0 else "right",
        "showarrow": False,
        "bgcolor": "rgba(255,255,255,0.75)",
        "font": {"size": 12},
    }


def _spread(labels: list[Trace], gap: float) -> None:
    """Move labels on the same side apart, from the middle outwards, so that each can be read."""
    for side in ("left", "right"):
        side_labels = sorted(
            (label for label in labels if label["xanchor"] == side), key=lambda a: a["y"]
        )
        middle = len(side_labels) // 2
        for at in range(middle + 1, len(side_labels)):
            side_labels[at]["y"] = max(side_labels[at]["y"], side_labels[at - 1]["y"] + gap)
        for at in reversed(range(middle)):
            side_labels[at]["y"] = min(side_labels[at]["y"], side_labels[at + 1]["y"] - gap)
