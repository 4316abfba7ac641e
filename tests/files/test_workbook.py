import logging
import random
import re
import struct
from datetime import date, datetime, time
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

import burnish
from burnish import BurnishError
from burnish.files.formats.workbook.container import as_container
from burnish.files.load import load_sheets
from burnish.files.options import ReadOptions
from burnish.files.source import Source

ROWS = [("Item", "Units"), ("bolt", 4), ("nut", 5)]
MERGED = [("Town", "Units"), ("York", 4), ("York", 5)]


@pytest.mark.parametrize("options", [{}, {"date_1904": True}])
def test_cells_keep_the_types_that_the_sheet_gave_them(workbook, rows_of, options):
    rows = [
        ("Day", "At", "Ratio", "Paid", "Mixed"),
        (date(2022, 8, 20), datetime(2022, 8, 20, 9, 30), 1.234, True, 1.234),
        (date(2022, 8, 21), datetime(2022, 8, 21), 2.0, False, "2,5"),
    ]
    assert rows_of(workbook(Data=rows, options=options)) == [*rows[:2], (*rows[2][:4], 2.5)]


def test_times_of_day_are_times(workbook, rows_of):
    def finish(book, sheet):
        sheet.write(1, 1, time(9, 30), book.add_format({"num_format": "hh:mm"}))

    assert rows_of(workbook(finish, Data=[("Item", "At"), ("a",)]))[1] == ("a", time(9, 30))


def test_error_cells_among_numbers_are_missing(workbook, rows_of):
    path = workbook(lambda _, sheet: sheet.write_formula("B3", "=1/0", None, "#DIV/0!"), Data=ROWS)
    assert rows_of(path)[2] == ("nut", None)


@pytest.mark.parametrize(("code", "shown"), [("00000", "02134"), ("000\\-000", "002-134")])
def test_a_code_is_read_as_its_number_format_shows_it(workbook, rows_of, code, shown):
    def finish(book, sheet):
        sheet.write("B2", 2134, book.add_format({"num_format": code}))

    assert rows_of(workbook(finish, Data=ROWS))[1] == ("bolt", shown)


def test_formulas_that_were_never_calculated_are_reported(tmp_path, rows_of, caplog):
    book = openpyxl.Workbook()
    for row in [*ROWS, ("pin", "=B2+B3")]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with caplog.at_level(logging.WARNING):
        assert rows_of(tmp_path / "a.xlsx")[3] == ("pin", None)
    assert "1 formula as blank, from B4 on" in caplog.text


def test_the_zero_that_stands_in_for_a_formulas_value_is_not_read(workbook, rows_of):
    assert rows_of(workbook(Data=[*ROWS, ("pin", "=B2*2")]))[3] == ("pin", None)


def test_a_long_id_stored_as_a_number_keeps_its_digits(workbook, rows_of, tmp_path):
    with ZipFile(workbook(Data=ROWS)) as old, ZipFile(tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v>5</v>", b"<v>991326964414025717</v>"))
    assert rows_of(tmp_path / "a.xlsx")[1:] == [("bolt", "4"), ("nut", "991326964414025717")]


def test_merged_cells_name_groups_and_fill_the_body(workbook, rows_of):
    def finish(_, sheet):
        for cells, value in {
            "B2:E2": "Sales report",
            "B3:B4": "Region",
            "C3:D3": "Q1",
            "E3:E4": "Staff",
            "B5:B6": "North",
            "E5:E6": 7,
            "B7:E7": "Abroad",
        }.items():
            sheet.merge_range(cells, value)
        for cell, row in {"C4": ["In", "Out"], "C5": [1, 2], "C6": [3, 4]}.items():
            sheet.write_row(cell, row)
        sheet.write_row("B8", ["East", 5, 9, 8])

    path = workbook(finish, Data=[])
    assert rows_of(path) == [
        ("Region", "Q1 In", "Q1 Out", "Staff"),
        ("North", 1, 2, 7),
        ("North", 3, 4, 7),
        ("East", 5, 9, 8),
    ]
    assert Source(path).load().addresses("Q1 Out", [2]).to_list() == ["D8"]


def test_the_first_visible_table_is_read_and_the_others_are_named(workbook, rows_of):
    def finish(book, _):
        book.get_worksheet_by_name("Old").hide()

    cover = [("About",), ("These are the orders.",)]
    path = workbook(finish, Empty=[], Old=MERGED, Cover=cover, Data=ROWS, More=MERGED)
    assert rows_of(path) == ROWS
    assert '"Old", "Cover", "More"' in str(Source(path).load().notes[0])
    assert rows_of(path, sheet="Old") == rows_of(path, expected=MERGED[0]) == MERGED
    with pytest.raises(BurnishError, match='Did you mean "Data"'):
        burnish.read(path, sheet="data")


def test_a_hidden_table_is_offered_but_not_read(workbook):
    with pytest.raises(BurnishError, match='sheet= for a hidden sheet: "Old"'):
        burnish.read(workbook(lambda _, sheet: sheet.hide(), Empty=[], Old=ROWS))


def test_a_stray_cell_is_set_aside_if_near_and_refused_if_far(workbook, rows_of):
    for at in ("Z900", "Z1", "Z2"):
        assert rows_of(workbook(lambda _, sheet, at=at: sheet.write(at, "x"), Data=ROWS)) == ROWS
    with pytest.raises(BurnishError, match="as far as XFD5001"):
        burnish.read(workbook(lambda _, sheet: sheet.write("XFD5001", "x"), Data=ROWS))


def test_a_far_cell_that_is_only_formatted_is_no_obstacle(workbook, rows_of):
    def finish(book, sheet):
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))

    assert rows_of(workbook(finish, Data=ROWS)) == ROWS


