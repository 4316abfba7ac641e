"""A joined table, with what did not match on each side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from burnish.files.write import table_output
from burnish.jobs.join.table import IN_A_REPORT, IN_A_TERMINAL, WidenedTable
from burnish.messages import Joined, Message, Names, Sentences, Words
from burnish.outputs import Output
from burnish.report.page import Block, Bullets, Figures, Page, Section, Table, Text

LEFT, RIGHT = "left", "right"
UNMATCHED = ".unmatched.csv"


@dataclass(frozen=True, repr=False, kw_only=True)
class KeyJoin(WidenedTable):
    """The result of `join`."""

    on: dict[str, str]  # each column of the key, with its name in the right table
    right_rows: int
    is_summary: bool  # whether the right table had several rows for a key
    strays: pl.DataFrame  # `unmatched`, always as polars

    @cached_property
    def unmatched(self) -> Any:
        """The keys that one table alone has: `side`, the key's columns, `rows` and first `cell`."""
        return self.source.in_kind(self.strays)

    def outputs(self, path: Path) -> list[Output]:
        """The table, with NAME.unmatched.csv and NAME.report.html beside it."""
        table, report = super().outputs(path)
        return [table, table_output(self.strays, path.with_suffix(UNMATCHED)), report]

    def summary(self) -> dict[str, Any]:
        lone = {side: int(self._strays(side)["rows"].sum()) for side in (LEFT, RIGHT)}
        return {
            "rows": self.frame.height,
            "on": self.on,
            "matched": self.frame.height - lone[LEFT],
            "unmatched": lone,
            "right_rows": self.right_rows,
            "summarised": self.is_summary,
            "added": list(self.joined.added.values()),
            "notes": list(self.notes),
        }

    def overview(self) -> Sequence[Block]:
        lists = [
            self._list(side, IN_A_TERMINAL // 2, self._heading(side)) for side in (LEFT, RIGHT)
        ]
        return [Text(self._key()), self._figures(), *lists, Bullets(self.remarks)]

    def page(self) -> Page:
        opening: list[Block] = [Text(self._headline()), self._figures()]
        if added := self.joined.added.values():
            names = Names(added, IN_A_REPORT)
            opening.append(Text(Message("The columns added are {names}.", names=names)))
        sections = [Section(Message("Summary"), [*opening, Bullets(self.remarks)])]
        for side in (LEFT, RIGHT):
            lines = self._list(side, IN_A_REPORT)
            block = lines if lines.rows else Text(Message("None."))
            sections.append(Section(self._heading(side), [block]))
        left, right = (Path(name).name for name in self.names)
        subtitle = Message("{left} with {right}", left=left, right=right)
        return Page(Message("Join"), subtitle, sections)

    def __repr__(self) -> str:
        return "<KeyJoin {rows:,} rows: {matched:,} matched on {on}>".format(**self.summary())

    def _strays(self, side: str) -> pl.DataFrame:
        return self.strays.filter(pl.col("side") == side).drop("side")

    def _key(self) -> Message:
        parts = (
            Names([ours])
            if ours == theirs
            else Message('"{left}" = "{right}"', left=ours, right=theirs)
            for ours, theirs in self.on.items()
        )
        return Message("Joined on {key}.", key=Joined(parts))

    def _headline(self) -> Sentences:
        """How well the tables fit together."""
        facts, right = self.summary(), Path(self.names[1]).name
        matched = Message("Every row found its match in {table}.", table=right)
        if facts["unmatched"][LEFT]:
            matched = Message(
                "{matched:,} of the {rows:,} rows found a match in {table}; the rest are kept, "
                "with blanks.",
                matched=facts["matched"],
                rows=facts["rows"],
                table=right,
            )
        unused = Message.plural(
            "{count:,} row of {table} matched nothing, and is not in the result.",
            "{count:,} rows of {table} matched nothing, and are not in the result.",
            count=facts["unmatched"][RIGHT],
            table=right,
        )
        return Sentences([self._key(), matched, *([unused] if unused.values["count"] else [])])

    def _figures(self) -> Figures:
        facts = self.summary()
        counts = {
            Message("Rows"): facts["rows"],
            Message("Matched"): facts["matched"],
            Message("No match"): facts["unmatched"][LEFT],
            Message("Unused rows of the second table"): facts["unmatched"][RIGHT],
        }
        return Figures({label: f"{count:,}" for label, count in counts.items()})

    def _heading(self, side: str) -> Message:
        return Message("Only in {table}", table=Path(self.names[side == RIGHT]).name)

    def _list(self, side: str, most: int, caption: Words = "") -> Table:
        strays = self._strays(side)
        names = self.on.values() if side == RIGHT else self.on
        rows = [
            [Message("(blank)") if cell is None else cell for cell in row]
            for row in strays.head(most).rows()
        ]
        return Table((*names, Message("Rows"), Message("First")), rows, caption, strays.height)
