"""What is said about the reading of one table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from burnish.files.addresses import address, column_letters
from burnish.files.grid import Grid, is_blank
from burnish.files.layout.sample import rows_at
from burnish.messages import Joined, Message, Numbers, Option

QUOTED_TEXT = 50  # characters of a row that a note shows


@dataclass
class Remarks:
    """Notes in the order that they were made. Those that the user must see are also warnings."""

    grid: Grid
    notes: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)

    def warn(self, message: Message) -> None:
        """Make a note that the user must see."""
        self.notes.append(message)
        self.warnings.append(message)

    def set_aside(self, rows: Sequence[int] | pl.Series, what: Message) -> None:
        """Warn that these rows are not in the table, with what they were taken for."""
        if len(rows) == 0:
            return
        text = ", ".join(filter(None, rows_at(self.grid, [rows[0]])[0].cells)).replace("\n", " ")
        self.warn(
            Message.plural(
                'Set aside row {rows}: {what} ("{text}").',
                'Set aside rows {rows}: {what} ("{text}").',
                count=len(rows),
                rows=self.numbers(rows),
                what=what,
                text=text if len(text) <= QUOTED_TEXT else text[:QUOTED_TEXT] + "…",
            )
        )

    def set_aside_beside(self, columns: Sequence[int], n_cells: int) -> None:
        """Warn that the cells of these columns are not in the table."""
        letters = Joined(column_letters(self.grid.corner[1] + at) for at in columns)
        self.warn(
            Message.plural(
                "Set aside {count:,} cell beside the table, in column {letters}.",
                "Set aside {count:,} cells beside the table, in column {letters}.",
                count=n_cells,
                letters=letters,
            )
        )

    def set_aside_side(self, columns: range) -> None:
        """Warn that all on one side of the table is left out, and say how to read it."""
        filled = {at: (~is_blank(self.grid.text[at])).arg_true() for at in columns}
        filled = {at: rows for at, rows in filled.items() if len(rows)}
        if not filled:
            return
        top, left = self.grid.corner
        first = address(top + min(rows[0] for rows in filled.values()), left + min(filled))
        last = address(top + max(rows[-1] for rows in filled.values()), left + max(filled))
        cell_range = f"{first}:{last}"
        self.warn(
            Message.plural(
                "Set aside {count:,} cell beside the table, in {cells}. To read it, pass {option}.",
                "Set aside {count:,} cells beside the table, in {cells}. To read them, pass "
                "{option}.",
                count=sum(map(len, filled.values())),
                cells=cell_range,
                option=Option("cell_range", cell_range),
            )
        )

    def doubt_columns(self, start: int) -> None:
        """Warn that the columns from `start` on may not belong with those before."""
        self.warn(
            Message(
                "The columns from {letters} on may be a second table. All were read as one, and "
                "{option} can choose some.",
                letters=column_letters(self.grid.corner[1] + start),
                option=Option("cell_range"),
            )
        )

    def numbers(self, rows: Iterable[int]) -> Numbers:
        """Rows of the grid by their numbers in the file."""
        return Numbers(map(self.grid.row_number, rows))
