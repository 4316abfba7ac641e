"""A new file's predictions, ready for a screen."""

import filecmp
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl

import burnish
from burnish.app.grid.view import Mark, View
from burnish.app.modelling.saved import OpenModel
from burnish.app.results import named
from burnish.app.store.record import JobStep
from burnish.control import Control
from burnish.errors import BurnishError
from burnish.jobs.evaluate.result import Evaluation
from burnish.jobs.predict.columns import DRIFT
from burnish.jobs.predict.result import Predictions
from burnish.messages import Message

FIGURES, PROBABILITY_DECIMALS = 5, 3  # on the screen; a download has every digit
CAPTIONS = {
    "prediction": Message("The model's answer"),
    "low": Message("Likely from"),
    "high": Message("Likely up to"),
    "expected_gain": Message("Gain to expect"),
    "act": Message("Worth acting on"),
    DRIFT: Message("How the row is unusual"),
}


@dataclass(frozen=True)
class Predicted:
    """A file's predictions, and their score if the file holds the true answers too."""

    predictions: Predictions
    view: View
    evaluation: Evaluation | None
    step: JobStep
    is_training_file: bool  # so that any score would flatter


def predict_files(
    opened: OpenModel,
    files: list[Path],
    options: dict[str, Any],
    reading: dict[str, Any],
    control: Control,
) -> Predicted:
    """Predict raw files. With a gain, the list ends at the last row that is worth its cost."""
    model, data = opened.model, named(files)
    if "gain" in options:
        plan = burnish.predict(model, data, **options | {"reasons": 0}, **reading).plan
        options = options | ({"top": plan.rows} if plan and plan.rows else {})
        control.checkpoint()
    predictions = burnish.predict(model, data, **options, **reading)
    control.checkpoint()
    pairs = product(files, opened.learnt_from)
    is_training_file = any(filecmp.cmp(*pair, shallow=False) for pair in pairs)
    evaluation = None
    if not is_training_file:
        with suppress(BurnishError):  # most new files have no answers to score against
            evaluation = burnish.evaluate(model, data, **reading)
    step = JobStep("predict", [opened.path, files], options | reading, "predictions.xlsx")
    return Predicted(predictions, _view(predictions.table), evaluation, step, is_training_file)


def _view(table: pl.DataFrame) -> View:
    """What was added comes where it is in sight, after the column that most often names a row."""
    added = table[:, table.get_column_index("prediction") :]
    given = table.drop(added.columns).get_columns()
    rounded = added.with_columns(pl.selectors.float().round_sig_figs(FIGURES)).with_columns(
        pl.selectors.starts_with("probability_").round(PROBABILITY_DECIMALS)
    )

    def marks(rows: pl.Series) -> list[Mark]:
        risks = zip(rows, added[DRIFT].gather(rows), strict=True)
        return [Mark(row, "prediction", "suggested", risk) for row, risk in risks if risk]

    shown = pl.DataFrame([*given[:1], *rounded, *given[1:]])
    return View(shown, marks=marks if DRIFT in added else None, captions=_captions(added.columns))


def _captions(names: list[str]) -> dict[str, str]:
    """What each added column means. Its name is the same in every language."""
    captions = {name: CAPTIONS[name] for name in names if name in CAPTIONS}
    for name in names:
        kind, _, which = name.partition("_")
        if kind == "probability":
            captions[name] = Message('Chance of "{name}"', name=which)
        elif kind == "reason" and which.isdigit():
            captions[name] = Message("Reason {number}", number=which)
    return {name: str(words) for name, words in captions.items()}
