"""The user's decisions and corrections as the workbook that `review=` takes."""

from io import BytesIO

import msgspec

from burnish.app.store.record import Settings

LINE_FIELDS = ("cell", "column", "before", "after")


def review_workbook(settings: Settings) -> bytes:
    """A workbook with a sheet of groups and a sheet of corrected cells. Every cell is text."""
    import xlsxwriter

    from burnish.cleaning.changes import Rule
    from burnish.ledger.schema import GROUPS_SHEET, LINES_SHEET, ORIGIN

    groups = [
        {"id": group, "column": decision.column, "applied": str(decision.applied).lower()}
        for group, decision in settings.decisions.items()
    ]
    lines = [msgspec.structs.asdict(correction) for correction in settings.corrections]
    origin = [field for field in ORIGIN if any(line[field] for line in lines)]
    lines = [
        {field: line[field] for field in (*LINE_FIELDS, *origin)}
        | {"rule": Rule.CORRECTION.value, "applied": "true"}
        for line in lines
    ]
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for title, rows in {GROUPS_SHEET: groups, LINES_SHEET: lines}.items():
            if not rows:
                continue
            sheet = book.add_worksheet(title)
            for row, cells in enumerate([rows[0].keys(), *(each.values() for each in rows)]):
                for column, cell in enumerate(cells):
                    if cell is not None:
                        sheet.write_string(row, column, cell)
    return content.getvalue()
