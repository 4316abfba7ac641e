"""The results of a repair: values, faults, the ledger and the files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from burnish.errors import BurnishError
from burnish.files.source import Source
from burnish.files.write import check_format, table_output
from burnish.jobs.repair import report as repair_page
from burnish.ledger.choices import Choices
from burnish.ledger.ledger import Ledger
from burnish.messages import Message
from burnish.outputs import Inputs, Output
from burnish.report.page import Block, Page
from burnish.report.result import Reported
from burnish.reshaping.load import LoadedTable
from burnish.reshaping.steps import Reshaping
from burnish.signals.arrays import Floats, Mask
from burnish.signals.log.changes import (
    RULES,
    added_names,
    decided_changes,
    repaired_table,
    with_changes,
    without_blanks,
)
from burnish.signals.log.log import SensorLog
from burnish.signals.mended import Mended
from burnish.signals.options import LogOptions

MOST_MARKS = 20_000  # a workbook with more comments than this is slow to open


@dataclass(frozen=True, repr=False, eq=False)
class Repaired(Reported):
    """One repaired series, as `repair` returns it.

    Examples
    --------
    >>> import burnish
    >>> result = burnish.repair([*range(50), None, *range(51, 100)])
    >>> float(result.values[50]), result.fill
    (50.0, 'interpolation')
    """

    mended: Mended
    source: Source

    @property
    def values(self) -> Floats:
        """The readings with their faults mended, and NaN where a gap is too long to fill."""
        return self.mended.values

    @cached_property
    def flagged(self) -> Mask:
        """True at every faulty or missing point, doubtful ones included."""
        flagged = np.zeros(len(self.mended.series.values), bool)
        flagged[self.mended.rows] = True
        return flagged

    @property
    def faults(self) -> Any:
        """A row a fault: start and end (included), points, kind, size, confidence and action."""
        return self.source.in_kind(self.mended.fault_table())

    @property
    def fill(self) -> str | None:
        """The fill that best restored hidden good stretches, or None if there was no fault."""
        return self.mended.filled.method and self.mended.filled.method.value

    @property
    def fill_errors(self) -> dict[str, float]:
        """Each fill's root mean square error on those stretches."""
        return self.mended.filled.errors

    def summary(self) -> dict[str, Any]:
        """The counts, the fill that won, and the sum and the peak before and after."""
        return self.mended.facts

    def overview(self) -> Sequence[Block]:
        """What was found and done."""
        return repair_page.overview([self.mended], [], None)

    def page(self) -> Page:
        """The curves and the faults."""
        faults = self.mended.fault_table()
        return repair_page.page(Message("One series"), [self.mended], self.overview(), faults)

    def __repr__(self) -> str:
        return f"<Repaired: {repair_page.headline([self.mended])}>"


