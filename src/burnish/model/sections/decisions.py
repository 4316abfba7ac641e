"""How far down a ranked list to go: lift, precision and recall, and profit."""

from typing import Any

import numpy as np

from burnish.messages import Message, Words
from burnish.model.charts import GUIDE, hover
from burnish.model.options import Stakes
from burnish.report.page import Block, Chart, Section, Table, Text, shown
from burnish.scoring.ranking import Ranking
from burnish.scoring.target import Label, TargetSpec

TABLED_SHARES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0)
# With no stakes given, profit is drawn for gains that these shares of the average row would repay.
EXAMPLE_BREAK_EVENS = (2.0, 1.0, 0.5)
LEAST_EXAMPLE_GAIN = 1.5  # times the cost


def decision_sections(
    target_spec: TargetSpec, ranking: Ranking | None, stakes: Stakes
) -> list[Section]:
    """The section for two classes, and for a number if there is a gain."""
    heading, blocks = Message("Which rows to act on"), []
    if ranking and stakes.gain:
        blocks = [Text(profit_words(ranking, stakes)), _profit(ranking, stakes)]
    elif stakes.gain:
        lacking = Message(
            "Profit is shown only for a model of two classes or of a number, fitted by this "
            "version of burnish."
        )
        blocks = [Text(lacking, warning=True)]
    if ranking and target_spec.classes and ranking.outcomes[-1]:
        label = target_spec.classes[target_spec.positive]
        blocks += [] if stakes.gain else [_example_profits(ranking, label)]
        blocks += [_lift(ranking, label), _by_threshold(ranking, label), _table(ranking, label)]
    return [Section(heading, blocks)] if blocks else []


def profit_words(ranking: Ranking, stakes: Stakes) -> Message:
    """What following the model's advice would have brought, beside acting on every row."""
    gain, cost = float(stakes.gain or 0), float(stakes.cost or 0)
    chosen, profit = ranking.advised(gain, cost)
    if not chosen:
        return Message(
            "At a gain of {gain} and a cost of {cost}, hardly any row is worth acting on.",
            gain=shown(gain),
            cost=shown(cost),
        )
    return Message(
        "At a gain of {gain} and a cost of {cost}, acting on the best {chosen:,} of the {rows:,} "
        "rows tested would have brought {profit}, against {everyone} for acting on them all.",
        gain=shown(gain),
        cost=shown(cost),
        chosen=chosen,
        rows=int(ranking.rows[-1]),
        profit=shown(profit),
        everyone=shown(float(ranking.profits(gain, cost)[-1])),
    )


def _profit(ranking: Ranking, stakes: Stakes) -> Block:
    gain, cost = stakes.gain or 0, stakes.cost or 0
    chosen, profit = ranking.advised(gain, cost)
    advised = {"mode": "markers", "x": [chosen], "y": [profit], "marker": {"size": 11}}
    at_random = {"x": [0, ranking.rows[-1]], "y": [0, ranking.profits(gain, cost)[-1]]}
    traces: list[dict[str, Any]] = [
        _profit_line(ranking, gain, cost, Message("Following the model")),
        GUIDE | at_random | {"name": Message("Picking at random")},
        advised | {"name": Message("Where to stop"), "hoverinfo": "skip"},
    ]
    caption = Message(
        "Profit against the number contacted, from the highest prediction down. Stop where a row's "
        "expected gain no longer covers its cost. These are the rows that the score was measured "
        "on."
    )
    return Chart(traces, _profit_axes(Message("Profit")), caption)


def _example_profits(ranking: Ranking, label: Label) -> Block:
    rate = ranking.outcomes[-1] / ranking.rows[-1]
    gains = {max(float(f"{1 / (rate * k):.1g}"), LEAST_EXAMPLE_GAIN) for k in EXAMPLE_BREAK_EVENS}
    traces = [
        _profit_line(ranking, gain, 1, Message("Gain of {gain} times the cost", gain=shown(gain)))
        for gain in sorted(gains, reverse=True)
    ]
    caption = Message(
        'Profit against the number contacted, if each contact costs 1 and each "{label}" reached '
        "brings the gain shown. These are the rows that the score was measured on.",
        label=label,
    )
    layout = _profit_axes(Message("Profit, in costs of one contact")) | {"showlegend": True}
    return Chart(traces, layout, caption)


def _profit_line(ranking: Ranking, gain: float, cost: float, name: Words) -> dict[str, object]:
    return {
        "mode": "lines",
        "name": name,
        "x": np.append(0, ranking.rows),
        "y": np.append(0, ranking.profits(gain, cost)),
        "hovertemplate": hover(Message("%{x:,} contacted<br>Profit %{y:,.4~r}")),
    }


def _profit_axes(title: Message) -> dict[str, object]:
    return {
        "xaxis": {"title": {"text": Message("Rows contacted, the most promising first")}},
        "yaxis": {"title": {"text": title}},
    }


def _lift(ranking: Ranking, label: Label) -> Block:
    shares = ranking.rows / ranking.rows[-1]
    recall = ranking.outcomes / ranking.outcomes[-1]
    line = {
        "mode": "lines",
        "x": shares,
        "y": recall / shares,
        "text": recall,
        "hovertemplate": hover(Message("Top %{x:.1%}<br>Lift %{y:.1f}<br>Finds %{text:.0%}")),
    }
    layout = {
        "height": 340,
        "showlegend": False,
        "xaxis": {"tickformat": ".0%", "title": {"text": Message("Share of rows, from the top")}},
        "yaxis": {"rangemode": "tozero", "title": {"text": Message("Lift")}},
    }
    caption = Message(
        'Lift: how many times as common "{label}" is among the top rows as among all of them.',
        label=label,
    )
    return Chart([line, GUIDE | {"x": [0, 1], "y": [1, 1]}], layout, caption)


def _by_threshold(ranking: Ranking, label: Label) -> Block:
    curves = {
        Message("Precision"): ranking.outcomes / ranking.rows,
        Message("Recall"): ranking.outcomes / ranking.outcomes[-1],
    }
    traces = [
        {"mode": "lines", "name": name, "x": ranking.thresholds, "y": shares}
        for name, shares in curves.items()
    ]
    title = Message('Least probability at which a row is called "{label}"', label=label)
    layout = {
        "height": 360,
        "hovermode": "x unified",
        "xaxis": {"tickformat": ".0%", "hoverformat": ".1%", "title": {"text": title}},
        "yaxis": {"tickformat": ".0%", "range": [0, 1.02]},
    }
    caption = Message(
        'Precision is how many of the rows called "{label}" really are. Recall is how many of all '
        '"{label}" rows are found. A higher threshold trades recall for precision.',
        label=label,
    )
    return Chart(traces, layout, caption)


def _table(ranking: Ranking, label: Label) -> Block:
    n_rows, n_found = ranking.rows[-1], ranking.outcomes[-1]
    steps = np.unique([np.abs(ranking.rows - share * n_rows).argmin() for share in TABLED_SHARES])
    rows = [
        (
            float(f"{100 * ranking.thresholds[step]:.3g}"),
            int(taken := ranking.rows[step]),
            int(found := ranking.outcomes[step]),
            round(float(100 * found / taken), 1),
            round(float(100 * found / n_found), 1),
            round(float(found / n_found * n_rows / taken), 1),
        )
        for step in steps
    ]
    header = [
        Message("Least probability, %"),
        Message("Rows"),
        Message('Of them "{label}"', label=label),
        Message("Precision, %"),
        Message("Recall, %"),
        Message("Lift"),
    ]
    return Table(header, rows, Message("At some thresholds"))
