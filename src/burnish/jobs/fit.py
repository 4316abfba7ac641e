"""Fit a model to a table as someone saved it."""

import math
import time as clock
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple

from burnish.cleaning.options import CleanOptions
from burnish.errors import require_known
from burnish.files.load import load_table
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.frames import Data
from burnish.jobs.clean import clean_raw
from burnish.jobs.cleaned import Cleaned
from burnish.model.metrics import METRICS
from burnish.model.model import Model
from burnish.search.options import DEFAULT_TIME, SearchOptions, check_columns, checked


def fit(
    data: Data,
    target: str,
    metric: str | None = None,
    time: float = DEFAULT_TIME,
    trials: int | None = None,
    seed: int = 0,
    group: str | None = None,
    order_by: str | None = None,
    **options: Any,
) -> Model:
    """Read and clean a file or a frame, and find the best model of `target` in `time` seconds.

    `trials` is a count of candidates in place of the clock; with a seed, it reproduces exactly.
    `group` names a column whose entities must not be split in validation, and `order_by` one by
    which only later rows judge. The other options are `task`, `positive`, `models`, `combine`,
    `drop`, `keep`, `cluster` and `progress`, and those of `clean` and `read`.
    """
    given = {"metric": metric, "time": time, "trials": trials, "seed": seed}
    job = FitJob.start(data, target, given | {"group": group, "order_by": order_by} | options)
    return job.model()


class FitJob(NamedTuple):
    """A table read and cleaned, with the clock running."""

    raw: RawTable
    cleaned: Cleaned
    target: str
    reading: ReadOptions
    options: SearchOptions
    deadline: float

    @classmethod
    def start(cls, data: Data, target: str, given: dict[str, Any]) -> "FitJob":
        """Check the options, then read and clean."""
        started, kinds = clock.monotonic(), (ReadOptions, CleanOptions, SearchOptions)
        for name in given:
            require_known(name, [key for kind in kinds for key in kind.__annotations__], "option")
        split: list[Any] = [
            {k: v for k, v in given.items() if k in kind.__annotations__} for kind in kinds
        ]
        reading, cleaning, options = split[0], split[1], checked(split[2], METRICS)
        raw = load_table(data, reading)
        check_columns(options, str(target), raw.cells.columns, raw.source)
        cleaned = clean_raw(raw, reading, cleaning, str(target))
        seconds = math.inf if options.get("trials") else options.get("time") or DEFAULT_TIME
        return cls(raw, cleaned, str(target), reading, options, started + seconds)

    def model(self, reserve: float = 0) -> Model:
        """Search, leaving `reserve` seconds of the time for the caller."""
        from burnish.search.target import read_target

        table, recipe = self.cleaned.plain, self.cleaned.recipe
        target = read_target(table[self.target], self.raw, self.reading, self.options)

        from burnish.search.search import search

        found = search(table, target, self.options, self.deadline - reserve)
        # A model is passed around, so it names its file without the folders above it.
        source = PurePath(self.raw.source).name
        findings = replace(
            found.findings, source=source, notes=(*self.raw.warnings, *found.findings.notes)
        )
        recipes = recipe.select(found.extraction.columns), recipe.select([self.target])
        return Model(
            *recipes,
            target.outcome,
            found.extraction,
            found.ensemble,
            found.tilt,
            found.intervals,
            findings,
        )
