"""Whether a run of a table's rows would be nothing but data if it stood alone under the header."""

from collections.abc import Sequence

from burnish.files.grid import Grid
from burnish.files.layout.profile import body_profile
from burnish.files.layout.sample import PLAIN_SAMPLE, Row, rows_at
from burnish.files.layout.subtotals import nameless_rows
from burnish.files.layout.totals import may_be_total
from burnish.files.layout.workings import names_statistic

NEIGHBOURS = 3  # rows at each end of a run, to tell a total by its size


def plain_spans(body: Grid, spans: Sequence[range]) -> list[bool]:
    """For each span of a grid of data, whether its end rows are as ordinary as any.

    Units, totals, notes and workings are looked for only at a table's ends, and subtotals by
    counting from its start.
    """
    rows = body.filled_rows()
    profile = body_profile(rows_at(body, rows.head(PLAIN_SAMPLE)))
    nameless = nameless_rows(body, rows, profile)

    def is_ordinary(row: Row, near: list[Row]) -> bool:
        is_full = profile.suits(row) and not profile.missing_in(row)
        is_marked = row.is_labelled or names_statistic(row) or _is_quoted(row)
        is_odd = is_marked or profile.misplaced_in(row) or may_be_total(row, near, profile)
        return is_full and not is_odd

    def is_plain(span: range) -> bool:
        if len(span) < PLAIN_SAMPLE or (
            len(nameless) and nameless.is_between(span[0], span[-1]).any()
        ):
            return False
        near = rows_at(body, span[:NEIGHBOURS]) + rows_at(body, span[-NEIGHBOURS:])
        return is_ordinary(near[0], near) and is_ordinary(near[-1], near)

    return list(map(is_plain, spans))


def _is_quoted(row: Row) -> bool:
    """Whether a row's file may have its fields in single quotes."""
    return any(cell.startswith("'") for cell in row.cells)
