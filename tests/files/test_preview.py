import pytest
import xlsxwriter

import burnish


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "sales.xlsx") as book:
        book.add_worksheet("Blank")
        sheet = book.add_worksheet("Sales")
        rows = [["Sales"], [], ["Item", "Count"], ["bolt", 3], ["nut", 4], ["pin", 1], ["Total", 8]]
        for row, cells in enumerate(rows, 1):
            sheet.write_row(row, 2, cells)
    return path


def test_cells_keep_the_sheets_own_letters_and_numbers(workbook):
    sheet = burnish.preview(workbook)
    assert (sheet.sheet, sheet.columns) == ("Sales", {"C": "Item", "D": "Count"})
    assert sheet.cells["D"][5 - sheet.first_row] == "3"
    assert (sheet.header_rows, sheet.set_aside.to_list()) == ((4,), [2, 8])


def test_a_sheet_with_no_table_is_still_shown(workbook):
    sheet = burnish.preview(workbook, sheet="Sales", header_row=3)
    assert (sheet.found, sheet.columns, len(sheet.set_aside)) == (None, {}, 0)
    assert "bolt" in sheet.cells["C"]
    assert burnish.preview(workbook, sheet="Blank").cells.is_empty()


def test_a_format_that_is_only_a_table_keeps_its_names():
    sheet = burnish.preview(b'[{"town": "Leeds"}, {"town": "York"}]')
    assert (sheet.columns, len(sheet.set_aside)) == ({"town": "town"}, 0)


def test_a_frame_has_no_sheet_to_show():
    with pytest.raises(burnish.BurnishError, match="one file"):
        burnish.preview([{"town": "Leeds"}])
