"""Sheets that people have worked in: subtotals, pivot tables, constants and merged columns."""

import pytest

import burnish
from burnish import BurnishError

NAMES = ("Class", "Teacher", "Pupils")
FIRST = [("A1", "Wang", 40), ("A2", "Xie", 46), ("A3", "Zhang", 47), ("A4", "Chen", 38)]
SECOND = [("B1", "Ding", 44), ("B2", "Ye", 43), ("B3", "Yu", 31)]
THIRD = [("C1", "Li", 39)]


def lines(rows):
    return " / ".join(",".join("" if c is None else str(c) for c in row) for row in rows)


def test_subtotals_need_no_label(saved, workbook, rows_of):
    rows = [NAMES, *FIRST, (None, None, 171), *SECOND, (None, None, 118), *THIRD, (None, None, 39)]
    rows.append((None, None, 328))
    for path in saved(lines(rows)), workbook(Data=rows):
        assert rows_of(path) == [NAMES, *FIRST, *SECOND, *THIRD]


def test_a_subtotal_that_does_not_add_up_stays_with_a_warning(saved, rows_of, caplog):
    stale = (None, None, 99)
    rows = [NAMES, *FIRST, (None, None, 171), *SECOND, (None, None, 118), *THIRD, stale]
    assert rows_of(saved(lines(rows))) == [NAMES, *FIRST, *SECOND, *THIRD, stale]
    assert "Kept row 12: it looks like a subtotal" in caplog.text


def test_rows_with_names_missing_stay_though_one_adds_up(saved, rows_of):
    rows = [NAMES, *FIRST, (None, None, 171), *SECOND, (None, None, 41), *THIRD, (None, None, 45)]
    assert rows_of(saved(lines(rows))) == rows


def test_a_recipe_keeps_rows_that_only_their_sums_mark(saved, rows_of):
    rows = [NAMES, *FIRST, (None, None, 171), *SECOND]
    assert rows_of(saved(lines(rows)), expected=NAMES) == rows


@pytest.mark.parametrize("label", [None, "Average", "平均值"])
def test_means_under_groups_are_set_aside(workbook, rows_of, label):
    rows = [NAMES, *SECOND, (label, None, 118 / 3), *FIRST[:3], (label, None, 133 / 3), *THIRD]
    assert rows_of(workbook(Data=rows)) == [NAMES, *SECOND, *FIRST[:3], *THIRD]


def test_average_as_a_level_is_data(saved, rows_of):
    rows = [("Rating", "Score"), *[("Good", 5), ("Poor", 1), ("Average", 3)] * 4, ("Good", 4)]
    assert rows_of(saved(lines(rows))) == rows


def test_a_rounded_total_with_a_code_of_its_own_is_set_aside(saved, rows_of):
    body = [(f"Town {chr(65 + n)}x", f"K-{n + 10}", 100.5 + n * n) for n in range(12)]
    rows = [("District", "Code", "Staff"), *body, ("State Totals", "K-00", 1712.4)]
    assert rows_of(saved(lines(rows))) == rows[:-1]


def test_a_constant_under_the_table_is_a_note(workbook, rows_of):
    rows = [("Volts", "Time", "Speed"), *[(n, 9.5 - n, n / 8) for n in range(1, 9)]]
    assert rows_of(workbook(Data=[*rows, (), ("Distance in m",), (0.2,)])) == rows


def test_a_pivot_table_gives_way_to_its_data(workbook, rows_of):
    pivot = [("Row Labels", "Sum of Pupils"), ("A", 171), ("B", 118), ("Grand Total", 289)]
    data = [NAMES, *FIRST, *SECOND]
    rooms = [("Room", "Seats"), ("East", 50), ("West", 60)]
    assert rows_of(workbook(Pivot=pivot, Rooms=rooms, Data=data)) == data
    assert rows_of(workbook(Pivot=pivot, Rooms=rooms)) == pivot[:-1]


def test_columns_merged_throughout_are_one(workbook, rows_of):
    rows = [NAMES, *FIRST]

    def finish(_, sheet):
        for number, (name, teacher, pupils) in enumerate(rows):
            sheet.write(number, 0, name)
            sheet.merge_range(number, 1, number, 2, teacher)
            sheet.write(number, 3, pupils)

    path = workbook(finish, Data=[])
    assert rows_of(path) == rows
    assert "Teacher_2" in rows_of(path, expected=("Class", "Teacher", "Teacher_2", "Pupils"))[0]


def test_a_reworded_header_in_the_body_is_set_aside(saved, rows_of):
    head = "Town,Units,Price / York,84,883 / Bath,314,653 / Hull,753,441"
    rows = rows_of(saved(f"{head} / City,Qty,Unit price / Ely,436,530 / Rye,76,707"))
    assert [row[1] for row in rows] == ["Units", 84, 314, 753, 436, 76]
    rows = rows_of(saved(f"{head} / Wells,closed,on request / Ely,436,530"))
    assert rows[4] == ("Wells", "closed", "on request")


def test_lists_of_amounts_are_not_names(saved, rows_of):
    path = saved(
        'Amla,oil,"20ml,90ml","18.15,40.41" / Arnica,oil,100ml,47.35 / Neem,oil,60ml,60'
        " / Clove,oil,5ml,31.5 / Olive,oil,100ml,40 / Castor,oil,120ml,115.55"
    )
    assert rows_of(path)[1] == ("Amla", "oil", "20ml,90ml", "18.15,40.41")


def test_a_web_workbook_without_its_folder_names_the_cause(saved):
    page = '<html><head><meta name="Excel Workbook Frameset"></head><frameset></frameset></html>'
    with pytest.raises(BurnishError, match="sheets are in a folder beside it"):
        burnish.read(saved(page, "book.xls"))


@pytest.mark.parametrize("units", [",,-", ",-,-"])
def test_a_row_of_units_may_have_only_dashes(saved, rows_of, units):
    rows = [("Town", "Units", "Price"), ("York", 84, 883), ("Bath", 314, 653), ("Ely", 43, 530)]
    assert rows_of(saved(f"{lines(rows[:1])} / {units} / {lines(rows[1:])}")) == rows
