"""One row's prediction, with a bar for each column's part in it."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from burnish.app.widgets import BLANK, box, heading, text
from burnish.cells.text import as_text
from burnish.jobs.predict.result import Predictions
from burnish.messages import Message, Words
from burnish.model.explain.reasons import Reasons
from burnish.model.model import Model
from burnish.report.page import shown

COVERAGE = 0.9  # of a predicted range
N_REASONS = 3  # for each row of a file
SHOWN_REASONS = 8
SHOWN_CLASSES = 4
FIGURES = 3  # of the largest reason


@dataclass(frozen=True)
class Answer:
    """What a model made of a row, as `predict` and `explain` give it."""

    model: Model
    row: dict[str, Any]
    predictions: Predictions
    reasons: Reasons


def draw_answer(answer: Answer) -> None:
    """The prediction, any warnings, and the reasons."""
    model, predictions = answer.model, answer.predictions
    added = predictions.table.row(0, named=True)
    with box("stack tight"):
        text(Message("Predicted {target}", target=model.target), "aside")
        if len(model.classes):
            _draw_classes(model, added)
        else:
            _draw_amount(model, added)
    for warning in (*predictions.note_messages, *predictions.drift_messages):
        text(warning, "note")
    _draw_reasons(answer)
    for warning in answer.reasons.warnings:
        text(warning, "aside")


def _draw_amount(model: Model, added: dict[str, Any]) -> None:
    held = model.target_spec.amounts or model.target_recipe.types[model.target]
    with box("line baseline"):
        text(shown(added["prediction"]), "figure prediction")
        if held.unit != "%":  # a percentage is predicted as a fraction
            text(held.unit, "aside")
    likely = Message(
        "{share:.0%} likely to be between {low} and {high}",
        share=COVERAGE,
        low=shown(added["low"]),
        high=shown(added["high"]),
    )
    text(likely, "aside")


def _draw_classes(model: Model, added: dict[str, Any]) -> None:
    text(_label(added["prediction"]), "figure prediction")
    chances = {name: added[f"probability_{name}"] for name in map(_label, model.classes.tolist())}
    with box("bars"):
        for name in sorted(chances, key=lambda name: -chances[name])[:SHOWN_CLASSES]:
            _draw_bar(name, start=0, length=chances[name], figure=f"{chances[name]:.1%}")


def _draw_reasons(answer: Answer) -> None:
    """Bars from a middle line: to the right for what raises the prediction, else to the left."""
    reasons = answer.reasons
    base, parts = float(reasons.base[0]), reasons.contributions.row(0, named=True)
    ranked = sorted(parts, key=lambda name: -abs(parts[name]))
    n_named = SHOWN_REASONS if len(ranked) > SHOWN_REASONS + 1 else len(ranked)
    bars: list[tuple[Words, float]] = [
        (_cell(name, answer.row[name]), parts[name]) for name in ranked[:n_named]
    ]
    if rest := ranked[n_named:]:
        others = Message("{count:,} other columns", count=len(rest))
        bars.append((others, sum(parts[name] for name in rest)))

    if reasons.of is None:
        start = Message("A typical row gets {base}. These values move it:", base=shown(base))
    else:
        start = Message(
            'A typical row has a {base:.1%} chance of "{name}". These values move it:',
            base=base,
            name=_label(reasons.of.tolist()[0]),
        )
    with box("stack tight"):
        heading(Message("Why this prediction"))
        text(start, "aside")
    largest = max(abs(part) for _, part in bars) or 1.0
    decimals = FIGURES - 1 - math.floor(math.log10(largest))  # the same for all, to compare them
    with box("bars reasons"):
        for label, part in bars:
            size = shown(round(abs(part), decimals)) if reasons.of is None else f"{abs(part):.1%}"
            length = abs(part) / largest / 2
            if part < 0:
                _draw_bar(label, start=0.5 - length, length=length, figure=f"−{size}", style="down")
            else:
                _draw_bar(label, start=0.5, length=length, figure=f"+{size}")


def _draw_bar(label: Words, *, start: float, length: float, figure: str, style: str = "") -> None:
    """`start` and `length` are shares of the track."""
    text(label, "bar-label").props["title"] = str(label)
    with box("bar-track"):
        box(style).style(f"left: {start:.2%}; width: {length:.2%}")
    text(figure, "bar-figure")


def _cell(name: str, value: object) -> Message:
    cell = BLANK if value is None else _label(value)
    return Message("{label}: {value}", label=name, value=cell)


def _label(value: object) -> str:
    return str(as_text(pl.Series([value])).item())
