"""Predict several callers' rows in one call, and answer each just as if it had come alone.

A call costs far more than a row. But one caller's cells could change how another's are read: a
date's order and the decimal mark are settled for a whole table. So callers with such cells are
predicted on their own, and drift is judged for each caller apart.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl

from burnish.cleaning.recipe.recipe import Applied, Recipe
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.jobs.predict.columns import DRIFT
from burnish.jobs.predict.options import PredictOptions
from burnish.jobs.predict.request import Request
from burnish.model.drift.detection import Drift, drift_by_span
from burnish.model.drift.reference import Mask
from burnish.model.drift.wording import row_marks
from burnish.model.explain.wording import REASON_NOTE
from burnish.model.model import Model
from burnish.model.options import Stakes
from burnish.schema.conventions import RIVAL_DIGITS

Row = dict[str, Any]
Outcome = list[Row] | Exception


def predict_together(
    model: Model, callers: Sequence[Sequence[Row]], options: PredictOptions, stakes: Stakes
) -> list[Outcome]:
    """For each caller, the columns that `predict` adds to its rows, or else its error.

    All callers must give the same columns. Options that do not suit the model raise.
    """
    request = Request.of(model, options, stakes, names_files=False)
    if options.reasons:
        request = replace(request, explainer=model.explainer)
    reshaping = model.recipe.reshaping
    if reshaping.fill_down or reshaping.unpivot:  # a row then depends on those above it
        return [_outcomes(request, [rows])[0] for rows in callers]
    return _outcomes(request, callers)


def _outcomes(request: Request, callers: Sequence[Sequence[Row]]) -> list[Outcome]:
    """Callers that fail together, or are read in a new way, are halved until the cause is alone."""
    try:
        answers = _answers(request, callers)
    except Exception as error:
        if len(callers) == 1:
            return [error]
        answers = None
    if answers is None:
        half = len(callers) // 2
        return _outcomes(request, callers[:half]) + _outcomes(request, callers[half:])
    return [
        _outcomes(request, [rows])[0] if answer is None else answer
        for rows, answer in zip(callers, answers, strict=True)
    ]


def _answers(request: Request, callers: Sequence[Sequence[Row]]) -> list[list[Row] | None] | None:
    """Each caller's answer, or None for one that must be alone. None if no answer can stand."""
    pipeline, is_shared = request.pipeline, len(callers) > 1
    raw = pipeline.load_rows(Source([row for rows in callers for row in rows]))
    scored = pipeline.predict_raw(raw)
    if is_shared and _is_read_anew(pipeline.recipe, raw, scored.applied):
        return None
    added = request.added_columns(scored)[0].to_dicts()
    if not is_shared:
        return [_marked(added, scored.drifts)]

    is_doubtful = _might_read_otherwise(scored.applied)
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, callers), initial=0))]
    drifts = drift_by_span(pipeline.references, pipeline.extraction, scored.table, spans)
    return [
        None if is_doubtful[span].any() else _marked(added[span], own_drifts)
        for span, own_drifts in zip(spans, drifts, strict=True)
    ]


def _is_read_anew(recipe: Recipe, raw: RawTable, applied: Applied) -> bool:
    """Whether some cells made the recipe give way. A column's other name is noted, but harmless."""
    n_renamed = len(set(raw.cells.columns) - set(applied.raw.cells.columns))
    is_retyped = any(applied.read[name].type != step.type for name, step in recipe.steps.items())
    return is_retyped or len(applied.notes) > n_renamed


def _might_read_otherwise(applied: Applied) -> Mask:
    """The rows that the others outvoted, and that alone might make the recipe give way."""
    doubtful = np.zeros(applied.table.height, bool)
    for name, column in applied.read.items():
        held = column.type
        if held.kind in ("date", "datetime"):
            doubtful |= column.typed.unreadable.to_numpy()
        elif held.kind == "number" and column.cells.dtype == pl.String:
            rival = RIVAL_DIGITS[held.decimal]
            doubtful |= [bool(rival.search(cell or "")) for cell in column.cells.to_list()]
        elif held.code_width and name in applied.raw.numbers:  # alone, it gets its leading zeros
            doubtful |= applied.raw.numbers[name].is_not_null().to_numpy()
    return doubtful


def _marked(answers: list[Row], drifts: list[Drift]) -> list[Row]:
    """One caller's answers, with each column of warnings only if it has one for that caller."""
    if not any(answer.get(REASON_NOTE) for answer in answers):
        for answer in answers:
            answer.pop(REASON_NOTE, None)
    if drifts:
        for answer, mark in zip(answers, row_marks(drifts).to_list(), strict=True):
            answer[DRIFT] = mark
    return answers
