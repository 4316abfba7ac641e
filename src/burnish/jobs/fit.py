"""Fit a model to a table as someone saved it."""

import logging
import math
import time as clock
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Self

from burnish.cleaning.options import CleanOptions
from burnish.control import Stage
from burnish.errors import find_column
from burnish.files.options import ReadOptions
from burnish.files.source import Source
from burnish.frames import Data
from burnish.jobs.clean.job import clean_source
from burnish.jobs.clean.result import Cleaned
from burnish.messages import Message
from burnish.model.facts import ReadingWarnings
from burnish.model.model import Model
from burnish.options import keywords
from burnish.reshaping.options import ShapeOptions
from burnish.search.options import SearchOptions

# Kept back from the search to rank and summarise each column, up to a share of the time.
COLUMN_SECONDS, COLUMNS_SHARE = 6e-4, 0.2

log = logging.getLogger("burnish")


@keywords(positional=("metric", "time", "trials", "seed", "group", "order_by"))
def fit(
    data: Data,
    target: str,
    *,
    search: SearchOptions,
    cleaning: CleanOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
) -> Model:
    """Read and clean a table, and find the best model of one column in the time given.

    Parameters
    ----------
    data : path, bytes, DataFrame or rows
        The table, as raw as it was saved. A list of tables, or a folder, is stacked.
    target : str
        The column to predict. Its values decide between classification and regression.

    Returns
    -------
    Model
        It takes new rows as raw as these. Its `score` is the one to expect on them.

    Examples
    --------
    >>> import burnish
    >>> model = burnish.fit("examples/flats.xlsx", "Price", trials=1)
    >>> model.task, model.score.metric
    ('regression', 'rmse')
    """
    job = FitJob.start(
        Source(data, reading), target, cleaning=cleaning, shape=shape, options=search
    )
    for warning in job.cleaned.raw.warnings:
        log.warning("%s: %s", job.cleaned.raw.source, warning)
    return job.model()


@dataclass(frozen=True)
class FitJob:
    """A table read and cleaned, with the clock running."""

    cleaned: Cleaned
    target: str
    options: SearchOptions
    deadline: float  # by time.monotonic

    @classmethod
    def start(
        cls,
        source: Source,
        target: str,
        *,
        cleaning: CleanOptions,
        shape: ShapeOptions,
        options: SearchOptions,
    ) -> Self:
        """Read and clean."""
        deadline = clock.monotonic() + (math.inf if options.trials else options.time)
        options.report(Stage.READING, Message("Reading and cleaning the table"))
        cleaned = clean_source(source, cleaning, shape, target)
        raw = cleaned.raw
        target = find_column(target, raw.cells.columns, raw.source)
        options = options.with_columns(target, raw.cells.columns, raw.source)
        return cls(cleaned, target, options, deadline)

    def model(self, reserve: float = 0) -> Model:
        """Search, leaving `reserve` seconds of the time for the caller."""
        from burnish.search.data.target import read_target

        table, recipe = self.cleaned.plain, self.cleaned.recipe
        target = read_target(table[self.target], self.cleaned.raw, self.options)

        # Imported only now, so that a bad target is refused without the wait.
        from burnish.search.schedule.tree_compiler import compiling_trees

        compiling_trees()  # a first run starts on them while the search's libraries load
        from burnish.search.search import search

        reserve += min(COLUMN_SECONDS * table.width, COLUMNS_SHARE * self.options.time)
        result = search(table, target, self.options, self.deadline - reserve, recipe.sources)
        n_warnings = len(self.cleaned.raw.warnings)
        warnings = [ReadingWarnings(n_warnings)] if n_warnings else []
        source = PurePath(self.cleaned.raw.source).name  # a model is shared, so it names no folder
        notes = (*warnings, *result.findings.notes)
        findings = replace(result.findings, source=source, notes=notes)
        model = Model(
            recipe=recipe.select(result.extraction.columns),
            target_recipe=recipe.select([self.target]),
            target_spec=target.spec,
            extraction=result.extraction,
            ensemble=result.ensemble,
            class_weights=result.class_weights,
            intervals=result.intervals,
            stored_findings=findings,
            group=self.options.group or findings.split_column("group"),
            order_by=self.options.order_by or findings.split_column("order_by"),
        )
        return model.for_new_rows(table, target.rows)
