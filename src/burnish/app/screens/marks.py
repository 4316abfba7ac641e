"""Which cells of the clean table stand out, and what is said of each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from burnish.app.grid.view import Mark, View
from burnish.app.screens.parts import type_name
from burnish.app.store.record import Decision
from burnish.app.widgets import BLANK
from burnish.cells.text import as_text
from burnish.cleaning.changes import RULE_TITLES, Rule
from burnish.jobs.clean.result import Cleaned
from burnish.ledger.schema import GROUP, Status
from burnish.messages import Message, Words


@dataclass(frozen=True)
class MarkedTable:
    """A clean table with its ledger. What the user has rejected is no longer marked."""

    cleaned: Cleaned
    decisions: Mapping[str, Decision]

    def view(self, group: str | None = None) -> View:
        """The table for a grid, or only its rows that are in one group of the ledger."""
        cleaned, only = self.cleaned, None
        if group:
            only = cleaned.ledger.filter(pl.col(GROUP) == group)["row"].drop_nulls().unique().sort()
        captions = {name: str(type_name(held)) for name, held in cleaned.recipe.types.items()}
        return View(cleaned.table, self._row_numbers(), only, self.marks, captions)

    def marks(self, rows: pl.Series) -> list[Mark]:
        """The marks in these rows. A suggestion comes after its cell's change, and so shows."""
        lines = self.cleaned.ledger.filter(pl.col("row").is_in(rows.implode()))
        lines = lines.filter(pl.col("applied") | ~pl.col(GROUP).is_in(list(self.decisions)))
        lines = lines.join(self._statuses, left_on=GROUP, right_on="id", maintain_order="left")
        listed = map(_mark, lines.sort(~pl.col("applied"), maintain_order=True).rows(named=True))
        return [*self._unlisted(rows), *listed]

    def saved(self, row: int, column: str) -> str | None:
        """A cell's text in the user's file."""
        cells = self.cleaned.raw.cells[column]
        text: str | None = as_text(cells.gather(self.cleaned.rows.gather([row])))[0]
        return text

    def place(self, row: int, column: str) -> dict[str, Any]:
        """A cell's `cell`, such as C17, with its `file` and `sheet` if the table is stacked."""
        raw, rows = self.cleaned.raw, self.cleaned.rows.gather([row])
        origins = {name: labels[0] for name, labels in raw.origins(rows).items()}
        return origins | {"cell": raw.addresses(column, rows)[0]}

    @cached_property
    def _statuses(self) -> pl.DataFrame:
        groups: pl.DataFrame = self.cleaned.groups
        return groups.select("id", "status")

    @cached_property
    def _partly_listed(self) -> dict[str, str]:
        """The rule of each column that was read in another scale: the ledger lists only its top."""
        changes = self.cleaned.account.changes.filter("applied", pl.col("cells") > 1)
        return dict(changes.drop_nulls("column").select("column", "rule").rows())

    def _unlisted(self, rows: pl.Series) -> Iterator[Mark]:
        raw_rows = self.cleaned.rows.gather(rows)
        for name, rule in self._partly_listed.items():
            befores = as_text(self.cleaned.raw.cells[name].gather(raw_rows))
            afters = as_text(self.cleaned.plain[name].gather(rows))
            for row, before, after in zip(rows, befores, afters, strict=True):
                if after is not None and before != after:
                    yield Mark(row, name, Status.CHANGED, str(_was(before, rule_title(rule))))

    def _row_numbers(self) -> pl.Series | None:
        """The sheet's own row numbers, unless the table was stacked or unpivoted."""
        raw, rows = self.cleaned.raw, self.cleaned.rows
        if raw.origins(rows.head(0)) or self.cleaned.recipe.reshaping.unpivot:
            return None
        return rows + 2 if raw.row_numbers is None else raw.row_numbers.gather(rows)


def rule_title(rule: str) -> Words:
    """A rule as a reader knows it."""
    return RULE_TITLES.get(rule, rule)


def _mark(line: dict[str, Any]) -> Mark:
    is_own = line["rule"] == Rule.CORRECTION
    why = rule_title(line["rule"]) if is_own else line["reason"]
    note: Words
    if line["applied"]:
        style, note = Status.CHANGED, _was(line["before"], why)
    elif line["status"] == Status.FLAGGED:
        style, note = Status.FLAGGED, why
    else:
        style = Status.SUGGESTED
        note = Message("Suggested: {after}\n{reason}", after=line["after"] or BLANK, reason=why)
    return Mark(line["row"], line["column"], style, str(note))


def _was(before: str | None, why: Words) -> Message:
    return Message("Was: {before}\n{rule}", before=before or BLANK, rule=why)