def test_a_workbook_that_unpacks_absurdly_is_refused(workbook):
    with pytest.raises(BurnishError, match="MB of repeated text"):
        burnish.read(workbook(Data=[["x" * 30_000] * 50] * 100))
    path = workbook(Data=ROWS)
    with ZipFile(path, "a", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/media/padding", bytes(70 << 20))
    with pytest.raises(BurnishError, match="unpacks to more than"):
        burnish.read(path)


def test_a_workbook_damaged_anywhere_is_read_or_refused(workbook, saved):
    whole = workbook(Data=ROWS).read_bytes()
    with pytest.raises(BurnishError, match="damaged"):
        burnish.read(saved(whole[: len(whole) // 2]))
    for at in random.Random(0).sample(range(len(whole)), 60):
        try:
            assert burnish.read(saved(whole[:at] + b"\xff" + whole[at + 1 :])).rows() == ROWS[1:]
        except BurnishError as refusal:
            assert "table.csv" in str(refusal)


def test_an_archive_that_is_no_workbook_is_named_as_such(tmp_path):
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "a,b\n1,2\n")
    with pytest.raises(BurnishError, match=r'archive of "a.csv"'):
        burnish.read(tmp_path / "a.zip")


def test_xls_is_read_with_its_merges_and_bounded(tmp_path, rows_of):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, column, value in [(0, 0, "Town"), (0, 1, "Units"), (1, 1, 4), (2, 1, 5)]:
        sheet.write(row, column, value)
    sheet.write_merge(1, 2, 0, 0, "York")
    book.save(tmp_path / "a.xls")
    assert rows_of(tmp_path / "a.xls") == MERGED
    for column, corner in [(40, "AO65536"), (255, "IV65536")]:
        sheet.write(65535, column, "x")
        book.save(tmp_path / "a.xls")
        with pytest.raises(BurnishError, match=f"as far as {corner}"):
            burnish.read(tmp_path / "a.xls")


def save_ods(path, gap):
    def cell(text, **attributes):
        made = TableCell(valuetype="string", **attributes)
        made.addElement(P(text=text))
        return made

    table = Table(name="Data")
    for cells, repeats in [
        ([cell("Town"), cell("Units")], 1),
        ([cell("York", numberrowsspanned=2), TableCell(valuetype="float", value=4)], 1),
        ([CoveredTableCell(), TableCell(valuetype="float", value=5)], 1),
        ([TableCell(numbercolumnsrepeated=1000)], gap),
        ([TableCell(numbercolumnsrepeated=1000), cell("x")], 1),
    ]:
        table.addElement(row := TableRow(numberrowsrepeated=repeats))
        for made in cells:
            row.addElement(made)
    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(table)
    book.save(path)
    return path


def test_ods_is_read_with_its_merges_and_bounded(tmp_path, rows_of):
    assert rows_of(save_ods(tmp_path / "a.ods", 1)) == MERGED
    with pytest.raises(BurnishError, match="as far as ALM1000004"):
        burnish.read(save_ods(tmp_path / "a.ods", 1_000_000))


def test_an_ods_code_is_read_as_shown(tmp_path, rows_of):
    book, table = OpenDocumentSpreadsheet(), Table(name="Data")
    for shown, kind in [
        ("Zip", {"valuetype": "string"}),
        ("02134", {"valuetype": "float", "value": 2134}),
    ]:
        table.addElement(row := TableRow())
        row.addElement(cell := TableCell(**kind))
        cell.addElement(P(text=shown))
    book.spreadsheet.addElement(table)
    book.save(tmp_path / "a.ods")
    assert rows_of(tmp_path / "a.ods") == [("Zip",), ("02134",)]


def save_xlsb(path, cells):
    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(body)])
            + body
        )

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(129) + record(148, bytes(16)) + record(145)
    for (row, column), value in cells.items():
        place = struct.pack("<II", column, 0)
        sheet += record(0, struct.pack("<I", row) + bytes(13))
        is_text = isinstance(value, str)
        sheet += record(
            6 if is_text else 5, place + (text(value) if is_text else struct.pack("<d", value))
        )
    listing = record(143) + record(156, bytes(8) + text("rId1") + text("Data")) + record(144)
    link = '<Relationship Id="rId1" Target="worksheets/sheet1.bin"/>'
    with ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.bin", record(131) + listing + record(157) + record(132))
        archive.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{link}</Relationships>")
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))
    return path


