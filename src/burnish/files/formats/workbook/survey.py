"""What a look inside a workbook tells of a sheet, before the sheet is loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import polars as pl

from burnish.files.grid import Merge

# The day that a sheet calls 0, in Excel's two date systems.
EPOCH_1900, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
FORMATTED = pl.Schema(
    {"row": pl.Int64(), "column": pl.Int64(), "code": pl.Categorical(), "value": pl.Float64()}
)


@dataclass(frozen=True)
class Survey:
    """What the workbook reader does not report. Rows and columns count from 0 at A1."""

    merges: Sequence[Merge] | None = None  # None: the reader knows them
    # The numbers whose format says what they mean, each with the format's code.
    formatted: pl.DataFrame = field(default_factory=FORMATTED.to_frame)
    epoch: datetime = EPOCH_1900
    exact_text: Mapping[tuple[int, int], str] = field(default_factory=dict)  # a float would lose it
    errors: Sequence[tuple[int, int]] = ()  # that the reader takes for values
    uncalculated: Sequence[tuple[int, int]] = ()  # formulas that have no value
    hidden_rows: Sequence[int] = ()
    totals: Sequence[Merge] = ()  # the totals rows of defined tables
