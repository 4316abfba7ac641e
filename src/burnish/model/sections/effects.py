"""How each leading column moves the prediction, as charts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from burnish.folds import Rows
from burnish.messages import Message
from burnish.model.charts import hover, short_names
from burnish.model.explain.effects import Effect, column_effect
from burnish.model.explain.explainer import Explainer
from burnish.model.explain.outputs import output_of
from burnish.model.pipeline import Pipeline
from burnish.model.sections.values import prediction_figure, prediction_name, with_unit
from burnish.report.page import Block, Chart, Text

SHOWN_COLUMNS, SHOWN_CLASSES = 6, 5
LEAST_IMPORTANCE = 0.01


def effect_blocks(explainer: Explainer, importance: Mapping[str, float]) -> list[Block]:
    """A chart for each leading column that has values to show. All share one scale."""
    pipeline = explainer.space.pipeline
    effects: list[Effect] = []
    for name, share in importance.items():
        if share < LEAST_IMPORTANCE or len(effects) == SHOWN_COLUMNS:
            break
        place = pipeline.columns.index(name)
        if effect := column_effect(explainer.space, explainer.background, place):
            effects.append(effect)
    if not effects:
        return []
    outputs = _shown_outputs(pipeline, effects)
    heights = np.vstack([effect.predictions[:, outputs] for effect in effects])
    margin = 0.06 * np.ptp(heights) or 0.01
    scale = _prediction_axis(pipeline) | {"range": [heights.min() - margin, heights.max() + margin]}
    meaning = Message(
        "Each chart shows the average prediction when one column is set to each of its usual "
        "values, and the other columns stay as they are. It shows what the model does, not what "
        "causes what."
    )
    return [Text(meaning), *(_effect_chart(pipeline, each, outputs, scale) for each in effects)]


def _shown_outputs(pipeline: Pipeline, effects: Sequence[Effect]) -> Rows:
    """Of many classes, those that the columns move the most."""
    if (output := output_of(pipeline)) is not None:
        return np.array([output])
    reach = np.sum([np.ptp(effect.predictions, axis=0) for effect in effects], axis=0)
    return np.sort(np.argsort(-reach, kind="stable")[:SHOWN_CLASSES])


def _prediction_axis(pipeline: Pipeline) -> dict[str, Any]:
    title = {"text": prediction_name(pipeline)}
    if not pipeline.target_spec.classes:
        return {"title": title, "hoverformat": ",.4~r"}
    return {"title": title, "tickformat": ".0%", "hoverformat": ".1%"}


def _effect_chart(
    pipeline: Pipeline, effect: Effect, outputs: Rows, scale: dict[str, Any]
) -> Chart:
    """Dots for categories, and a line for numbers and dates."""
    cells, held = effect.cells, pipeline.recipe.types[effect.cells.name]
    names = short_names(pipeline.target_spec.classes) or [pipeline.target]
    heading = {"text": cells.name, "x": 0, "xref": "container", "font": {"size": 15, "weight": 700}}
    layout: dict[str, Any] = {"showlegend": len(outputs) > 1, "title": heading, "margin": {"t": 35}}
    if len(outputs) > 1:
        layout["legend"] = {"orientation": "v", "yanchor": "top", "y": 1}
    if cells.dtype in (pl.String, pl.Boolean):
        order = np.argsort(effect.predictions[:, outputs[0]], kind="stable")
        blank = str(Message("(blank)"))
        labels = short_names([with_unit(cell, held) or blank for cell in cells.gather(order)])
        dots = {"mode": "markers", "y": labels, "marker": {"size": 11}}
        traces = [dots | {"x": effect.predictions[order, k], "name": names[k]} for k in outputs]
        layout |= {
            "height": 120 + 24 * len(labels),
            "xaxis": scale,
            "yaxis": {"type": "category", "dtick": 1, "ticklabelstandoff": 6},
        }
    else:
        present = cells.drop_nulls()
        across = (present if present.dtype.is_numeric() else present.cast(pl.String)).to_list()
        line = {"mode": "lines+markers", "x": across, "marker": {"size": 4}}
        traces = [
            line | {"y": effect.predictions[: len(across), k], "name": names[k]} for k in outputs
        ]
        layout |= {"height": 300, "xaxis": _cell_axis(cells.name, held.unit), "yaxis": scale}
    if len(outputs) == 1:
        traces[0]["hovertemplate"] = hover("%{x}<br>%{y}")
    return Chart(traces, layout, _effect_words(pipeline, effect, outputs))


def _cell_axis(name: str, unit: str) -> dict[str, Any]:
    if unit == "%":
        return {"title": {"text": name}, "tickformat": ".3~%"}
    return {"title": {"text": f"{name} ({unit})" if unit else name}}


def _effect_words(pipeline: Pipeline, effect: Effect, outputs: Rows) -> Message:
    """The values at which the prediction that moves most is lowest and highest."""
    output = outputs[np.ptp(effect.predictions[:, outputs], axis=0).argmax()]
    heights, held = effect.predictions[:, output], pipeline.recipe.types[effect.cells.name]
    lowest, highest = int(heights.argmin()), int(heights.argmax())
    what = Message("the prediction")
    if classes := pipeline.target_spec.classes:
        what = Message('the chance of "{label}"', label=classes[output])
    return Message(
        "{column}: {what} is lowest at {low_cell} ({low}), and highest at {high_cell} ({high}).",
        column=effect.cells.name,
        what=what,
        low=prediction_figure(pipeline, heights[lowest]),
        high=prediction_figure(pipeline, heights[highest]),
        low_cell=with_unit(effect.cells[lowest], held) or Message("(blank)"),
        high_cell=with_unit(effect.cells[highest], held) or Message("(blank)"),
    )