def test_xlsb_is_read_and_bounded(tmp_path, rows_of):
    cells = {(r, c): value for r, row in enumerate(ROWS) for c, value in enumerate(row)}
    assert rows_of(save_xlsb(tmp_path / "a.xlsb", cells)) == ROWS
    with pytest.raises(BurnishError, match="as far as XFD5001"):
        burnish.read(save_xlsb(tmp_path / "a.xlsb", cells | {(5000, 16383): 1}))


def rewritten(path, change):
    """The workbook with each member's name and content passed through `change`."""
    with ZipFile(path) as old, ZipFile(path.with_name("new.xlsx"), "w") as new:
        for name in old.namelist():
            new.writestr(*change(name, old.read(name)))
    return path.with_name("new.xlsx")


def test_an_irregular_archive_opens(workbook, rows_of):
    def change(name, content):
        name = name.replace("workbook.xml", "book2.xml").replace("/", "\\")
        return name, content.replace(b"xl/workbook.xml", b"xl/book2.xml")

    assert rows_of(rewritten(workbook(Data=ROWS), change)) == ROWS


def test_cells_need_no_addresses_to_keep_their_formats(workbook, rows_of):
    def finish(book, sheet):
        sheet.write("B3", 5, book.add_format({"num_format": "000"}))

    def change(name, content):
        return name, re.sub(rb' r="[A-Z]*\d+"', b"", content)

    assert rows_of(rewritten(workbook(finish, Data=ROWS), change))[2] == ("nut", "005")


def test_an_error_cell_is_missing_among_text_too(workbook, rows_of):
    path = workbook(lambda _, sheet: sheet.write_formula("A3", "=NA()", None, "#N/A"), Data=ROWS)
    assert rows_of(path)[2] == (None, 5)


def test_stand_in_zeros_are_blank_beside_formulas_that_have_values(workbook, rows_of):
    def finish(_, sheet):
        sheet.write_row("C1", ["Twice", "Known"])
        sheet.write_array_formula("C2:C3", "{=B2:B3*2}")
        sheet.write_formula("D2", "=B2-4", None, 0)
        sheet.write_formula("D3", "=B3-4", None, 1)

    assert rows_of(workbook(finish, Data=ROWS))[1:] == [("bolt", 4, None, 0), ("nut", 5, None, 1)]


def test_a_defined_tables_totals_row_is_set_aside(workbook, rows_of):
    def finish(_, sheet):
        columns = [{"header": "Item", "total_string": "Ergebnis"}, {"header": "Units"}]
        sheet.add_table("A1:B4", {"total_row": True, "columns": columns})
        sheet.write("B4", 4.5)

    assert rows_of(workbook(finish, Data=ROWS)) == ROWS


def test_hidden_rows_are_read_with_a_warning(workbook):
    raw = Source(
        workbook(lambda _, sheet: sheet.set_row(2, options={"hidden": 1}), Data=ROWS)
    ).load()
    assert (raw.cells.height, str(raw.warnings[0])[:15]) == (2, "Row 3 is hidden")


def test_a_sheet_of_contents_is_no_table(workbook, rows_of):
    contents = [("Survey 2023",), ("Contents",), ("North", "Parts sold"), ("South", "Towns")]
    path = workbook(Start=contents, North=ROWS, Empty=[], South=MERGED)
    assert rows_of(path) == ROWS
    assert list(load_sheets(path.read_bytes(), "a", ReadOptions(), ())) == ["North", "South"]


def test_a_locked_xls_is_called_locked(saved):
    start = struct.pack("<6H8x", 0x809, 16, 0x600, 5, 0, 0)
    with pytest.raises(BurnishError, match="locked with a password"):
        burnish.read(saved(as_container(start + struct.pack("<2H6x", 0x2F, 6))))


def test_a_column_of_days_may_have_its_first_time_of_day_far_down(workbook, rows_of):
    moments = [datetime(2024, 1, 1 + n % 28, 9 * (n > 600)) for n in range(700)]
    rows = [("Day", "Units"), *((moment, 1) for moment in moments)]
    assert rows_of(workbook(Data=rows)) == rows
