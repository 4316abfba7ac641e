"""A form with a box for each cell of one row."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from burnish.app.form import Form
from burnish.cells.text import as_text
from burnish.jobs.clean.result import Cleaned
from burnish.model.model import Model

MOST_LISTED_VALUES = 200  # a column with more is typed, not chosen
SHORT_TEXT, SAMPLE_ROWS = 60, 100  # bytes: a column with longer text gets a whole line


@dataclass(frozen=True)
class CellInput:
    """How one of a model's columns is filled in: as a number, from a list, or as it was typed."""

    name: str
    examples: pl.Series  # a cell for each row of the clean table, in a form that the model reads
    listed: list[str] | None = None  # the values to choose from, the commonest first

    @property
    def key(self) -> str:
        """Its name among the form's values."""
        return f"cell {self.name}"

    def example(self, row: int) -> Any:
        """One row's cell, as plain JSON."""
        cell = self.examples[row : row + 1]
        return (cell if cell.dtype.is_numeric() else as_text(cell)).item()

    def draw(self, form: Form) -> None:
        """Draw its box."""
        if self.listed:
            form.select(self.key, self.name, self.listed, clearable=True)
        elif self.examples.dtype.is_numeric():
            form.number(self.key, self.name).props("step=any")
        elif as_text(self.examples.head(SAMPLE_ROWS)).str.len_bytes().gt(SHORT_TEXT).any():
            form.text(self.key, self.name).props("autogrow").classes("long-text")
        else:
            form.text(self.key, self.name)


def cell_inputs(model: Model, cleaned: Cleaned) -> list[CellInput]:
    """An input for each column that the model reads, the most important first."""
    importance = model.findings.importance
    names = sorted(model.columns, key=lambda name: -importance.get(name, 0))
    return [_cell_input(name, model, cleaned) for name in names]


def _cell_input(name: str, model: Model, cleaned: Cleaned) -> CellInput:
    step = model.recipe.steps[name]
    if name not in cleaned.plain or cleaned.recipe.types[name].kind != step.type.kind:
        return CellInput(name, pl.repeat(None, cleaned.plain.height, dtype=pl.String, eager=True))
    clean = cleaned.plain[name]
    held = step.type
    # A unit, a range or a word among the numbers is part of what the model reads.
    is_plain_number = not (held.unit or held.estimates or held.spelling or step.companions)
    if held.kind == "number" and is_plain_number:
        return CellInput(name, clean)
    if held.kind == "text":
        return CellInput(name, clean, _listed(clean))
    saved = cleaned.raw.cells[name].gather(cleaned.rows)
    return CellInput(name, saved, _listed(saved) if held.kind == "boolean" else None)


def _listed(cells: pl.Series) -> list[str] | None:
    counts = as_text(cells.drop_nulls()).alias("value").value_counts()
    if counts.height > MOST_LISTED_VALUES:
        return None
    return counts.sort(["count", "value"], descending=[True, False])["value"].to_list()
