"""Add a model's predictions to the rows of one or many tables."""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from burnish.files.options import ReadOptions
from burnish.files.source import Source
from burnish.files.write import check_format, write_piped
from burnish.frames import Data, FilePath
from burnish.jobs.predict.columns import DRIFT
from burnish.jobs.predict.decisions import Plan, shortlist
from burnish.jobs.predict.options import STANDARD_OUTPUT, PredictOptions
from burnish.jobs.predict.parts import predict_sources, predict_tables
from burnish.jobs.predict.request import Request
from burnish.jobs.predict.result import Predictions
from burnish.jobs.predict.table import PredictedTable
from burnish.model.explain.explainer import Fit
from burnish.model.explain.wording import REASON_NOTE, own_background
from burnish.model.model import Model, load
from burnish.model.options import Stakes
from burnish.options import keywords
from burnish.outputs import check_outputs, inputs_of
from burnish.parallel.workers import open_workers


@keywords()
def predict(
    model: Model | FilePath,
    data: "Data | Sequence[Data]",
    out: FilePath | None = None,
    *,
    predicting: PredictOptions,
    stakes: Stakes,
    reading: ReadOptions,
) -> Predictions:
    """Predict new rows, and give them back with `prediction` and any `probability_<class>`.

    No row is dropped or moved, unless `top` asks for a ranked list. Where rows have drifted so that
    their predictions are at risk, a column `drift` marks them. `gain` adds `expected_gain` and
    `act`, and `reasons` adds `reason_1` and so on.

    Parameters
    ----------
    model : Model or path
        A fitted model, or its file.
    data : path, bytes, open file, DataFrame, dict, or a list of those
        Rows as raw as those of training. A dict is one row. Several tables make one, whose first
        column, `file`, names each row's own.
    out : path, optional
        Where to save the table. The suffix picks the format. With it, a large plain CSV or
        Parquet file is predicted a batch at a time, in little memory. "-" writes CSV to standard
        output.

    Returns
    -------
    Predictions

    Examples
    --------
    >>> import burnish
    >>> model = burnish.fit("examples/flats.xlsx", "Price", trials=1)
    >>> result = burnish.predict(model, "examples/new_flats.csv", interval="90%")
    >>> result.table.columns[-3:], result.drift
    (['prediction', 'low', 'high'], ())
    """
    source, model_file = Source(data, reading), inputs_of(model)
    background = None if predicting.background is None else Source(predicting.background)
    other_inputs = (*model_file, *(background.inputs if background else ()))
    is_piped = out is not None and os.fspath(out) == STANDARD_OUTPUT
    if out is not None and not is_piped:
        check_format(out)
        check_outputs([out], (*source.inputs, *other_inputs))
    model = model if isinstance(model, Model) else load(model)
    request = Request.of(model, predicting, stakes, names_files=len(source.parts) > 1)

    tables, notes = None, list(source.notes)
    if predicting.reasons:
        if background:
            model = model.with_background(predicting.background)
        elif model.background is None:
            tables = [model.load_rows(part) for part in source.parts]
            model = model.measured_from(tables, is_stand_in=True)
            notes.append(own_background())
        request = replace(request, explainer=model.explainer)
    with open_workers(request, predicting.cluster, threads=1) as workers:
        if tables:
            predicted = predict_tables(request, tables, workers)
        else:
            folder = Path(tempfile.gettempdir() if is_piped else "")
            beside = None if out is None else folder / out
            predicted = predict_sources(request, source.parts, workers, beside)
    batches = [batch for table in predicted for batch in table.batches]

    parts, places = PredictedTable([batch.part for batch in batches]), None
    rows_at_risk = sum(batch.rows_at_risk for batch in batches)
    reasons_fit = sum((batch.reasons_fit for batch in batches), Fit())
    if predicting.top:
        parts, places = shortlist(parts, request.outcome_column, predicting.top)
        rows_at_risk = parts.count(DRIFT)
        reasons_fit = replace(reasons_fit, rough_rows=parts.count(REASON_NOTE))
    result = Predictions(
        parts=parts,
        target=model.target,
        rows=sum(batch.rows for batch in batches),
        rows_at_risk=rows_at_risk,
        drift_messages=tuple(note for table in predicted for note in table.drift),
        note_messages=(*notes, *(note for table in predicted for note in table.notes)),
        units={name: unit for batch in batches for name, unit in batch.units.items()},
        source=source,
        is_unpivoted=model.recipe.reshaping.unpivot,
        other_inputs=other_inputs,
        about=request.label,
        places=places,
        plan=Plan.of(parts) if stakes.gain else None,
        reasons_fit=reasons_fit if predicting.reasons else None,
        has_classes=bool(model.target_spec.classes),
    )
    if is_piped:
        sys.stdout.flush()
        write_piped(parts, sys.stdout.buffer)
    return result if out is None or is_piped else replace(result, written=result.save(out))
