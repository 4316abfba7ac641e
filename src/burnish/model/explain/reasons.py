"""The result of `Model.explain`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.files.names import unused_name
from burnish.files.source import Source
from burnish.files.write import table_output
from burnish.folds import Floats
from burnish.messages import Message, Words
from burnish.model.explain.explainer import Shares
from burnish.model.explain.wording import fit_warnings, reason_columns
from burnish.model.pipeline import Pipeline
from burnish.outputs import Inputs, Output
from burnish.report.page import Block, Table, Text
from burnish.report.result import Result

SHOWN_ROWS, SHOWN_REASONS = 5, 3


@dataclass(frozen=True, repr=False)
class Reasons(Result):
    """Each column's share of each prediction, which is `base` plus its row of `contributions`.

    `save` writes the contributions, between `base` and `prediction`.

    Attributes
    ----------
    warnings : tuple of Message
        That the reasons fit the model poorly, or were measured from these very rows.

    Examples
    --------
    >>> import burnish
    >>> model = burnish.fit("examples/flats.xlsx", "Price", trials=1)
    >>> reasons = model.explain("examples/new_flats.csv")
    >>> reasons.words(2).columns[:2]
    ['reason_1', 'reason_2']
    """

    pipeline: Pipeline
    shares: Shares
    cells: pl.DataFrame  # as a reason names them
    source: Source
    notes: tuple[Words, ...] = ()

    def __repr__(self) -> str:
        return f"Reasons({self.pipeline.target!r}, rows={len(self.base):,})"

    @property
    def base(self) -> Floats:
        """For each row, the prediction to expect if none of its cells were known."""
        return self.shares.base

    @cached_property
    def contributions(self) -> Any:
        """A frame with `model.columns`, in the prediction's unit. pandas, if pandas was given."""
        return self._in_kind(self._contributions)

    @property
    def prediction(self) -> Floats:
        """Each row's predicted value, or its probability of the class `of`."""
        return self.shares.prediction

    @property
    def of(self) -> NDArray[Any] | None:
        """The class that is explained in each row. None for regression."""
        return self.pipeline.classes[self.shares.outputs] if len(self.pipeline.classes) else None

    @property
    def fidelity(self) -> float:
        """From 0 to 1: how much of the model's variation on these rows the reasons follow."""
        return self.shares.fit.fidelity

    @property
    def rough(self) -> NDArray[np.bool_]:
        """Which rows have a large part of their prediction that no one column accounts for."""
        return self.shares.is_rough

    @property
    def warnings(self) -> tuple[Words, ...]:
        return (*self.notes, *fit_warnings(self.shares.fit))

    @property
    def inputs(self) -> Inputs:
        return self.source.inputs

    def words(self, count: int = SHOWN_REASONS) -> Any:
        """A frame of each row's `count` largest reasons in words: `reason_1` and so on."""
        return self._in_kind(self._words(count))

    def outputs(self, path: Path) -> list[Output]:
        base = pl.Series(unused_name("base", self.pipeline.columns), self.base)
        prediction = pl.Series(unused_name("prediction", self.pipeline.columns), self.prediction)
        return [table_output(pl.DataFrame([base, *self._contributions, prediction]), path)]

    def summary(self) -> dict[str, Any]:
        return {
            "target": self.pipeline.target,
            "rows": len(self.base),
            "fidelity": self.fidelity,
            "rough_rows": self.shares.fit.rough_rows,
            "warnings": [str(warning) for warning in self.warnings],
        }

    def overview(self) -> Sequence[Block]:
        words = self._words(SHOWN_REASONS).head(SHOWN_ROWS)
        rows = [(value, *row) for value, row in zip(self.prediction, words.rows(), strict=False)]
        table = Table([Message("Prediction"), *words.columns], rows, total=len(self.base))
        return [table, *(Text(warning, warning=True) for warning in self.warnings)]

    @property
    def _contributions(self) -> pl.DataFrame:
        return pl.DataFrame(self.shares.contributions, self.pipeline.columns, orient="row")

    def _words(self, count: int) -> pl.DataFrame:
        is_probability = bool(len(self.pipeline.classes))
        return reason_columns(self.cells.to_series, self.shares, count, is_probability)

    def _in_kind(self, table: pl.DataFrame) -> Any:
        if self.pipeline.recipe.reshaping.unpivot:  # the rows are no longer those of the source
            return self.source.in_kind(table)
        return self.source.rows_in_kind(table)
