"""Rows with their entities, the pairs behind them, and the files that they are saved as."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.errors import BurnishError
from burnish.files.write import check_format, table_output
from burnish.frames import Data
from burnish.jobs.duplicates import report
from burnish.ledger.choices import Choices
from burnish.ledger.corrections import WrittenTable, with_corrections
from burnish.ledger.schema import GROUP, LINES_SHEET
from burnish.linking.joins.attach import free_name
from burnish.linking.options import DuplicateOptions
from burnish.linking.records.entities import merged_rows
from burnish.linking.records.proposals import RULES, Linked
from burnish.messages import Message, Words
from burnish.outputs import Inputs, Output
from burnish.report.page import Block, Page
from burnish.report.result import Reported
from burnish.reshaping.load import LoadedTable
from burnish.schema.types import TypedTable

ENTITY, ROWS, EARLIER = "entity", "rows", "_before"  # a column that has such a name gets the suffix
LEDGER, REPORT = ".changes.csv", ".report.html"


@dataclass(frozen=True, repr=False)
class Duplicates(Reported):
    """The result of `duplicates`."""

    linked: Linked
    typed: tuple[TypedTable, ...]  # the table, and any second one
    loaded: tuple[LoadedTable, ...]
    remarks: tuple[Words, ...]
    options: DuplicateOptions

    @cached_property
    def table(self) -> Any:
        """The rows in their order, with `entity`, which counts from 1."""
        return self.loaded[0].rows_in_kind(self._with_entities(0))

    @cached_property
    def against(self) -> Any:
        """The same for the second table, or None."""
        if len(self.loaded) == 1:
            return None
        return self.loaded[1].rows_in_kind(self._with_entities(1))

    @cached_property
    def pairs(self) -> Any:
        """`left` and `right` (rows, from 0), `score`, `sure`, `merged`, and the columns that
        `agree`, are `alike` and `differ`. The likeliest come first."""
        return self.loaded[0].source.in_kind(self._pairs)

    @cached_property
    def merged(self) -> Any:
        """A row for each entity, with its number of `rows` and each column's commonest value."""
        return self.loaded[0].source.in_kind(self._merged)

    @cached_property
    def changes(self) -> Any:
        """The ledger: a line for each row that is, or may be, the same as another."""
        return self.loaded[0].source.in_kind(self.linked.ledger.lines)

    @cached_property
    def groups(self) -> Any:
        """The ledger by entity and by suggestion, each with an id that `accept` takes."""
        return self.loaded[0].source.in_kind(self.linked.ledger.groups)

    @cached_property
    def members(self) -> Any:
        """The rows, from 0, that each group would make one, with its `id` and its least `score`.

        A second table's rows are counted after the first's.
        """
        linked = self.linked
        links = linked.links.with_columns(score=linked.pair_table["score"][linked.links["pair"]])
        lines = linked.ledger.lines.select("row", id=GROUP).join(links, on="row")
        ends = lines.with_columns(pl.min("score").over("id")).select(
            "id", "score", row=pl.concat_list("row", pl.col("partner").cast(pl.Int64))
        )
        return self.loaded[0].source.in_kind(ends.explode("row").unique().sort("id", "row"))

    def reviewed(
        self, review: "Data | None" = None, accept: bool | str | Sequence[str] = False
    ) -> Self:
        """The same pairs with other choices, without comparing the rows again.

        Parameters
        ----------
        review : path or DataFrame, optional
            The ledger, its groups or the workbook, as edited.
        accept : bool, str or list of str
            Merge every likely duplicate, or only those of these groups or rules.
        """
        options, linked = replace(self.options, review=review, accept=accept), self.linked
        choices = Choices.of(options, linked.raws[0], RULES)
        decided = replace(linked, choices=choices)
        _ = decided.entities  # a choice that does not fit is refused now
        return replace(self, linked=decided, options=options).checked()

    def checked(self) -> Self:
        """This result, unless its review was typed over the workbook's table, where it is lost."""
        choices, raw = self.linked.choices, self.linked.raws[0]
        if not (choices.review and choices.review.table):
            return self
        cells, typed = choices.review.table.cells, self.typed[0]
        table = typed.table.drop(ENTITY, strict=False)
        rows = pl.int_range(table.height, eager=True)
        written = WrittenTable(table, rows, typed.types, corrects={}, made_from={})
        with_corrections(choices.review, written, raw)
        # Within one table, each line that was applied made one entity fewer.
        was_applied = choices.review.was_applied(choices.review.lines)
        if ENTITY not in cells or len(self.typed) > 1 or was_applied.has_nulls():
            return self
        if as_text(cells[ENTITY]).n_unique() != table.height - was_applied.sum():
            raise BurnishError(
                '{name}: the column "{column}" was edited. To join or part rows, set "applied" or '
                '"after" in the sheet {lines} instead.',
                name=choices.review.name,
                column=ENTITY,
                lines=LINES_SHEET,
            )
        return self

    @property
    def notes(self) -> tuple[str, ...]:
        """What was set aside in reading, and which columns were not compared."""
        return tuple(map(str, self.remarks))

    @property
    def inputs(self) -> Inputs:
        return sum((each.source.inputs for each in self.loaded), self.options.inputs)

    def outputs(self, path: Path) -> list[Output]:
        """The table, with its merged rows, pairs, ledger and report beside it.

        A workbook also holds the ledger, to be reviewed there. With nothing to review there is no
        ledger file, unless an earlier one would be left to mislead.
        """
        suffix, ledger, units = check_format(path), self.linked.ledger, self.typed[0].units
        sheets = ledger.sheets() if suffix == ".xlsx" else {}
        outputs = [
            table_output(self._with_entities(0), path, units=units, sheets=sheets),
            table_output(self._merged, path.with_suffix(f".merged{suffix}"), units=units),
            table_output(self._pairs, path.with_suffix(".pairs.csv")),
        ]
        if len(self.typed) > 1:
            place = path.with_suffix(f".against{suffix}")
            outputs.append(table_output(self._with_entities(1), place, units=self.typed[1].units))
        ledger_path = path.with_suffix(LEDGER)
        if ledger.lines.height or ledger_path.expanduser().exists():
            outputs.append(ledger.output(ledger_path))
        return [*outputs, self.report_output(path.with_suffix(REPORT))]

    def summary(self) -> dict[str, Any]:
        facts = report.counts(self.linked)
        return facts | {"columns": list(self.linked.columns), "notes": list(self.notes)}

    def overview(self) -> Sequence[Block]:
        return report.overview(self.linked, self.remarks)

    def page(self) -> Page:
        names = [Path(raw.source).name for raw in self.linked.raws]
        subtitle: Words = names[0]
        if len(names) > 1:
            subtitle = Message("{left} against {right}", left=names[0], right=names[1])
        return Page(Message("Duplicates"), subtitle, report.sections(self.linked, self.remarks))

    def __repr__(self) -> str:
        counts = report.counts(self.linked)
        return "<Duplicates {rows:,} rows: {merged:,} merged, {likely:,} likely>".format(**counts)

    def _with_entities(self, side: int) -> pl.DataFrame:
        table = self.loaded[side].labelled(self.typed[side].table)
        entities = self.linked.entities[side * self.linked.split :][: table.height]
        return _making_room(table, [ENTITY]).with_columns(pl.Series(ENTITY, entities + 1))

    @cached_property
    def _pairs(self) -> pl.DataFrame:
        entities, pairs = self.linked.entities, self.linked.pairs
        merged = pl.Series("merged", entities[pairs.left] == entities[pairs.right])
        table = self.linked.pair_table.clone().insert_column(4, merged)
        return table.sort(-pl.col("score"), "left", "right")

    @cached_property
    def _merged(self) -> pl.DataFrame:
        sizes = np.bincount(self.linked.entities)
        leading = pl.DataFrame({ENTITY: np.arange(len(sizes)) + 1, ROWS: sizes})
        rows = merged_rows(self.linked.table, self.linked.entities)
        return leading.hstack(_making_room(rows, leading.columns))


def _making_room(table: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """The table, with any columns of these names under others."""
    taken = set(table.columns)
    return table.rename({name: free_name(name, taken, EARLIER) for name in names if name in table})
