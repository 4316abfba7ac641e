"""The account of a cleaning, for a terminal and for a report: changes by column and rule."""

from collections.abc import Sequence

import polars as pl

from burnish.cleaning.changes import Rule
from burnish.ledger.ledger import STATUS, Ledger
from burnish.ledger.report import HOW_TO_REVIEW, brief_table, full_table
from burnish.ledger.schema import Status
from burnish.messages import Message, Words, term
from burnish.report.page import Block, Bullets, Figures, Section, Text

TABLES_SHOWN, GROUPS_IN_TERMINAL, GROUPS_IN_TABLE, GROUPS_IN_JSON = 60, 12, 200, 1000
NOTES_SHOWN = 8


def by_rule(ledger: Ledger) -> pl.DataFrame:
    """The count of cells for each column, rule and status, greatest first."""
    counts = ledger.changes.group_by("column", "rule", STATUS, maintain_order=True)
    return counts.agg(pl.sum("cells")).sort("cells", descending=True, maintain_order=True)


def rescaled_cells(groups: pl.DataFrame) -> int:
    """How many of the changed cells were only read in another scale or unit."""
    rescaled = groups.filter("applied", pl.col("rule").is_in([Rule.RESCALED, Rule.READING]))
    return int(rescaled["count"].sum())


def figures(table: pl.DataFrame, ledger: Ledger) -> Figures:
    """The table's size and the totals."""
    totals = ledger.totals
    counts = {
        Message("Rows"): table.height,
        Message("Columns"): table.width,
        Message("Cells changed"): totals[Status.CHANGED],
    }
    if rescaled := rescaled_cells(ledger.groups):
        counts[Message("Of them rescaled")] = rescaled
    counts[Message("Suggestions")] = totals[Status.SUGGESTED]
    counts[Message("Flags")] = totals[Status.FLAGGED]
    if totals[Status.DROPPED]:
        counts[Message("Rows dropped")] = totals[Status.DROPPED]
    return Figures({label: f"{count:,}" for label, count in counts.items()})


def overview(table: pl.DataFrame, ledger: Ledger, notes: Sequence[Words]) -> list[Block]:
    """The totals, the largest groups of each status, and the first notes."""
    groups = ledger.groups
    place_in_status = pl.int_range(pl.len()).over("status")
    is_shown = place_in_status.rank("ordinal") <= GROUPS_IN_TERMINAL
    leading = groups.sort(~is_shown, maintain_order=True)
    blocks: list[Block] = [figures(table, ledger), brief_table(leading, GROUPS_IN_TERMINAL)]
    blocks.append(first_notes(notes))
    if ledger.totals[Status.SUGGESTED]:
        blocks.append(Text(HOW_TO_REVIEW))
    return blocks


def first_notes(notes: Sequence[Words]) -> Bullets:
    """As many notes as suit a terminal, and the count of the rest."""
    shown = list(notes[:NOTES_SHOWN])
    if (more := len(notes) - NOTES_SHOWN) > 0:
        shown.append(
            Message.plural("and {count:,} more note", "and {count:,} more notes", count=more)
        )
    return Bullets(shown)


def sections(groups: pl.DataFrame, notes: Sequence[Words]) -> list[Section]:
    """What was changed, what is suggested, what is flagged, and how the file was read."""
    changed = _tables(groups.filter(pl.col("applied").fill_null(True)))
    found = [Section(Message("Changes made"), changed or [Text(Message("No cell was changed."))])]
    if suggested := _tables(groups.filter(pl.col("status") == Status.SUGGESTED)):
        found.append(Section(Message("Suggestions"), [Text(HOW_TO_REVIEW), *suggested]))
    if flagged := _tables(groups.filter(pl.col("status") == Status.FLAGGED)):
        found.append(Section(Message("Flagged, and left as they are"), flagged))
    if notes:
        found.append(Section(Message("How the table was read"), [Bullets(notes)]))
    return found


def _tables(groups: pl.DataFrame) -> list[Block]:
    """A table of groups for each column and rule, the one with the most cells first."""
    parts = sorted(groups.partition_by("column", "rule"), key=_cells, reverse=True)
    blocks: list[Block] = []
    for part in parts[:TABLES_SHOWN]:
        caption = Message(
            "{column}: {rule} ({count:,})",
            column=part["column"][0] or Message("Whole rows"),
            rule=term(part["rule"][0]),
            count=_cells(part),
        )
        blocks.append(full_table(part, GROUPS_IN_TABLE, caption))
    if hidden := sum(part.height for part in parts[TABLES_SHOWN:]):
        more = Message.plural(
            "The ledger has {count:,} more group.",
            "The ledger has {count:,} more groups.",
            count=hidden,
        )
        blocks.append(Text(more))
    return blocks


def _cells(groups: pl.DataFrame) -> int:
    return int(groups["count"].sum())
