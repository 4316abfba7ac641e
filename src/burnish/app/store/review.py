"""The user's decisions and corrections as the workbook that `review=` takes."""

from io import BytesIO

import msgspec

from burnish.app.store.record import TableSettings


def review_sheets(settings: TableSettings) -> dict[str, list[dict[str, str | None]]]:
    """The rows of the sheet of groups and of the sheet of corrected cells, where they have any."""
    from burnish.cleaning.changes import Rule
    from burnish.ledger.schema import GROUPS_SHEET, LINES_SHEET

    groups = [
        {"id": group, "column": decision.column, "applied": str(decision.applied).lower()}
        for group, decision in settings.decisions.items()
    ]
    lines = [
        msgspec.structs.asdict(correction) | {"rule": Rule.CORRECTION.value, "applied": "true"}
        for correction in settings.corrections
    ]
    return {title: rows for title, rows in [(GROUPS_SHEET, groups), (LINES_SHEET, lines)] if rows}


def review_workbook(settings: TableSettings) -> bytes:
    """Those sheets as a workbook, in which every cell is text."""
    import xlsxwriter

    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for title, rows in review_sheets(settings).items():
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, rows[0])
            for row, cells in enumerate(rows, 1):
                for column, cell in enumerate(cells.values()):
                    if cell is not None:
                        sheet.write_string(row, column, cell)
    return content.getvalue()
