"""Which of the rows under a header are data."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import polars as pl

from burnish.cells.kinds import MARKER, VALUES, WORD
from burnish.errors import BurnishError
from burnish.files.grid import Grid
from burnish.files.layout.footer import find_footnotes
from burnish.files.layout.groups import find_groups
from burnish.files.layout.header import HeaderRows
from burnish.files.layout.pasted import Export, find_exports, find_repeats, find_reworded, realigned
from burnish.files.layout.profile import BodyProfile, body_profile
from burnish.files.layout.remarks import Remarks
from burnish.files.layout.sample import Row, first_rows, rows_at
from burnish.files.layout.sections import LOOK_AHEAD, find_next_table
from burnish.files.layout.subtotals import find_subtotals
from burnish.files.layout.totals import find_totals
from burnish.files.layout.workings import find_workings
from burnish.messages import Message, Option

MOST_COMMENTS = 10_000  # more rows that start like comments are data


@dataclass(frozen=True)
class Body:
    """A table's rows of data."""

    grid: Grid  # with the columns of pasted exports in the header's order
    rows: pl.Series
    profile: BodyProfile
    exports: list[Export]
    added_names: list[str]  # of columns that only later exports have, and that of headings


def find_body(
    grid: Grid,
    rows: pl.Series,
    sample: list[Row],
    header: HeaderRows,
    remarks: Remarks,
    expected: Collection[str],
) -> Body:
    """`rows` without those that are not data, each of which is added to `remarks`.

    `sample` is the first of them. With a recipe's `expected` names, a row goes only if it cannot
    be data.
    """
    cautious = bool(expected)

    def without(gone: list[int], what: Message) -> pl.Series:
        remarks.set_aside(gone, what)
        return rows.filter(~rows.is_in(gone)) if gone else rows

    profile, filled = body_profile(sample), rows
    if (end := find_next_table(grid, rows, header.names, profile)) is not None:
        if cautious:
            _check_unlike(grid, rows.slice(end), profile)
        other = Message("another table, which {option} can choose", option=Option("header_row"))
        remarks.set_aside(rows.slice(end), other)
        rows = rows.head(end)
    repeats = find_repeats(grid, rows, header, profile)
    repeats = [row for row in repeats if row.index <= rows[-1]]
    rows = without([row.index for row in repeats], Message("the header again"))
    exports, added = find_exports(header.names[0], repeats) if len(header.names) == 1 else ([], [])
    if exports:
        grid = realigned(grid, exports, len(added))
        remarks.warn(
            Message(
                "The columns change under row {rows}, and were matched by their names.",
                rows=remarks.numbers(export.start for export in exports),
            )
        )
    if len(rows) and len(header.names) == 1:
        reworded = find_reworded(grid, rows, header.names[0], profile)
        rows = without(reworded, Message("the header again, in other words"))
    if len(rows) == 0:
        return Body(grid, rows, profile, exports, added)
    if len(rows) < len(filled):
        profile = body_profile(first_rows(grid, rows))
    footnotes = [row.index for row in find_footnotes(grid, rows, profile, cautious)]
    rows = without(footnotes, Message("a note under the table"))
    rows = without(_comments(grid, rows, profile), Message("a comment or a rule"))
    if groups := find_groups(grid, rows, sample, header.names, profile, expected):
        grid, added = replace(grid, text=[*grid.text, groups.cells]), [*added, groups.name]
        what = Message('a heading, which the rows under it now have in "{name}"', name=groups.name)
        rows = without([row.index for row in groups.headings], what)
    rows = without(_banners(grid, rows, profile), Message("a heading across the table"))
    rows = without(find_totals(grid, rows, profile, cautious), Message("a total"))
    if not cautious:
        rows = _without_subtotals(grid, rows, profile, remarks)
        rows = _without_workings(grid, rows, profile, remarks)
    if len(rows) and rows[-1] - rows[0] >= len(rows):
        rows = _without_blanks(grid, rows, filled, remarks, cautious)
    return Body(grid, rows, profile, exports, added)


def _check_unlike(grid: Grid, rows: pl.Series, profile: BodyProfile) -> None:
    """Refuse a second table that may hold more rows of the first."""
    block = rows_at(grid, rows.head(LOOK_AHEAD))
    if any(profile.suits(row) and profile.dense.issubset(row.filled) for row in block):
        raise BurnishError(
            "{source}, row {row:,}: another table seems to start here, under other names. If it "
            "has more of the same rows, give it the first one's names. If not, remove it.",
            source=grid.source,
            row=grid.row_number(rows[0]),
        )


