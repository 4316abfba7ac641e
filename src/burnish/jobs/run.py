"""The whole line: read, clean, fit, and write the table, the ledger, the model and the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from burnish.cleaning.options import CleanOptions
from burnish.control import Stage
from burnish.files.options import ReadOptions
from burnish.files.source import Source
from burnish.frames import Data, FilePath
from burnish.jobs.clean.result import Cleaned, check_recipe_name
from burnish.jobs.fit import FitJob
from burnish.ledger.schema import Status
from burnish.messages import Message
from burnish.model.model import Model
from burnish.model.options import Stakes
from burnish.model.sections.examples import NumberedRows
from burnish.options import keywords
from burnish.outputs import Inputs, Output, Written, check_outputs
from burnish.report.page import Block, Bullets, Page, Text
from burnish.report.result import Reported
from burnish.reshaping.options import ShapeOptions
from burnish.search.options import SearchOptions

MODEL, REPORT, LEDGER = "model.burnish", "report.html", "changes.csv"
# Seconds kept back for writing: at least, for each column's part in the report, for each cell by
# format, and at most as a share.
WRITING, COLUMN, WORKBOOK_CELL, TEXT_CELL, WRITING_SHARE = 1.2, 2e-3, 6e-6, 5e-8, 0.3


@dataclass(frozen=True, repr=False)
class Run(Reported):
    """The result of `run`.

    Attributes
    ----------
    model : Model
        As `fit` gives it.
    cleaned : Cleaned
        As `clean` gives it.
    written : list of Path
        The files that were written.
    """

    model: Model
    cleaned: Cleaned
    table_name: str
    stakes: Stakes = field(default_factory=Stakes)
    written: Written = field(default_factory=Written)

    @property
    def inputs(self) -> Inputs:
        return self.cleaned.inputs

    def outputs(self, path: Path) -> list[Output]:
        """The model, the report, the clean table and the ledger, in the folder `path`."""
        return [
            *self.model.outputs(path / MODEL),
            self.report_output(path / REPORT),
            self.cleaned.table_output(path / self.table_name),
            self.cleaned.ledger_output(path / LEDGER),
        ]

    def __repr__(self) -> str:
        return f"Run({self.model!r}, {self.cleaned!r})"

    def summary(self) -> dict[str, Any]:
        return self.model.summary() | {"cleaning": self.cleaned.summary()}

    def overview(self) -> Sequence[Block]:
        table, totals = self.cleaned.frame, self.cleaned.account.totals
        read = Message(
            "Read {rows:,} rows by {columns:,} columns. Ledger: {changed:,} changed, "
            "{suggested:,} suggested, {flagged:,} flagged, {dropped:,} dropped.",
            rows=table.height,
            columns=table.width,
            changed=totals[Status.CHANGED],
            suggested=totals[Status.SUGGESTED],
            flagged=totals[Status.FLAGGED],
            dropped=totals[Status.DROPPED],
        )
        return [Text(read), Bullets(self.cleaned.raw.warnings), *self.model.overview()]

    def page(self) -> Page:
        cleaning = [*self.cleaned.sections(), self.cleaned.profile_section()]
        raw, places = self.cleaned.raw, self.cleaned.rows
        numbers = places + 2 if raw.row_numbers is None else raw.row_numbers.gather(places)
        rows = NumberedRows(self.cleaned.plain, None if raw.origins(places.head(1)) else numbers)
        return self.model.page(self.stakes, rows, cleaning)


@keywords()
def run(
    data: Data,
    target: str,
    out: FilePath = "out",
    save_recipe: FilePath | None = None,
    *,
    search: SearchOptions,
    stakes: Stakes,
    cleaning: CleanOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
) -> Run:
    """Do everything, and write model.burnish, report.html, changes.csv and the clean table.

    The clean table is clean.xlsx for a workbook, and otherwise clean.csv. `time` covers the
    writing too.

    Parameters
    ----------
    data : path, bytes, DataFrame or rows
        The table, as raw as it was saved. A list of tables, or a folder, is stacked.
    target : str
        The column to predict.
    out : path, default "out"
        The folder for the results. An earlier model in it is kept under another name.
    save_recipe : path, optional
        A JSON file for the cleaning's decisions.

    Returns
    -------
    Run

    Examples
    --------
    >>> import burnish
    >>> result = burnish.run("examples/flats.xlsx", "Price", out="flats", trials=1)
    >>> sorted(path.name for path in result.written)
    ['changes.csv', 'clean.xlsx', 'model.burnish', 'report.html']
    """
    folder, source = Path(out), Source(data, reading)
    recipe_paths = [Path(save_recipe)] if save_recipe else []
    for path in recipe_paths:
        check_recipe_name(path)
    job = FitJob.start(source, target, cleaning=cleaning, shape=shape, options=search)
    cleaned = job.cleaned
    table = "clean.xlsx" if cleaned.raw.is_workbook else "clean.csv"
    check_outputs([folder / MODEL, folder / REPORT, folder / table, *recipe_paths], cleaned.inputs)

    n_rows, n_columns = cleaned.frame.shape
    cell = WORKBOOK_CELL if cleaned.raw.is_workbook else TEXT_CELL
    writing = WRITING + n_columns * (COLUMN + n_rows * cell)
    result = Run(job.model(min(writing, WRITING_SHARE * search.time)), cleaned, table, stakes)
    search.report(Stage.WRITING, Message("Writing the results"))
    recipes = map(cleaned.recipe.output, recipe_paths)
    return replace(result, written=result.write([*result.outputs(folder), *recipes]))
