"""The table and the chart that compare the methods."""

from typing import Any

import polars as pl

from burnish.messages import Joined, Message
from burnish.odds.comparison import MethodScores
from burnish.odds.scores import Z
from burnish.report.page import Block, Chart, Table, Text


def calibration_chart(comparison: MethodScores, chosen: str) -> Chart:
    """How often outcomes happened against how likely they were said to be."""
    guide = {"color": "#adb5bd", "dash": "dot"}
    traces: list[dict[str, Any]] = [
        {
            "x": [0, 1],
            "y": [0, 1],
            "mode": "lines",
            "line": guide,
            "showlegend": False,
            "hoverinfo": "skip",
        }
    ]
    shown = {chosen, comparison.scores["method"][0]}
    for name, curve in comparison.curves.items():
        bars = {
            "array": curve.high - curve.observed,
            "arrayminus": curve.observed - curve.low,
            "thickness": 1,
        }
        visible = True if name in shown else "legendonly"
        traces.append(
            {
                "name": name,
                "x": curve.predicted,
                "y": curve.observed,
                "error_y": bars,
                "visible": visible,
            }
        )
    layout = {
        f"{axis}axis": {"title": {"text": title}, "range": [0, 1], "tickformat": ".0%"}
        for axis, title in (
            ("x", Message("implied probability")),
            ("y", Message("how often it happened")),
        )
    }
    caption = Message("True probabilities lie on the dotted line. Bars are 95% intervals.")
    return Chart(traces, {**layout, "height": 480}, caption)


def findings(comparison: MethodScores) -> list[Block]:
    """The table of scores, and whether their differences mean anything."""
    rows = []
    for method, log_loss, brier, behind, error, refused in comparison.scores.rows():
        figures = ["", "", ""]
        if log_loss is not None:
            figures = [f"{log_loss:.5f}", f"{brier:.5f}", f"{behind:.5f} ± {Z * error:.5f}"]
        rows.append((method, *figures, refused))
    header = [
        Message("Method"),
        Message("Log loss"),
        Message("Brier"),
        Message("Behind the best"),
        Message("Refused"),
    ]
    caption = Message.plural(
        "Scores on {count:,} market; lower is better",
        "Scores on {count:,} markets; lower is better",
        count=comparison.markets,
    )
    worse = comparison.scores.filter(pl.col("behind") > Z * pl.col("behind_error"))["method"]
    verdict = Message("No method is behind the best by more than chance.")
    if len(worse):
        verdict = Message("Clearly behind the best: {methods}.", methods=Joined(worse))
    return [Table(header, rows, caption), Text(verdict)]
