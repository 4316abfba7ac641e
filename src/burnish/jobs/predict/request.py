"""What every table is predicted with, and the columns that this adds to its rows."""

from dataclasses import dataclass, field
from typing import Self

import polars as pl

from burnish.cells.text import as_text
from burnish.errors import BurnishError
from burnish.jobs.predict.columns import prediction_columns
from burnish.jobs.predict.decisions import gain_columns
from burnish.jobs.predict.options import PredictOptions
from burnish.messages import Message, Names, Option, current_language
from burnish.model.explain.explainer import Explainer, Fit
from burnish.model.explain.outputs import output_of
from burnish.model.explain.wording import cells_as_said, reason_columns
from burnish.model.model import Model
from burnish.model.options import Stakes
from burnish.model.pipeline import Pipeline, ScoredRows
from burnish.odds import parse_share


@dataclass(frozen=True)
class Request:
    """The options as numbers, once it is certain that they suit the model."""

    pipeline: Pipeline
    coverage: float | None
    margin: float | None
    names_files: bool  # there are several tables, so each row and note says which
    output: int | None  # that gains and reasons are about; None is each row's predicted class
    stakes: Stakes
    n_reasons: int
    explainer: Explainer | None = None
    language: str = field(default_factory=current_language)  # the caller's, for any worker

    @classmethod
    def of(cls, model: Model, options: PredictOptions, stakes: Stakes, names_files: bool) -> Self:
        """Check the options. The explainer takes a moment to make, so it is added afterwards."""
        coverage = margin = None
        if options.interval is not None:
            coverage = parse_share(str(options.interval))
            model.require_intervals()
        if options.odds is not None:
            margin = parse_share(str(options.odds))
            model.require_classes(Message("Odds"))
        output = output_of(model, options.of)
        if output is None and (stakes.gain or options.top):
            raise BurnishError(
                "Gains and ranks are about one class. Give {option} one of {classes}.",
                option=Option("of"),
                classes=Names(model.target_spec.classes),
            )
        return cls(model, coverage, margin, names_files, output, stakes, options.reasons)

    @property
    def label(self) -> str | None:
        """The one class that gains, ranks and reasons are about, if there is one."""
        classes = self.pipeline.target_spec.classes
        if not classes or self.output is None:
            return None
        return str(as_text(pl.Series(classes))[self.output])

    @property
    def outcome_column(self) -> str:
        """The added column by which rows are ranked."""
        return "prediction" if self.label is None else f"probability_{self.label}"

    def added_columns(self, scored: ScoredRows) -> tuple[pl.DataFrame, Fit]:
        """The prediction, the gain and the reasons; and how well the reasons fit."""
        added = prediction_columns(self.pipeline, scored.values, self.coverage, self.margin)
        if self.output is not None and self.stakes.gain:
            added = added.hstack(gain_columns(scored.values[:, self.output], self.stakes))
        if self.explainer is None:
            return added, Fit()
        shares = self.explainer.explain(scored.table, scored.values, self.output)
        cells = cells_as_said(self.pipeline, scored)
        is_probability = bool(self.pipeline.target_spec.classes)
        reasons = reason_columns(cells.to_series, shares, self.n_reasons, is_probability)
        return added.hstack(reasons), shares.fit
