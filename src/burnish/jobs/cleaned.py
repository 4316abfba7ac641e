"""A cleaned table with its ledger, and the files that it is saved as."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from burnish.cleaning import ledger_file
from burnish.cleaning.recipe import Recipe
from burnish.errors import BurnishError
from burnish.files.write import check_format, write_table
from burnish.frames import FilePath, is_pandas, like
from burnish.jobs import clean_page
from burnish.outputs import protect_inputs
from burnish.report.page import Block, Page, Section
from burnish.report.result import Reported

LEDGER, REPORT = ".changes.csv", ".report.html"


@dataclass(frozen=True, repr=False)
class Cleaned(Reported):
    """The result of `clean`."""

    frame: pl.DataFrame  # `table` and `changes`, always as polars
    ledger: pl.DataFrame
    notes: tuple[str, ...]  # what was only read, or set aside, or no longer fits the recipe
    recipe: Recipe
    plain: pl.DataFrame  # the table with nothing filled or spread, as a model takes it
    rows: pl.Series  # where each of its rows was in the input, from 0
    source: str
    inputs: tuple[object, ...]  # the files that saving must not overwrite
    given: Any = None  # the user's frame

    @cached_property
    def table(self) -> Any:
        """The clean table: pandas, with the index that it had, if pandas was given."""
        table = like(self.frame, self.given)
        if is_pandas(self.given):
            table.index = self.given.index[self.rows.to_numpy()]
        return table

    @cached_property
    def changes(self) -> Any:
        """The ledger: a line for each cell that changed, or might."""
        return like(self.ledger, self.given)

    def save(self, path: FilePath) -> list[Path]:
        """Write the table, with NAME.changes.csv and NAME.report.html beside it."""
        path = Path(path)
        check_destination(path, self.inputs)
        self.save_table(path)
        ledger = self.save_ledger(path.with_suffix(LEDGER))
        self.report(path.with_suffix(REPORT))
        return [path, ledger, path.with_suffix(REPORT)]

    def save_table(self, path: FilePath) -> None:
        """Write the table alone. A workbook highlights each change, and holds the ledger."""
        protect_inputs([path], self.inputs)
        if check_format(path) != ".xlsx":
            write_table(self.frame, path)
            return
        from burnish.files.write_xlsx import MOST_ROWS

        ledger_file.protect_edited_workbook(Path(path))
        units = {name: held.unit for name, held in self.recipe.types.items() if held.unit}
        # A ledger too long for a sheet is still whole in its own file.
        sheets = {ledger_file.SHEET: self.ledger} if self.ledger.height <= MOST_ROWS else {}
        write_table(self.frame, path, units, self._marks(), sheets)
        ledger_file.seal(Path(path))

    def save_ledger(self, path: FilePath) -> Path:
        """Write the ledger alone, and return where. One that was edited is not replaced."""
        return ledger_file.write_ledger(self.ledger, Path(path), self.inputs)

    def summary(self) -> dict[str, Any]:
        return {
            "rows": self.frame.height,
            "columns": self.frame.width,
            **clean_page.totals(self.ledger),
            "by_rule": clean_page.by_rule(self.ledger).to_dicts(),
            "notes": list(self.notes),
        }

    def overview(self) -> Sequence[Block]:
        return clean_page.overview(self.frame, self.ledger, self.notes)

    def sections(self) -> list[Section]:
        """The account of the changes, for a report."""
        return clean_page.sections(self.ledger, self.notes)

    def page(self) -> Page:
        opening = Section("Summary", [clean_page.figures(self.frame, self.ledger)])
        columns = clean_page.columns(self.plain, self.recipe)
        return Page("Cleaning", Path(self.source).name, [opening, *self.sections(), columns])

    def __repr__(self) -> str:
        counts = ", ".join(f"{n:,} {what}" for what, n in clean_page.totals(self.ledger).items())
        return f"<Cleaned {self.frame.height:,} × {self.frame.width:,}: {counts}>"

    def _marks(self) -> pl.DataFrame:
        made = self.ledger.filter("applied", pl.col("column").is_in(self.frame.columns))
        before = pl.col("before").fill_null("(blank)")
        note = pl.format("Was: {}\n{}: {}", before, pl.col("rule"), pl.col("reason"))
        return made.drop_nulls("row").select("row", "column", note=note)


def check_destination(path: Path, inputs: Sequence[object]) -> None:
    """Refuse, before any work, a place where `save` could not or must not write."""
    check_format(path)
    protect_inputs([path, path.with_suffix(REPORT)], inputs)
    ledger_file.protect_edited_workbook(path)


def check_recipe_destination(path: Path, inputs: Sequence[object]) -> None:
    """Refuse an input's name for a recipe, and any name that another output could have."""
    protect_inputs([path], inputs)
    if path.suffix.lower() != ".json":
        raise BurnishError(f"A recipe is JSON, so its name must end in .json, not {path}.")
