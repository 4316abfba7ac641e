"""A few rows with their reasons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from burnish.features.matrix import spread_rows
from burnish.folds import Rows
from burnish.messages import Message, Words
from burnish.model.explain.effects import cells_at
from burnish.model.explain.explainer import Explainer, Shares
from burnish.model.explain.outputs import output_of
from burnish.model.explain.wording import fit_warnings, reason_columns
from burnish.model.pipeline import Pipeline
from burnish.model.sections.values import prediction_figure, prediction_name, with_unit
from burnish.report.page import Block, Section, Table, Text

SAMPLE_ROWS = 200  # among which rows are picked, and on which the reasons' fit is judged
PICKED_QUANTILES = (0.99, 0.8, 0.5, 0.2, 0.01)  # of the prediction
SHOWN_REASONS = 3


class NumberedRows(NamedTuple):
    """A clean table, and where each row is in the user's file, if there is only one."""

    table: pl.DataFrame
    numbers: pl.Series | None


def examples_section(explainer: Explainer, rows: NumberedRows | None) -> Section:
    """A few rows of a clean table, from high to low. Given none, it makes some up."""
    space, background, pipeline = explainer.space, explainer.background, explainer.space.pipeline
    output = output_of(pipeline)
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
        origin = Message("These are rows of the table, picked for their different predictions.")
    shares = explainer.explain_points(points, output)
    picked = _picked(shares, is_by_class=output is None)
    picked_shares = shares.take(picked)
    is_probability = bool(pipeline.target_spec.classes)

    def said(place: int) -> pl.Series:
        return _said(columns[place].gather(picked).alias(pipeline.columns[place]), pipeline)

    words = reason_columns(said, picked_shares, SHOWN_REASONS, is_probability)

    listed: dict[Words, Sequence[object]] = {}
    if rows and rows.numbers is not None:
        listed[Message("Row")] = rows.numbers.gather(sample[picked]).cast(pl.String).to_list()
    if output is None:
        listed[Message("Predicted class")] = pipeline.classes[shares.outputs[picked]].tolist()
    listed[prediction_name(pipeline)] = [
        prediction_figure(pipeline, p) for p in shares.prediction[picked]
    ]
    listed[Message("Starting from")] = [
        prediction_figure(pipeline, base) for base in shares.base[picked]
    ]
    for rank in range(min(SHOWN_REASONS, space.n_columns)):
        listed[Message("Reason {number}", number=rank + 1)] = words[:, rank].to_list()
    meaning = Message(
        "Each row starts from what the model would say if it knew nothing of the row, and every "
        "column moves it up or down. The largest moves are its reasons."
    )
    warnings = fit_warnings(replace(shares.fit, rough_rows=int(picked_shares.is_rough.sum())))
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
    return pl.Series(cells.name, said, pl.String)