def _comments(grid: Grid, rows: pl.Series, profile: BodyProfile) -> list[int]:
    """Lines of a text file such as "# probe swapped" and "------", which hold no data."""
    if grid.separator is None or (profile.width == 1 and not profile.valued):
        return []
    text = grid.text[0]
    # These marks sort below the digits, which spares most cells the search.
    if not (is_marked := text < "0").any():
        return []
    marked = is_marked.arg_true()
    marked = marked.filter(text.gather(marked).str.contains(r"^(?:#|//|[-+]?--)"))
    if not 0 < len(marked) <= min(MOST_COMMENTS, len(rows) // 2):
        return []
    found = rows_at(grid, marked.filter(marked.is_in(rows.implode())))
    return [row.index for row in found if _is_comment(row, profile)]


def _is_comment(row: Row, profile: BodyProfile) -> bool:
    if profile.width == 1:
        return row.first.startswith(("# ", "// "))  # "#N/A" and "---" are missing values
    if row.first[0] in "-+":
        return row.is_rule and (len(row.filled) == 1 or "----" in row.first)
    is_misplaced = len(row.filled) == 1 and profile.usual.get(0, WORD) != WORD
    is_prose = row.first.startswith(("# ", "//")) or (is_misplaced and row.kinds[0] != MARKER)
    is_unlike = profile.usual.get(0) in VALUES or not profile.dense.issubset(row.filled)
    return is_prose and is_unlike and not profile.fits_in(row)


def _banners(grid: Grid, rows: pl.Series, profile: BodyProfile) -> list[int]:
    """Rows of the body that are one cell merged across the whole table."""
    wide = [m.top for m in grid.merges if m.right - m.left + 1 >= max(profile.width, 2)]
    found = rows_at(grid, rows.filter(rows.is_in(wide))) if wide else []
    return [row.index for row in found if len(row.filled) == 1]


def _without_subtotals(
    grid: Grid, rows: pl.Series, profile: BodyProfile, remarks: Remarks
) -> pl.Series:
    """Set aside the sums and means that work out, and warn of rows like them that do not."""
    found, doubtful = find_subtotals(grid, rows, profile)
    remarks.set_aside(found, Message("a sum or a mean of rows above"))
    if doubtful:
        remarks.warn(
            Message.plural(
                "Kept row {rows}: it looks like a subtotal, but does not add up.",
                "Kept rows {rows}: they look like subtotals, but do not add up.",
                count=len(doubtful),
                rows=remarks.numbers(doubtful),
            )
        )
    return rows.filter(~rows.is_in(found)) if found else rows


def _without_workings(
    grid: Grid, rows: pl.Series, profile: BodyProfile, remarks: Remarks
) -> pl.Series:
    """Set aside the rows at the ends that are no data, and warn of those that may not be."""
    found, doubtful = find_workings(grid, rows, profile)
    remarks.set_aside(found, Message("statistics or workings, unlike the other rows"))
    if doubtful:
        remarks.warn(
            Message.plural(
                "Kept row {rows}: it has figures but no name, so it may not be data.",
                "Kept rows {rows}: they have figures but no names, so they may not be data.",
                count=len(doubtful),
                rows=remarks.numbers(doubtful),
            )
        )
    return rows.filter(~rows.is_in(found)) if found else rows


def _without_blanks(
    grid: Grid, rows: pl.Series, filled: pl.Series, remarks: Remarks, cautious: bool
) -> pl.Series:
    """Note the blank rows. If `cautious`, a line of separators alone is a row with no values."""
    span = pl.int_range(rows[0], rows[-1], dtype=pl.UInt32, eager=True)
    blank = span.filter(~span.is_in(filled.implode()))
    if cautious and grid.lines and len(blank):
        has_fields = pl.Series(grid.lines.counts).gather(blank) > 1
        rows, blank = pl.concat([rows, blank.filter(has_fields)]).sort(), blank.filter(~has_fields)
    if len(blank):
        remarks.notes.append(
            Message.plural(
                "Set aside row {rows}: blank.",
                "Set aside rows {rows}: blank.",
                count=len(blank),
                rows=remarks.numbers(blank),
            )
        )
    return rows
