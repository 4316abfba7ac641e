"""All of a model that predicting needs: raw rows in, predictions out."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cleaning.recipe.recipe import Applied, Recipe
from burnish.errors import BurnishError
from burnish.features.extraction import Extraction
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.folds import Floats
from burnish.messages import Message, Words
from burnish.model.drift.detection import Drift, detect_drift
from burnish.model.drift.reference import Reference
from burnish.model.drift.wording import DriftSummary, describe
from burnish.model.ensemble import Ensemble
from burnish.parallel.blas import single_threaded
from burnish.parallel.threads import cores, spans, thread_map
from burnish.reshaping.load import load_table
from burnish.scoring.intervals import Intervals
from burnish.scoring.target import TargetSpec

CHUNK_CELLS = 200_000  # of features; a chunk's widest layer then stays within tens of megabytes
LEAST_CHUNK_WIDTH = 20  # added to the features' count, since a narrow table has wide layers too
OUTPUT_WIDTH = 4  # and so is this for each class, which every member of every fold predicts
LEAST_CHUNK_ROWS = 600  # however wide: trees are several times as fast on a few hundred rows
THREADED_ROWS = 400  # fewer are predicted sooner than a thread starts
TRIAL_ROWS = 17  # with one, or as many as some array is wide, broadcasting would hide a misfit


@dataclass(frozen=True)
class ScoredRows:
    """What a pipeline made of raw rows.

    Attributes
    ----------
    values : shape (rows, 1) or (rows, classes)
        Predicted values, or each class's probability.
    applied
        How the recipe read the rows.
    drifts
        The ways in which the rows put their predictions at risk.
    notes
        What could not be read, and what was read otherwise than in training.
    """

    values: Floats
    applied: Applied
    drifts: list[Drift]
    notes: list[Words]

    @property
    def table(self) -> pl.DataFrame:
        """The clean table that the values were made from."""
        return self.applied.table

    @property
    def drift(self) -> list[Message]:
        """The drifts in words."""
        return [describe(DriftSummary.of(drift, self.table)) for drift in self.drifts]


@dataclass(frozen=True, eq=False, repr=False)
class Pipeline:
    """The recipe, the features and the ensemble, in the order in which a row passes them."""

    recipe: Recipe
    target_recipe: Recipe
    target_spec: TargetSpec
    extraction: Extraction
    ensemble: Ensemble
    class_weights: Floats  # weighs the classes' probabilities before the likeliest is chosen
    intervals: Intervals | None
    group: str | None = field(default=None, kw_only=True)  # the columns that it was validated by
    order_by: str | None = field(default=None, kw_only=True)
    references: tuple[Reference, ...] = field(default=(), kw_only=True)  # to measure drift from

    @property
    def target(self) -> str:
        """The name of the column that is predicted."""
        return self.target_spec.name

    @property
    def task(self) -> str:
        """One of "regression", "binary" and "multiclass"."""
        return self.target_spec.task

    @property
    def classes(self) -> NDArray[Any]:
        """The classes in sorted order, which `predict_proba` follows. Empty for regression."""
        classes = self.target_spec.classes
        return np.array(classes, object if classes and isinstance(classes[0], str) else None)

    @property
    def columns(self) -> list[str]:
        """The columns that new rows must have."""
        return list(self.recipe.columns)

    def load_rows(self, source: Source) -> RawTable:
        """The raw cells of one table, reshaped as those of training were."""
        return load_table(source, learned=self.recipe.reshaping, expected=self.columns).raw

    def predict_raw(self, raw: RawTable) -> ScoredRows:
        """Read rows through the recipe, predict each on its own, and look for drift."""
        applied = self.recipe.apply(raw)
        has_blanks = any(column.has_nulls() for column in applied.table)
        unreadable = applied.unreadable_notes if has_blanks else []
        return ScoredRows(
            values=self._predict_clean(applied.table),
            applied=applied,
            drifts=detect_drift(self.references, self.extraction, applied.table),
            notes=[*raw.warnings, *applied.notes, *unreadable],
        )

    def decide(self, values: Floats) -> NDArray[Any]:
        """A value or a class for each row of `ScoredRows.values`."""
        if not self.target_spec.classes:
            return values[:, 0]
        chosen: NDArray[Any] = self.classes[(values * self.class_weights).argmax(axis=1)]
        return chosen

    def interval_around(self, values: Floats, coverage: float) -> tuple[Floats, Floats]:
        """The low and high ends for each row of `ScoredRows.values`."""
        low, high = self.require_intervals().around(values[:, 0], coverage)
        return self.target_spec.bounded(low), self.target_spec.bounded(high)

    def require_classes(self, wanted: Message) -> None:
        """Refuse what only a classifier can give. `wanted` is its name, in the plural."""
        if not self.target_spec.classes:
            raise BurnishError(
                '{wanted} need classes, but this model predicts a number, "{target}".',
                wanted=wanted,
                target=self.target,
            )

    def require_intervals(self) -> Intervals:
        """The intervals, which only a regression has."""
        if self.intervals is None:
            raise BurnishError(
                'Intervals need a number, but this model predicts classes of "{target}". Use its '
                "probabilities.",
                target=self.target,
            )
        return self.intervals

    def check_shapes(self) -> None:
        """Shapes that disagree fail on any row, so blank rows find them before the user's do."""
        blank = [pl.Series(name, [None] * TRIAL_ROWS, pl.String) for name in self.columns]
        with np.errstate(all="ignore"):
            values = self.predict_raw(RawTable(pl.DataFrame(blank), "blank rows")).values
        if values.shape != (TRIAL_ROWS, self._n_outputs) or not np.isfinite(values).all():
            raise ValueError("its parts do not fit together")
        self.decide(values)
        if self.intervals:
            self.interval_around(values, 0.01)

    @property
    def _n_outputs(self) -> int:
        return len(self.target_spec.classes) or 1

    def _predict_clean(self, table: pl.DataFrame) -> Floats:
        if not table.height:
            return np.empty((0, self._n_outputs))
        width = len(self.extraction.levels) + LEAST_CHUNK_WIDTH + OUTPUT_WIDTH * self._n_outputs
        n_chunks = math.ceil(table.height / max(CHUNK_CELLS // width, LEAST_CHUNK_ROWS))
        n_chunks = max(n_chunks, min(cores(), table.height // THREADED_ROWS))

        def predict_chunk(span: slice) -> Floats:
            return self.ensemble(self.extraction(table[span]))

        # BLAS's threads would fight with ours, and on a few rows they only wait for a busy core.
        with single_threaded():
            chunks = thread_map(predict_chunk, spans(table.height, n_chunks))
        return self.target_spec.restore(np.vstack(chunks))
