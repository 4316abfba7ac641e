"""The charts of a model's report."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from unicodedata import east_asian_width

import numpy as np

from burnish.messages import Message, Words
from burnish.report.page import Block, Chart
from burnish.scoring.assessment import Assessment
from burnish.scoring.target import Label, TargetSpec

SHOWN_COLUMNS = 20
LABELLED_CLASSES = 15  # a larger matrix has no room for its counts
LABEL_WIDTH = 24  # letters; longer labels would take the room of the chart itself
LETTERS_ACROSS = 60  # of labels that fit side by side under a matrix
SHADES = [[0, "#f6e3d3"], [1, "#8c3b10"]]
GUIDE = {
    "mode": "lines",
    "line": {"color": "#6c757d", "dash": "dot", "width": 1},
    "hoverinfo": "skip",
}


def importance_chart(importance: Mapping[str, float]) -> Chart:
    """A bar for each of the leading columns."""
    names = list(importance)[:SHOWN_COLUMNS]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": short_names(names, 2 * LABEL_WIDTH),
        "x": [importance[name] for name in names],
        "hovertemplate": hover("%{y}: %{x:.1%}"),
    }
    layout = {
        "height": 110 + 24 * len(names),
        "xaxis": {
            "tickformat": ".0%",
            "title": {"text": Message("Share of what the model relies on")},
        },
        "yaxis": {"type": "category", "autorange": "reversed", "dtick": 1, "ticklabelstandoff": 6},
    }
    caption = Message(
        "How far the predictions move when one column is shuffled. This shows what the model "
        "relies on, not what causes what, and columns that say the same thing share their credit."
    )
    return Chart([bars], layout, caption)


def error_blocks(target_spec: TargetSpec, assessment: Assessment) -> list[Block]:
    """The confusion matrix and the calibration, or predicted against actual."""
    if target_spec.classes:
        return [_confusion(target_spec, assessment), _calibration(target_spec, assessment)]
    return [_against_actual(target_spec, assessment)]


def _confusion(target_spec: TargetSpec, assessment: Assessment) -> Chart:
    """Labels that would not fit side by side are numbered, and only the numbers go underneath."""
    labels, counts = [str(label) for label in target_spec.classes], assessment.counts
    across = names = short_names(labels)
    if short_names(labels, max(LETTERS_ACROSS // len(labels), 2)) != labels:
        names = _numbered([_cut(label, LABEL_WIDTH) for label in labels])
        across = [str(number + 1) for number in range(len(labels))]
    cells = {
        "type": "heatmap",
        "x": across,
        "y": names,
        "z": counts / counts.sum(axis=1, keepdims=True).clip(1),
        "text": counts,
        "customdata": [[_cut(label, 3 * LABEL_WIDTH)] * len(labels) for label in labels],
        "texttemplate": "%{text:,}" if len(names) <= LABELLED_CLASSES else "",
        "hovertemplate": hover(
            Message("Actual %{customdata}<br>Predicted %{x}<br>%{text:,} rows (%{z:.0%})")
        ),
        "colorscale": [[0, "#fdfaf6"], SHADES[1]],
        "showscale": False,
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
    }
    layout = {
        "height": min(700, 240 + 30 * len(names)),
        "xaxis": {"type": "category", "title": {"text": Message("Predicted")}, "showgrid": False},
        "yaxis": {
            "type": "category",
            "title": {"text": Message("Actual")},
            "showgrid": False,
            "autorange": "reversed",
        },
    }
    return Chart(
        [cells],
        layout,
        Message("Rows by their actual and predicted class. Those on the diagonal are right."),
    )


def short_names(labels: Sequence[Label], width: int = LABEL_WIDTH) -> list[str]:
    """Long labels are cut, and numbered if that makes any two alike."""
    short = [_cut(str(label), width) for label in labels]
    return _numbered(short) if len(set(short)) < len(short) else short


def _numbered(names: Sequence[str]) -> list[str]:
    return [f"{number}. {name}" for number, name in enumerate(names, 1)]


def _cut(text: str, width: int) -> str:
    """Text on one line, no wider than so many Latin letters. A Chinese character is two."""
    text = " ".join(text.split())
    ends = list(accumulate(1 + (east_asian_width(char) in "WF") for char in text))
    return text if not ends or ends[-1] <= width else text[: bisect_left(ends, width)] + "…"


def _calibration(target_spec: TargetSpec, assessment: Assessment) -> Chart:
    said, happened, counts = assessment.calibration.T
    dots = {
        "mode": "markers",
        "x": said,
        "y": happened,
        "text": counts,
        "marker": {"size": 6 + 18 * np.sqrt(counts / counts.max()), "color": SHADES[1][1]},
        "hovertemplate": hover(Message("Said %{x:.0%}, happened %{y:.0%}<br>%{text:,} rows")),
    }
    if target_spec.task == "binary":
        positive = target_spec.classes[target_spec.positive]
        title = Message('Probability given to "{label}"', label=_cut(str(positive), LABEL_WIDTH))
    else:
        title = Message("Probability given to the likeliest class")
    axis = {"tickformat": ".0%", "range": [-0.04, 1.04]}
    layout = {
        "showlegend": False,
        "xaxis": axis | {"title": {"text": title}},
        "yaxis": axis | {"title": {"text": Message("How often it was so")}},
    }
    caption = Message(
        "Calibration: on the dotted line, what is given 70% happens 70% of the time. Larger dots "
        "hold more rows."
    )
    return Chart([GUIDE | {"x": [0, 1], "y": [0, 1]}, dots], layout, caption)


def _against_actual(target_spec: TargetSpec, assessment: Assessment) -> Chart:
    edges, counts = assessment.edges, assessment.counts
    down, across = np.nonzero(counts)
    middles, rows = (edges[1:] + edges[:-1]) / 2, counts[down, across]
    depth = np.log(rows + 1) / np.log(rows.max() + 1)
    dots = {
        "mode": "markers",
        "x": middles[across],
        "y": middles[down],
        "text": rows,
        "marker": {
            "size": 4 + 6 * depth,
            "color": depth,
            "colorscale": [[0, "#dfa77e"], SHADES[1]],
            "line": {"width": 0},
        },
        "hovertemplate": hover(
            Message("Predicted about %{x:,.4~r}<br>Actual about %{y:,.4~r}<br>%{text:,} rows")
        ),
    }
    layout = {
        "height": 560,
        "showlegend": False,
        "xaxis": {"title": {"text": Message("Predicted {target}", target=target_spec.name)}},
        "yaxis": {"title": {"text": Message("Actual {target}", target=target_spec.name)}},
    }
    caption = Message(
        "A perfect model has every row on the dotted line. Larger, darker dots hold more rows, "
        "and the most extreme rows are drawn at the edge."
    )
    return Chart([GUIDE | {"x": edges[[0, -1]], "y": edges[[0, -1]]}, dots], layout, caption)


def hover(template: Words) -> str:
    """A Plotly hover template, without the box that names the trace."""
    return f"{template}<extra></extra>"
