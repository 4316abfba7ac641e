"""The whole line: read, clean, fit, and write the table, the ledger, the model and the report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from burnish.cleaning.ledger_file import protect_edited_workbook
from burnish.cleaning.options import input_files
from burnish.frames import Data, FilePath
from burnish.jobs import clean_page
from burnish.jobs.cleaned import Cleaned, check_recipe_destination
from burnish.jobs.fit import FitJob
from burnish.model import account
from burnish.model.model import Model
from burnish.outputs import check_folder, protect_inputs
from burnish.report.page import Block, Page, Text
from burnish.report.result import Reported
from burnish.search.options import DEFAULT_TIME

MODEL, REPORT, LEDGER = "model.burnish", "report.html", "changes.csv"
# Seconds kept back for writing: at least, for each cell by format, and at most as a share.
WRITING, WORKBOOK_CELL, TEXT_CELL, WRITING_SHARE = 0.7, 6e-6, 5e-8, 0.3


@dataclass(frozen=True, repr=False)
class Run(Reported):
    """The result of `run`."""

    model: Model
    cleaned: Cleaned
    written: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return f"Run({self.model!r}, {self.cleaned!r})"

    def summary(self) -> dict[str, Any]:
        return self.model.summary() | {"cleaning": self.cleaned.summary()}

    def overview(self) -> Sequence[Block]:
        totals, table = clean_page.totals(self.cleaned.ledger), self.cleaned.frame
        counts = ", ".join(f"{count:,} {status}" for status, count in totals.items() if count)
        read = (
            f"Read {table.height:,} rows by {table.width:,} columns. Ledger: "
            f"{counts or 'no changes'}."
        )
        return [Text(read), *self.model.overview()]

    def page(self) -> Page:
        columns = clean_page.columns(self.cleaned.plain, self.cleaned.recipe)
        return account.page(
            self.model.outcome, self.model.findings, [*self.cleaned.sections(), columns]
        )


def run(
    data: Data,
    target: str,
    out: FilePath = "out",
    save_recipe: FilePath | None = None,
    **options: Any,
) -> Run:
    """Do everything, and write model.burnish, report.html, changes.csv and the clean table.

    The clean table is clean.xlsx for a workbook, and otherwise clean.csv. The options are those
    of `fit`, and `time` covers the writing too.
    """
    folder = Path(out)
    check_folder(folder)
    job = FitJob.start(data, target, options)
    cleaned = replace(job.cleaned, inputs=(data, *input_files(options)), given=data)  # type: ignore[arg-type]
    table = folder / ("clean.xlsx" if job.raw.is_workbook else "clean.csv")
    recipe = [Path(save_recipe)] if save_recipe else []
    protect_inputs([folder / MODEL, folder / REPORT, table], cleaned.inputs)
    for path in recipe:
        check_recipe_destination(path, cleaned.inputs)
    protect_edited_workbook(table)

    cells = cleaned.frame.height * cleaned.frame.width
    writing = WRITING + cells * (WORKBOOK_CELL if job.raw.is_workbook else TEXT_CELL)
    result = Run(
        job.model(min(writing, WRITING_SHARE * (options.get("time") or DEFAULT_TIME))), cleaned
    )
    result.model.save(folder / MODEL)
    result.report(folder / REPORT)
    cleaned.save_table(table)
    ledger = cleaned.save_ledger(folder / LEDGER)
    for path in recipe:
        cleaned.recipe.save(path)
    return replace(result, written=(folder / MODEL, folder / REPORT, table, ledger, *recipe))
