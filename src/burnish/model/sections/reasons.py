"""How each leading column moves the prediction, and a few rows explained."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from burnish.features.matrix import spread_rows
from burnish.folds import Rows
from burnish.messages import Message, Words
from burnish.model.charts import hover, short_names
from burnish.model.explain.effects import Effect, cells_at, column_effect
from burnish.model.explain.explainer import Explainer, Shares
from burnish.model.explain.wording import fit_warnings, reason_columns
from burnish.model.pipeline import Pipeline
from burnish.model.sections.values import with_unit
from burnish.report.page import Block, Chart, Section, Table, Text, shown

SHOWN_COLUMNS, SHOWN_CLASSES = 6, 5
LEAST_IMPORTANCE = 0.01
SAMPLE_ROWS = 200  # among which rows are picked, and on which the reasons' fit is judged
PICKED_QUANTILES = (0.99, 0.8, 0.5, 0.2, 0.01)  # of the prediction
SHOWN_REASONS = 3


class NumberedRows(NamedTuple):
    """A clean table, and where each row is in the user's file, if there is only one."""

    table: pl.DataFrame
    numbers: pl.Series | None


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
    if pipeline.task != "multiclass":
        return np.array([pipeline.target_spec.positive if pipeline.task == "binary" else 0])
    reach = np.sum([np.ptp(effect.predictions, axis=0) for effect in effects], axis=0)
    return np.sort(np.argsort(-reach, kind="stable")[:SHOWN_CLASSES])


def _prediction_axis(pipeline: Pipeline) -> dict[str, Any]:
    title = {"text": _prediction_name(pipeline)}
    if not pipeline.target_spec.classes:
        return {"title": title, "hoverformat": ",.4~r"}
    return {"title": title, "tickformat": ".0%", "hoverformat": ".1%"}


def _prediction_name(pipeline: Pipeline) -> Message:
    spec = pipeline.target_spec
    if pipeline.task == "binary":
        return Message('Chance of "{label}"', label=short_names(spec.classes)[spec.positive])
    if spec.classes:
        return Message("Chance of the class")
    return Message("Predicted {target}", target=short_names([spec.name])[0])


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
        "{column}: {what} goes from {low} at {low_cell} to {high} at {high_cell}.",
        column=effect.cells.name,
        what=what,
        low=_figure(pipeline, heights[lowest]),
        high=_figure(pipeline, heights[highest]),
        low_cell=with_unit(effect.cells[lowest], held) or Message("(blank)"),
        high_cell=with_unit(effect.cells[highest], held) or Message("(blank)"),
    )


def _figure(pipeline: Pipeline, prediction: float) -> str:
    return f"{prediction:.1%}" if pipeline.target_spec.classes else shown(float(prediction))


def examples_section(explainer: Explainer, rows: NumberedRows | None) -> Section:
    """A few rows of a clean table, from high to low. Given none, it makes some up."""
    space, background, pipeline = explainer.space, explainer.background, explainer.space.pipeline
    output = {"regression": 0, "binary": pipeline.target_spec.positive}.get(pipeline.task)
    if rows is None:
        places = background.lifelike(SAMPLE_ROWS, np.random.default_rng(0))
        points = background.points(places, space.owners)
        columns = [cells_at(space, points, place) for place in range(space.n_columns)]
        origin = Message(
            "A model keeps no rows, so these are made up to be like those it learnt from."
        )
    else:
        table = rows.table[sample := spread_rows(rows.table.height, SAMPLE_ROWS)]
        points, columns = space.points(table), table.select(pipeline.columns).get_columns()
        origin = Message("These rows of the table run from a high prediction to a low one.")
    shares = explainer.explain_points(points, output)
    picked = _picked(shares, is_by_class=output is None)
    cells = pl.DataFrame(
        [
            _said(cells.gather(picked), pipeline).alias(name)
            for name, cells in zip(pipeline.columns, columns, strict=True)
        ]
    )
    is_probability = bool(pipeline.target_spec.classes)
    words = reason_columns(cells, shares.take(picked), SHOWN_REASONS, is_probability)

    listed: dict[Words, Sequence[object]] = {}
    if rows and rows.numbers is not None:
        listed[Message("Row")] = rows.numbers.gather(sample[picked]).cast(pl.String).to_list()
    if output is None:
        listed[Message("Predicted class")] = pipeline.classes[shares.outputs[picked]].tolist()
    listed[_prediction_name(pipeline)] = [_figure(pipeline, p) for p in shares.prediction[picked]]
    listed[Message("Starting from")] = [_figure(pipeline, base) for base in shares.base[picked]]
    for rank in range(min(SHOWN_REASONS, space.n_columns)):
        listed[Message("Reason {number}", number=rank + 1)] = words[:, rank].to_list()
    meaning = Message(
        "Each row starts from what the model would say if it knew nothing of the row, and every "
        "column moves it up or down. The largest moves are its reasons."
    )
    warnings = fit_warnings(replace(shares.fit, rough_rows=int(shares.is_rough[picked].sum())))
    blocks: list[Block] = [
        Text(origin),
        Text(meaning),
        Table([*listed], [*zip(*listed.values(), strict=True)]),
    ]
    blocks += [Text(warning, warning=True) for warning in warnings]
    return Section(Message("A few rows explained"), blocks)


def _picked(shares: Shares, is_by_class: bool) -> Rows:
    """Rows from a high prediction to a low one; of many classes, the surest row of each."""
    rows: Rows = np.argsort(-shares.prediction, kind="stable")
    if is_by_class:
        firsts = np.sort(np.unique(shares.outputs[rows], return_index=True)[1])
        return rows[firsts[: len(PICKED_QUANTILES)]]
    return rows.take(np.unique([int((1 - share) * len(rows)) for share in PICKED_QUANTILES]))


def _said(cells: pl.Series, pipeline: Pipeline) -> pl.Series:
    held, rare = pipeline.recipe.types[cells.name], str(Message("something rare"))
    said = [None if cell is None else with_unit(cell, held) or rare for cell in cells]
    return pl.Series(said, dtype=pl.String)
