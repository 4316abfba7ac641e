"""Columns' profiles for a reader: one table of them all, and a section for each."""

import math
from collections.abc import Sequence

import polars as pl

from burnish.cells.text import as_text
from burnish.cleaning.profile import ColumnProfile
from burnish.ledger.report import STATUSES, brief_table, shortened
from burnish.ledger.schema import Status
from burnish.messages import Joined, Message, Words, term
from burnish.report.page import Block, Bullets, Chart, Figures, Section, Table, Text, shown

IN_TABLE, IN_TERMINAL, CHARTED = 1000, 60, 60  # columns
VALUES_IN_A_CELL, LONGEST_VALUE, GROUPS_SHOWN = 3, 24, 12
BARS = "▁▂▃▄▅▆▇█"
CHART_HEIGHT = 240


def figures(profiles: Sequence[ColumnProfile]) -> Figures:
    """The table's size, and how much of it is blank or in doubt."""
    rows = profiles[0].rows if profiles else 0
    blank = sum(profile.blank for profile in profiles)
    return Figures({
        Message("Rows"): f"{rows:,}",
        Message("Columns"): f"{len(profiles):,}",
        Message("Blank cells"): _share(blank, rows * len(profiles)),
        Message("Columns with doubts"): f"{sum(bool(each.doubts) for each in profiles):,}",
    })  # fmt: skip


def overview(profiles: Sequence[ColumnProfile]) -> list[Block]:
    """A narrow table of the columns, and then their doubts."""
    header = (
        Message("Column"),
        Message("Type"),
        Message("Blank"),
        Message("Distinct"),
        Message("Values"),
    )
    leading = profiles[:IN_TERMINAL]
    rows = [(*_opening(profile), _span(profile) or commonest(profile)) for profile in leading]
    return [figures(profiles), Table(header, rows, total=len(profiles)), _doubted(leading)]


def columns_section(profiles: Sequence[ColumnProfile]) -> Section:
    """A row for each column. It draws with characters, so that the page needs no chart library."""
    header = (
        Message("Column"),
        Message("Type"),
        Message("Blank"),
        Message("Distinct"),
        Message("Distribution"),
        Message("Values"),
    )
    leading = profiles[:IN_TABLE]
    rows = [(*_opening(each), _sparkline(each), _span(each) or commonest(each)) for each in leading]
    return Section(
        Message("Columns"),
        [Table(header, rows, total=len(profiles)), _doubted(leading)],
    )


def column_sections(profiles: Sequence[ColumnProfile], groups: pl.DataFrame) -> list[Section]:
    """For each of the first columns: its figures, a chart, and its groups in the ledger."""
    sections = []
    for profile in profiles[:CHARTED]:
        blocks: list[Block] = [_column_figures(profile)]
        if span := _span(profile):
            blocks.append(Text(span))
        blocks += _distribution(profile)
        blocks.append(brief_table(groups.filter(column=profile.name), GROUPS_SHOWN))
        sections.append(Section(profile.name, blocks))
    return sections


def commonest(profile: ColumnProfile) -> Joined:
    """The first few of the commonest values, each with its count if any value repeats."""
    leading = profile.commonest[:VALUES_IN_A_CELL]
    if not _repeats(profile):
        return Joined(shortened(value, LONGEST_VALUE) for value, _ in leading)
    return Joined(f"{shortened(value, LONGEST_VALUE)} ({count:,})" for value, count in leading)


def doubts(profile: ColumnProfile) -> Joined:
    """How many cells each rule changed, or questions."""
    return Joined(
        Message(
            "{count:,} {status} ({rule})",
            count=cells,
            status=STATUSES[Status(status)],
            rule=term(rule),
        )
        for rule, status, cells in profile.doubts
    )


def _doubted(profiles: Sequence[ColumnProfile]) -> Bullets:
    return Bullets([
        Message("{column}: {doubts}", column=profile.name, doubts=doubts(profile))
        for profile in profiles
        if profile.doubts
    ])  # fmt: skip


def _repeats(profile: ColumnProfile) -> bool:
    return profile.distinct < profile.rows - profile.blank


def _opening(profile: ColumnProfile) -> tuple[object, ...]:
    return profile.name, _type(profile), _share(profile.blank, profile.rows), profile.distinct


def _type(profile: ColumnProfile) -> Words:
    kind, unit = term(profile.type.kind), profile.type.unit
    return f"{kind} ({unit})" if unit else kind


def _share(part: int, whole: int) -> str:
    """A share in percent, which is never rounded to none or to all."""
    if part in (0, whole):
        return "100%" if part else "0%"
    percent = 100 * part / whole
    return "<1%" if percent < 1 else f"{min(round(percent), 99)}%"


def _spelt(values: pl.Series) -> list[str]:
    if values.dtype.is_float():
        return [shown(value) for value in values]
    return as_text(values).to_list()  # without commas, as a whole number may be a year or a code


def _span(profile: ColumnProfile) -> Message | None:
    if profile.quartiles is None or profile.distinct <= VALUES_IN_A_CELL:
        return None
    least, _, median, _, greatest = _spelt(profile.quartiles)
    return Message(
        "{least} to {greatest}, median {median}", least=least, greatest=greatest, median=median
    )


def _sparkline(profile: ColumnProfile) -> str:
    """The histogram, or the counts of a few categories, as a bar a character."""
    counts = profile.bin_counts
    if not counts and _repeats(profile) and profile.distinct == len(profile.commonest):
        counts = tuple(count for _, count in profile.commonest)
    if len(counts) < 2:
        return ""
    tallest = max(counts)
    return "".join(BARS[math.ceil((len(BARS) - 1) * count / tallest)] for count in counts)


def _column_figures(profile: ColumnProfile) -> Figures:
    items: dict[Words, Words] = {
        Message("Type"): _type(profile),
        Message("Blank"): f"{profile.blank:,}",
        Message("Distinct"): f"{profile.distinct:,}",
    }
    if profile.mean is not None:
        items[Message("Mean")] = shown(profile.mean)
    return Figures(items)


def _distribution(profile: ColumnProfile) -> list[Block]:
    """A histogram, or bars of the commonest values. Values that never repeat get neither."""
    if profile.bin_starts is not None and profile.distinct > len(profile.commonest):
        labels, counts = _spelt(profile.bin_starts), list(profile.bin_counts)
        caption = Message("Rows in each range, by its start. The end bars hold the extremes too.")
    elif _repeats(profile):
        labels = [shortened(value, LONGEST_VALUE) for value, _ in profile.commonest]
        counts = [count for _, count in profile.commonest]
        caption = Message("Rows with each of the commonest values.")
    else:
        return []
    # By position, since two labels may be the same once they are rounded or shortened.
    places = list(range(len(counts)))
    bars = {"type": "bar", "x": places, "y": counts, "hovertemplate": "%{y:,}<extra></extra>"}
    layout = {"height": CHART_HEIGHT, "xaxis": {"tickvals": places, "ticktext": labels}}
    return [Chart([bars], layout, caption)]
