"""A model's score in each group of rows, such as each gender."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from burnish.folds import Rows
from burnish.messages import Joined, Message
from burnish.model.charts import GUIDE, hover, short_names
from burnish.model.sections.values import Types, group_words
from burnish.report.page import Block, Chart, Table, Text, shown
from burnish.scoring.assessment import HeldOut, Score, assess
from burnish.scoring.metrics import METRICS
from burnish.scoring.subgroups import Subgroup, split_rows
from burnish.scoring.target import TargetSpec

MOST_GROUPS = 60  # of one column; the rarer values are scored together
LABEL_WIDTH = 44  # a label has the column's name too
LEAST_ROWS = 10  # resamples of fewer say nothing of how far a score may be off


@dataclass(frozen=True)
class GroupScore:
    """`actual` and `predicted` are mean values, or shares of the positive class; NaN for many."""

    group: Subgroup
    rows: int
    score: Score
    actual: float
    predicted: float
    is_worse: bool  # than the other rows, clearly


def score_groups(
    target_spec: TargetSpec, metric: str, held_out: HeldOut, cells: pl.Series
) -> list[GroupScore]:
    """Score each group of a column, which has a cell for each of `held_out`."""
    groups, codes = split_rows(cells, MOST_GROUPS)
    scored = []
    for code, group in enumerate(groups):
        rows, others = np.flatnonzero(codes == code), np.flatnonzero(codes != code)
        score = _score(target_spec, metric, held_out, rows)
        is_worse = False
        # Most groups are settled by the others' value alone, which needs no resampling.
        if len(others) and best_end(score) > _loss(held_out, target_spec, metric, others):
            is_worse = best_end(score) > worst_end(_score(target_spec, metric, held_out, others))
        means = _means(target_spec, held_out, rows)
        scored.append(GroupScore(group, len(rows), score, *means, is_worse))
    return scored


def best_end(score: Score) -> float:
    """The better end of an interval, signed so that lower is better."""
    return min(map(METRICS[score.metric].loss, (score.low, score.high)))


def worst_end(score: Score) -> float:
    """The worse end, likewise."""
    return max(map(METRICS[score.metric].loss, (score.low, score.high)))


def _loss(held_out: HeldOut, target_spec: TargetSpec, metric: str, rows: Rows) -> float:
    return METRICS[metric].loss(held_out.measure(target_spec, metric, rows))


def _score(target_spec: TargetSpec, metric: str, held_out: HeldOut, rows: Rows) -> Score:
    value = held_out.measure(target_spec, metric, rows)
    if len(rows) < LEAST_ROWS or math.isnan(value):
        return Score(metric, value, -math.inf, math.inf)
    return assess(target_spec, metric, held_out.take(rows)).score


def _means(target_spec: TargetSpec, held_out: HeldOut, rows: Rows) -> tuple[float, float]:
    y, predictions = held_out.y[rows], held_out.predictions[rows]
    if target_spec.task == "multiclass":
        return math.nan, math.nan
    if not target_spec.classes:
        return float(y.mean()), float(predictions.mean())
    positive = target_spec.positive
    return float((y == positive).mean()), float(predictions[:, positive].mean())


def group_records(scores: Sequence[GroupScore], types: Types) -> list[dict[str, Any]]:
    """The groups as plain values, with None for what cannot be measured."""

    def known(value: float) -> float | None:
        return value if math.isfinite(value) else None

    return [
        {
            "column": each.group.column,
            "group": str(group_words(each.group, types)),
            "value": each.group.value,
            "rows": each.rows,
            "score": known(each.score.value),
            "low": known(each.score.low),
            "high": known(each.score.high),
            "actual": known(each.actual),
            "predicted": known(each.predicted),
            "clearly_worse": each.is_worse,
        }
        for each in scores
    ]


def group_blocks(
    target_spec: TargetSpec, scores: Sequence[GroupScore], types: Types
) -> list[Block]:
    """A table of the groups, and which of them score clearly worse than the other rows."""
    metric = METRICS[scores[0].score.metric]
    header = [Message("Rows where"), Message("Rows"), metric.label, Message("95% interval")]
    if target_spec.task == "binary":
        label = target_spec.classes[target_spec.positive]
        header += [Message('Really "{label}"', label=label), Message("Predicted share")]
    elif not target_spec.classes:
        header += [Message("Actual mean"), Message("Predicted mean")]

    def row(each: GroupScore) -> tuple[object, ...]:
        score, interval = each.score, Message("too few rows to say")
        if math.isfinite(score.high - score.low):
            interval = Message("{low} to {high}", low=shown(score.low), high=shown(score.high))
        means = [f"{m:.1%}" if target_spec.classes else m for m in (each.actual, each.predicted)]
        return (group_words(each.group, types), each.rows, score.value, interval, *means)

    table = Table(header, [row(each)[: len(header)] for each in scores])
    worse = [group_words(each.group, types) for each in scores if each.is_worse]
    if not worse:
        return [table, Text(Message("No group scores clearly worse than the other rows."))]
    warning = Message("It scores clearly worse where: {groups}.", groups=Joined(worse))
    return [table, Text(warning, warning=True)]


def group_chart(scores: Sequence[GroupScore], overall: Score, types: Types) -> Chart:
    """Each group's score as a dot with its interval, beside that of all rows."""
    drawn = [each for each in scores if math.isfinite(each.score.high - each.score.low)]
    names = short_names([str(group_words(each.group, types)) for each in drawn], LABEL_WIDTH)
    dots = {
        "mode": "markers",
        "x": [each.score.value for each in drawn],
        "y": names,
        "error_x": {
            "array": [each.score.high - each.score.value for each in drawn],
            "arrayminus": [each.score.value - each.score.low for each in drawn],
        },
        "marker": {"size": 9},
        "hovertemplate": hover("%{y}: %{x:.4~r}"),
    }
    whole = {"type": "line", "x0": overall.value, "x1": overall.value, "line": GUIDE["line"]}
    layout = {
        "height": 110 + 26 * len(names),
        "shapes": [whole | {"yref": "paper", "y0": 0, "y1": 1}],
        "xaxis": {"title": {"text": METRICS[overall.metric].label}},
        "yaxis": {"type": "category", "autorange": "reversed", "dtick": 1, "ticklabelstandoff": 6},
    }
    caption = Message(
        "Each group's score with its 95% interval. The dotted line is that of all rows."
    )
    return Chart([dots], layout, caption)
