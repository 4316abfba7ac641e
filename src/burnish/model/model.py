"""A fitted model: raw rows in, predictions out."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.errors import BurnishError
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.folds import Floats, Rows
from burnish.frames import Data
from burnish.messages import Message
from burnish.model import account
from burnish.model.drift.reference import learn_references
from burnish.model.explain.background import Background, learn_background, sample_rows
from burnish.model.explain.explainer import Explainer
from burnish.model.explain.outputs import output_of
from burnish.model.explain.reasons import Reasons
from burnish.model.explain.space import PointSpace
from burnish.model.explain.wording import cells_as_said, lacking_background, own_background
from burnish.model.findings import Findings
from burnish.model.format.file import UnreadFindings, read_model, write_model
from burnish.model.options import Stakes
from burnish.model.pipeline import Pipeline, ScoredRows
from burnish.model.privacy import without_lone_values
from burnish.model.sections.effects import effect_blocks
from burnish.model.sections.examples import NumberedRows, examples_section
from burnish.options import keywords
from burnish.outputs import Earlier, Output, Written
from burnish.parallel.forks import refuse_if_forked
from burnish.report.page import Block, Page, Section
from burnish.report.result import Reported
from burnish.scoring.assessment import Score

LEAST_BACKGROUND_ROWS = 20  # four quantiles of each column

log = logging.getLogger("burnish")


@dataclass(frozen=True, eq=False, repr=False)
class Model(Pipeline, Reported):
    """A fitted model, with the recipe that reads its rows and the account of how it was found.

    It is made by `burnish.fit` or `burnish.load`. It never changes, so threads may share one.

    Examples
    --------
    >>> import burnish
    >>> model = burnish.fit("examples/flats.xlsx", "Price", trials=1)
    >>> model.target, model.task, model.score.metric
    ('Price', 'regression', 'rmse')
    >>> prices = model.predict("examples/new_flats.csv")
    >>> low, high = model.predict_interval("examples/new_flats.csv", coverage=0.8)
    >>> bool((low <= prices).all() and (prices <= high).all())
    True
    """

    stored_findings: Findings | UnreadFindings
    # What reasons are measured from. A model of format 1 has none.
    background: Background | None = field(default=None, kw_only=True)

    def __repr__(self) -> str:
        return f"Model({self.target!r}, {self.task}, {self.score.metric}={self.score.value:.4g})"

    @cached_property
    def findings(self) -> Findings:
        """What the search found. A loaded model reads them from its file when first asked."""
        if isinstance(self.stored_findings, UnreadFindings):
            return self.stored_findings.read(self)
        return self.stored_findings

    @property
    def score(self) -> Score:
        """The score to expect on new rows, with its 95% interval."""
        return self.findings.assessment.score

    @property
    def leaderboard(self) -> pl.DataFrame:
        """Every candidate, best first, with its weight in the blend."""
        return pl.DataFrame(self.findings.leaderboard_records(), infer_schema_length=None)

    @property
    def importance(self) -> pl.DataFrame:
        """The user's columns, by their share of the permutation importance."""
        shares = self.findings.importance
        return pl.DataFrame({"column": list(shares), "importance": list(shares.values())})

    @property
    def left_out(self) -> dict[str, str]:
        """The columns that the model does not use, and why."""
        return self.findings.left_out_reasons()

    @keywords()
    def predict(self, data: Data, *, reading: ReadOptions) -> NDArray[Any]:
        """Predict a value or a class for each row.

        Drift, and cells that could not be read, go to the `burnish` logger as warnings.

        Parameters
        ----------
        data : path, bytes, open file, DataFrame, dict or list of dicts
            Rows as raw as those of training. They need `columns`, in any order.

        Returns
        -------
        ndarray of shape (rows,)
        """
        return self.decide(self._values(data, reading))

    @keywords()
    def predict_proba(self, data: Data, *, reading: ReadOptions) -> Floats:
        """Predict each class's calibrated probability.

        Parameters
        ----------
        data : path, bytes, open file, DataFrame, dict or list of dicts
            As for `predict`.

        Returns
        -------
        ndarray of shape (rows, classes)
            Its columns follow `classes`.
        """
        self.require_classes(Message("Probabilities"))
        return self._values(data, reading)

    @keywords()
    def predict_interval(
        self, data: Data, coverage: float = 0.9, *, reading: ReadOptions
    ) -> tuple[Floats, Floats]:
        """Predict a conformal interval for each row's value.

        Parameters
        ----------
        data : path, bytes, open file, DataFrame, dict or list of dicts
            As for `predict`.
        coverage : float
            The share of true values that should fall inside their intervals.

        Returns
        -------
        low, high : ndarray of shape (rows,)
        """
        self.require_intervals()
        return self.interval_around(self._values(data, reading), coverage)

    @keywords()
    def explain(
        self,
        data: Data,
        of: object = None,
        background: "Data | None" = None,
        *,
        reading: ReadOptions,
    ) -> Reasons:
        """Give each of the user's columns its share of each prediction, as Shapley values do.

        The first call takes about a second. If the reasons fit the model poorly, a warning goes to
        the `burnish` logger.

        Parameters
        ----------
        data : path, bytes, open file, DataFrame, dict or list of dicts
            As for `predict`.
        of : class, optional
            The class whose probability is explained. The default is the positive one of two, and
            each row's predicted one of more.
        background : path, bytes, open file, DataFrame or list of dicts, optional
            Ordinary rows to measure from. The default is those of training, which a model of
            format 1 does not know: it takes `data` itself.

        Returns
        -------
        Reasons
            Its `base` plus the row sums of its `contributions` is the prediction.

        Examples
        --------
        >>> import burnish
        >>> model = burnish.fit("examples/flats.xlsx", "Price", trials=1)
        >>> reasons = model.explain("examples/new_flats.csv")
        >>> totals = reasons.base + reasons.contributions.to_numpy().sum(axis=1)
        >>> bool(abs(totals - model.predict("examples/new_flats.csv")).max() < 1e-6)
        True
        """
        output, source = output_of(self, of), Source(data, reading)
        raws = [self.load_rows(part) for part in source.parts]
        model, notes = self, []
        if background is not None:
            model = self.with_background(background)
        elif self.background is None:
            model, notes = self.measured_from(raws, is_stand_in=True), [own_background()]
        scored = [self._scored(raw) for raw in raws]
        table = pl.concat([each.table for each in scored], how="vertical_relaxed")
        values = np.vstack([each.values for each in scored])
        cells = [cells_as_said(self, each) for each in scored]
        reasons = Reasons(
            pipeline=self,
            shares=model.explainer.explain(table, values, output),
            cells=pl.concat(cells, how="vertical_relaxed"),
            source=source,
            notes=tuple(notes),
        )
        for warning in reasons.warnings:
            log.warning("%s", warning)
        return reasons

    @keywords()
    def with_background(self, data: Data, *, reading: ReadOptions) -> "Model":
        """This model, with its reasons measured from other rows. Saving it keeps their summary.

        Parameters
        ----------
        data : path, bytes, open file, DataFrame or list of dicts
            Ordinary rows, as raw as those of training. They need no target.

        Returns
        -------
        Model
        """
        return self.measured_from([self.load_rows(part) for part in Source(data, reading).parts])

    def measured_from(self, raws: Sequence[RawTable], is_stand_in: bool = False) -> Self:
        """As `with_background`. A stand-in is the very rows that are to be explained."""
        table = pl.concat([self.recipe.apply(raw).table for raw in raws], how="vertical_relaxed")
        if table.height >= LEAST_BACKGROUND_ROWS:
            return replace(self, background=self._background_of(table))
        if is_stand_in:
            raise BurnishError(lacking_background())
        raise BurnishError(
            "{source} has too few rows to show what is typical. Give {least} or more.",
            source=raws[0].source,
            least=LEAST_BACKGROUND_ROWS,
        )

    @cached_property
    def explainer(self) -> Explainer:
        """What works out the reasons. It is made on first use, and is the same every time."""
        if self.background is None:
            raise BurnishError(lacking_background())
        return Explainer.of(PointSpace(self), self.background)

    def for_new_rows(self, table: pl.DataFrame, labelled: Rows) -> Self:
        """This model, ready to be handed out: it explains, watches for drift, and names no one.

        `table` is the clean table that it was fitted to, and `labelled` the rows with a target.
        """
        learnt_from = table.select(self.extraction.columns)[labelled]
        importance = self.findings.importance
        return replace(
            self,
            recipe=without_lone_values(self.recipe, table),
            target_recipe=without_lone_values(self.target_recipe, table),
            references=learn_references(learnt_from, self.extraction, importance, self.order_by),
            background=self._background_of(learnt_from),
        )

    def outputs(self, path: Path) -> list[Output]:
        """The model as a zip of JSON and arrays, which `burnish.load` opens."""
        return [
            Output(path, partial(write_model, self, self.background, self.findings), Earlier.KEEP)
        ]

    def summary(self) -> dict[str, Any]:
        return account.summary(self.target_spec, self.findings)

    def overview(self) -> Sequence[Block]:
        return account.overview(self.target_spec, self.findings)

    def page(
        self,
        stakes: Stakes | None = None,
        rows: NumberedRows | None = None,
        more: Sequence[Section] = (),
    ) -> Page:
        """The report. A few of `rows` are explained, or else rows that are made up."""
        reasons = []
        if self.background:
            if effects := effect_blocks(self.explainer, self.findings.importance):
                reasons.append(Section(Message("How each column moves it"), effects))
            reasons.append(examples_section(self.explainer, rows))
        return account.page(self, self.findings, stakes or Stakes(), reasons, more)

    @keywords()
    def report(self, path: str | os.PathLike[str], *, stakes: Stakes) -> Written:
        """Write the report as one HTML file that needs no network.

        With `gain` and `cost`, it shows profit against the number of rows acted on.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        from burnish.report.render import write_page

        return self.write([Output(Path(path), partial(write_page, partial(self.page, stakes)))])

    def _background_of(self, table: pl.DataFrame) -> Background:
        space, sample = PointSpace(self), table[sample_rows(table.height)]
        return learn_background(space, space.points(sample), self.findings.importance)

    def _values(self, data: Data, reading: ReadOptions) -> Floats:
        parts = Source(data, reading).parts
        return np.vstack([self._scored(self.load_rows(source)).values for source in parts])

    def _scored(self, raw: RawTable) -> ScoredRows:
        scored = self.predict_raw(raw)
        for note in (*scored.notes, *scored.drift):
            log.warning("%s: %s", raw.source, note)
        return scored


def load(path: str | os.PathLike[str]) -> Model:
    """Open a saved model, of this or any earlier version of burnish.

    The file holds data only, and is checked before any of it is used.

    Parameters
    ----------
    path : str or path
        A file that `Model.save` or `burnish.run` wrote.

    Returns
    -------
    Model

    Examples
    --------
    >>> import burnish
    >>> written = burnish.fit("examples/flats.xlsx", "Price", trials=1).save("flats.burnish")
    >>> burnish.load("flats.burnish").target
    'Price'
    """
    refuse_if_forked()
    pipeline, background, findings = read_model(path)
    parts = {part.name: getattr(pipeline, part.name) for part in fields(pipeline)}
    return Model(**parts, stored_findings=findings, background=background)
