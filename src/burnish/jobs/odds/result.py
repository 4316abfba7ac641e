"""The result of `implied_table`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from burnish.files.source import Source
from burnish.files.write import table_output
from burnish.jobs.odds.report import calibration_chart, findings
from burnish.messages import Message
from burnish.odds.comparison import MethodScores
from burnish.outputs import Inputs, Output
from burnish.report.page import Block, Bullets, Figures, Page, Section, Table, Text
from burnish.report.result import Reported

REFUSALS_SHOWN = 5


@dataclass(frozen=True, repr=False)
class ImpliedTable(Reported):
    """A table of markets with their probabilities."""

    source: Source
    method: str
    rows: pl.DataFrame
    units: dict[str, str]
    margins: dict[str, float]  # the means over the markets that have probabilities
    refused: pl.DataFrame  # cell and reason
    comparison: MethodScores | None
    messages: tuple[Message, ...]

    @property
    def table(self) -> Any:
        """The rows, with `probability_X` for each column of odds, overround, hold and reason."""
        return self.source.rows_in_kind(self.rows)

    @property
    def scores(self) -> Any:
        """Each method's log loss and Brier score, best first; None without results."""
        return self.comparison and self.source.in_kind(self.comparison.scores)

    @property
    def inputs(self) -> Inputs:
        return self.source.inputs

    @property
    def notes(self) -> list[str]:
        """How the file was read, and which rows were not scored."""
        return [str(message) for message in self.messages]

    def outputs(self, path: Path) -> list[Output]:
        """The table, and beside it the report if there are scores."""
        table = table_output(self.rows, path, units=self.units)
        if self.comparison is None:
            return [table]
        return [table, self.report_output(path.with_suffix(".report.html"))]

    def summary(self) -> dict[str, Any]:
        """The counts, the mean margins and the scores."""
        counts = {"markets": self.rows.height, "refused": self.refused.height}
        scores = self.comparison and self.comparison.scores.to_dicts()
        return {
            "method": self.method,
            **counts,
            **self.margins,
            "scores": scores,
            "notes": self.notes,
        }

    def overview(self) -> Sequence[Block]:
        """The figures, the first rows without an answer, and the scores."""
        figures = {
            Message("Markets"): f"{self.rows.height:,}",
            Message("Mean overround"): f"{self.margins['overround']:.2%}",
            Message("Mean hold"): f"{self.margins['hold']:.2%}",
        }
        shown = self.refused.head(REFUSALS_SHOWN).rows()
        header = [Message("At"), Message("Reason")]
        refused = Table(header, shown, Message("Rows left blank"), self.refused.height)
        scores = findings(self.comparison) if self.comparison else []
        return [
            Figures(figures),
            Text(Message("The probabilities are by the {method} method.", method=self.method)),
            refused,
            *scores,
            Bullets(self.messages),
        ]

    def page(self) -> Page:
        """The overview, and the calibration chart."""
        sections = [Section(Message("Summary"), self.overview())]
        if self.comparison:
            chart = calibration_chart(self.comparison, self.method)
            sections.append(Section(Message("Calibration"), [chart]))
        return Page(Message("Implied probabilities"), Path(self.source.name).name, sections)

    def __repr__(self) -> str:
        return f"<ImpliedTable: {self.rows.height:,} markets>"
