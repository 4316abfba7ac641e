"""A project's repair, and the user's word on each of its faults."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import polars as pl

import burnish
from burnish.app.results import ONE_WRITER, named
from burnish.app.store.project import Project
from burnish.app.store.record import JobStep
from burnish.control import Control
from burnish.files.options import ReadOptions
from burnish.files.write import table_output
from burnish.jobs.repair.result import RepairedTable
from burnish.jobs.repair.view import SeriesView
from burnish.outputs import Earlier, save_all
from burnish.reshaping.options import ShapeOptions

TOOL = "sensors"
LOADING_OPTIONS = {each.name for group in (ReadOptions, ShapeOptions) for each in fields(group)}
# A verdict is saved with these, so that it holds only while the same fault is found again.
FAULT_FIELDS = pl.Schema(
    {"column": pl.String, "group": pl.String, "start": pl.Int64, "end": pl.Int64}
)
VERDICTS = pl.Schema(FAULT_FIELDS | {"mend": pl.Boolean})


@dataclass(frozen=True)
class FoundFaults:
    """What `repair_table` found, before the user decided anything."""

    repaired: RepairedTable
    keywords: dict[str, Any]

    @cached_property
    def faults(self) -> pl.DataFrame:
        """`repaired.faults`, each with its `fault` number and the number of its `series`."""
        counts = [len(repair.faults) for repair in self.repaired.repairs]
        series = pl.int_range(len(counts), eager=True).repeat_by(pl.Series(counts))
        faults: pl.DataFrame = self.repaired.faults.with_row_index("fault")
        if "group" not in faults:
            faults = faults.with_columns(group=None)
        faults = faults.with_columns(series=series.explode().drop_nulls())
        return faults.cast(FAULT_FIELDS)


@dataclass(frozen=True)
class Decided:
    """A repair with the user's verdicts. `faults` has each one under `mend`, or null."""

    repaired: RepairedTable
    faults: pl.DataFrame

    @cached_property
    def views(self) -> list[SeriesView]:
        """A view of each series."""
        return [SeriesView(repair) for repair in self.repaired.repairs]


def keywords_of(project: Project, options: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `repair_table`, which reads and stacks as the project does."""
    loading = project.settings.options
    return {name: value for name, value in loading.items() if name in LOADING_OPTIONS} | options


def find_faults(project: Project, keywords: dict[str, Any], control: Control) -> FoundFaults:
    """Search the project's log."""
    repaired = burnish.repair_table(named(project.data), control=control, **keywords)
    return FoundFaults(repaired, keywords)


def save_verdict(project: Project, faults: pl.DataFrame, mend: bool) -> None:
    """Keep the user's word on some rows of `FoundFaults.faults`."""
    new = faults.select(*FAULT_FIELDS, mend=mend)
    verdicts = pl.concat([_verdicts(project.kept(TOOL).get("verdicts", [])), new])
    latest = verdicts.unique(FAULT_FIELDS.names(), keep="last", maintain_order=True)
    project.keep(TOOL, verdicts=latest.to_dicts())


def decide(
    project: Project, found: FoundFaults, verdicts: Sequence[dict[str, Any]], control: Control
) -> Decided:
    """Apply the verdicts, and save the step and the ledger that do the same."""
    faults = found.faults.join(
        _verdicts(verdicts), FAULT_FIELDS.names(), "left", nulls_equal=True, maintain_order="left"
    )
    accept, reject = (faults.filter(mend=mend)["fault"].to_list() for mend in (True, False))
    repaired = found.repaired.decide(accept, reject)
    keywords = dict(found.keywords)
    with ONE_WRITER:
        control.checkpoint()
        if repaired is not found.repaired:
            keywords["review"] = ledger = project.path(TOOL, "review.csv")
            save_all([table_output(repaired.changes, ledger, earlier=Earlier.REPLACE)])
        step = JobStep("repair_table", [project.data], keywords, "repaired.csv", command="repair")
        project.set_steps(TOOL, [step])
    return Decided(repaired, faults)


def _verdicts(saved: Sequence[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(saved, VERDICTS)