@dataclass(frozen=True, repr=False, eq=False)
class RepairedTable(Reported):
    """A log with some columns repaired, as `repair_table` returns it.

    Examples
    --------
    >>> import burnish
    >>> rows = [{"level": None if hour == 80 else 20 + hour % 7} for hour in range(200)]
    >>> burnish.repair_table(rows).table.columns
    ['level', 'level_repaired', 'level_fault']
    """

    source: Source
    reshaping: Reshaping
    options: LogOptions
    log: SensorLog
    repairs: Sequence[Mended]
    cells: pl.DataFrame  # every faulty cell, and what was decided for it
    messages: Sequence[Message]

    @cached_property
    def table(self) -> Any:
        """The rows as they came, with `X_repaired` and `X_fault` beside each repaired column X."""
        return self._loaded.rows_in_kind(self._table)

    @property
    def faults(self) -> Any:
        """Each series' faults, as in `Repaired.faults`, after its column and its group."""
        return self.source.in_kind(self._faults)

    @property
    def changes(self) -> Any:
        """The ledger: every cell that was replaced, and every doubtful one that could be."""
        return self.source.in_kind(self._ledger.lines)

    @property
    def groups(self) -> Any:
        """The ledger by doubtful event, and by column and kind of sure fault, each with an id."""
        return self.source.in_kind(self._ledger.groups)

    @property
    def notes(self) -> list[str]:
        """How the file was read, and what was passed over."""
        return [str(note) for note in self.messages]

    @property
    def inputs(self) -> Inputs:
        return self.source.inputs + self.options.inputs

    def decide(self, accept: Sequence[int] = (), reject: Sequence[int] = ()) -> Self:
        """The same repair with some faults decided one by one, without searching the log again.

        Parameters
        ----------
        accept, reject : list of int
            Rows of `faults`, from 0. The first are mended, and the second keep their readings.

        Returns
        -------
        RepairedTable
            Its `changes`, given as `review`, make the same decisions in another run.

        Examples
        --------
        >>> import burnish
        >>> rows = [{"time": hour, "level": 20 + hour % 7 / 10} for hour in range(200)]
        >>> rows[80]["level"] = -9999
        >>> burnish.repair_table(rows).decide(reject=[0]).table["level_repaired"][80]
        -9999.0
        """
        verdicts = dict.fromkeys(accept, True) | dict.fromkeys(reject, False)
        if unknown := [fault for fault in verdicts if not 0 <= fault < self._faults.height]:
            raise BurnishError(
                "There is no fault {fault}. They count from 0, and there are {count:,}.",
                fault=unknown[0],
                count=self._faults.height,
            )
        verdict = pl.col("fault").replace_strict(verdicts, default=None, return_dtype=pl.Boolean)
        cells = self._fault_cells.select("column", "row", applied=verdict).drop_nulls("applied")
        lines = self._ledger.lines.drop("applied").join(cells, on=["column", "row"])
        if lines.is_empty():  # there are none, or they are blanks with no fill
            return self
        options = replace(self.options, accept=False, review=lines.sort("row", "column"))
        decided = self.with_choices(Choices.of(options, self.log.raw, RULES))
        return replace(decided, options=self.options)

    def with_choices(self, choices: Choices) -> Self:
        """The same repair, overwriting the cells that these choices leave applied."""
        cells = decided_changes(self.cells, choices, self.log, self.repairs)
        return replace(self, cells=cells, repairs=with_changes(self.repairs, cells))

    def outputs(self, path: Path) -> list[Output]:
        """The table, with the ledger and the report beside it."""
        return [
            self._table_output(path),
            self._ledger.output(path.with_suffix(".changes.csv")),
            self.report_output(path.with_suffix(".report.html")),
        ]

    def summary(self) -> dict[str, Any]:
        """Each series' counts, its sum and its peak before and after, and the notes."""
        series = [repair.facts for repair in self.repairs]
        return {"rows": self.log.table.height, "series": series, "notes": self.notes}

    def overview(self) -> Sequence[Block]:
        """What was found and done."""
        return repair_page.overview(self.repairs, self.messages, self._ledger.groups)

    def page(self) -> Page:
        """The curves and the faults."""
        name = Path(self.log.raw.source).name
        return repair_page.page(name, self.repairs, self.overview(), self._faults)

    def __repr__(self) -> str:
        return f"<RepairedTable: {repair_page.headline(self.repairs)}>"

    def _table_output(self, path: Path) -> Output:
        """The table alone. A workbook highlights each change, and holds the ledger."""
        if check_format(path) != ".xlsx":
            return table_output(self._table, path)
        twins = {name: repaired for name, (repaired, _) in self._added.items()}
        marked = self._ledger.lines.filter("applied").head(MOST_MARKS)
        marks = marked.select("row", pl.col("column").replace(twins), note="reason")
        units = {name: held.unit for name, held in self.log.types.items() if held.unit}
        units = units | {twin: units[name] for name, twin in twins.items() if name in units}
        sheets = self._ledger.sheets()
        return table_output(self._table, path, units=units, marks=marks, sheets=sheets)

    @cached_property
    def _added(self) -> dict[str, tuple[str, str]]:
        return added_names(self.log.table, self.repairs)

    @cached_property
    def _table(self) -> pl.DataFrame:
        return self._loaded.labelled(repaired_table(self.log, self.cells, self._added))

    @property
    def _loaded(self) -> LoadedTable:
        return LoadedTable(self.log.raw, self.reshaping, self.source)

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(without_blanks(self.cells, self.log), self.log.raw)

    @cached_property
    def _faults(self) -> pl.DataFrame:
        parts = [repair.fault_table() for repair in self.repairs]
        owners = np.repeat(np.arange(len(parts)), [part.height for part in parts])
        labels = {"column": [repair.series.column for repair in self.repairs]}
        if self.log.group is not None:
            labels["group"] = [repair.series.group for repair in self.repairs]
        return pl.DataFrame(labels)[owners].hstack(pl.concat(parts))

    @cached_property
    def _fault_cells(self) -> pl.DataFrame:
        """Each faulty cell's `column` and `row`, with its `fault` as a row of `faults`."""
        owners = np.repeat(np.arange(self._faults.height), self._faults["points"])
        rows = np.concatenate([repair.series.in_table(repair.rows) for repair in self.repairs])
        return pl.DataFrame(
            {"fault": owners, "column": self._faults["column"][owners], "row": rows}
        )
