"""What the results of the exact and the fuzzy join have in common."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from burnish.files.source import Source
from burnish.files.write import table_output
from burnish.linking.joins.attach import Attached
from burnish.messages import Words
from burnish.outputs import Inputs, Output
from burnish.report.page import MOST_ROWS
from burnish.report.result import Reported

REPORT = ".report.html"
IN_A_TERMINAL, IN_A_REPORT = 15, MOST_ROWS  # lines of a list


@dataclass(frozen=True, repr=False, kw_only=True)
class WidenedTable(Reported):
    """Every row of the first table, in order, with columns from a second."""

    joined: Attached
    remarks: tuple[Words, ...]
    names: tuple[str, str]  # of the two tables, as messages give them
    source: Source
    other_inputs: Inputs

    @property
    def frame(self) -> pl.DataFrame:
        """`table`, always as polars."""
        return self.joined.table

    @cached_property
    def table(self) -> Any:
        """The rows in their order: pandas, with the index that they had, if pandas was given."""
        return self.source.rows_in_kind(self.frame)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was set aside in reading, and what to know about the match."""
        return tuple(map(str, self.remarks))

    @property
    def inputs(self) -> Inputs:
        return self.source.inputs + self.other_inputs

    def outputs(self, path: Path) -> list[Output]:
        """The table, with NAME.report.html beside it."""
        table = table_output(self.frame, path, units=self.joined.units)
        return [table, self.report_output(path.with_suffix(REPORT))]
