"""What a user types over the table in the workbook."""

from datetime import date, datetime, time

import openpyxl
import polars as pl
import pytest

import burnish
from burnish import BurnishError

TABLE = pl.DataFrame({
    "state": ["TEXAS", "Tenessee", *["Texas", "Tennessee"] * 10],
    "sales": ["-999", "ask Bob", *(f"{n}.1" for n in range(20))],
    "id": [f"0{n + 100}" for n in range(22)],
    "day": [date(2024, 1, n + 1) for n in range(22)],
})  # fmt: skip


@pytest.fixture
def review(tmp_path):
    """Save a cleaned table as a workbook, edit that, and clean again with it."""

    def run(edit, table=TABLE, **options):
        path = tmp_path / "out.xlsx"
        cleaned = burnish.clean(table, **options)
        cleaned.write([cleaned.table_output(path)])
        book = openpyxl.load_workbook(path)
        edit(book)
        book.save(path)
        return burnish.clean(table, review=path)

    return run


def typing(sheet="Data", **cells):
    def edit(book):
        for cell, value in cells.items():
            book[sheet][cell] = value

    return edit


def test_deciding_again_gives_what_cleaning_again_does_and_leaves_the_first_result():
    cleaned = burnish.clean(TABLE)
    groups = cleaned.groups.filter(rule="variant").select("id", applied=False)
    line = cleaned.changes.filter(cell="B3").with_columns(rule=pl.lit("correction"), after=7)
    again = cleaned.reviewed([groups, line], accept="typo")
    assert again.table["state"][:2].to_list() == ["TEXAS", "Tennessee"]
    assert again.table["sales"][1] == 7
    assert again.changes.equals(burnish.clean(TABLE, review=[groups, line], accept="typo").changes)
    assert again.reviewed().table.equals(cleaned.table)
    with pytest.raises(BurnishError, match="one ledger"):
        cleaned.reviewed([line, line])


def reverse_rows(book):
    rows = list(book["Data"].iter_rows(min_row=2))
    for row, values in zip(rows, [[cell.value for cell in row] for row in rows][::-1], strict=True):
        for cell, value in zip(row, values, strict=True):
            cell.value = value


def corrections(cleaned):
    return dict(cleaned.changes.filter(rule="correction").select("cell", "after").rows())


def test_typed_values_are_taken_and_listed(review):
    cleaned = review(typing(A4="Ohio", B3=7.5, C3=None, B5=None, E6=datetime(2023, 5, 6)))
    assert corrections(cleaned) == {"B3": "7.5", "A4": "Ohio", "B5": None, "D6": "2023-05-06"}
    assert cleaned.table["sales"][:4].to_list() == [None, 7.5, 0.1, None]
    assert cleaned.table["day"][4] == date(2023, 5, 6)


def test_a_value_may_be_typed_plainly_or_as_the_column_s_cells_were(review):
    table = pl.DataFrame({"share": ["5%", "7%", "8%"], "weight": ["1 kg", "2 kg", "3 kg"]})
    cleaned = review(typing(A2="9%", B2="500 g", B3=2.5), table)
    assert cleaned.table.rows() == [(0.09, 0.5), (0.07, 2.5), (0.08, 3)]
    assert list(corrections(cleaned)) == ["A2", "B2", "B3"]


def test_a_correction_is_no_spelling_for_the_next_file(review):
    table = pl.DataFrame({"name": ["Ann", "Bob"], "n": [1, 2]})
    cleaned = review(typing(A2="Eve"), table)
    assert cleaned.table["name"].to_list() == ["Eve", "Bob"]
    assert cleaned.recipe.steps["name"].spellings == ()


def test_a_correction_to_the_last_digit_of_a_long_number_is_taken(review):
    table = pl.DataFrame({"barcode": [4006381333931, 4006381333948], "sum": [123456789012.34, 1.5]})
    cleaned = review(typing(A2=4006381333932, B2=123456789012.35), table)
    assert cleaned.table.row(0) == (4006381333932, 123456789012.35)


def test_numbers_that_were_saved_to_15_digits_are_no_corrections(review):
    def save_short(book):
        for (cell,) in book["Data"].iter_rows(min_row=2):
            cell.value = float(f"{cell.value:.15g}")

    table = pl.DataFrame({"x": [0.1234567890124999, 0.1 + 0.2, 0.3, 2 / 3, 0.0, -1 / 7]})
    assert corrections(review(save_short, table)) == {}


def test_typing_the_old_value_back_undoes_a_change(review):
    assert review(typing(A2="TEXAS")).table["state"][0] == "TEXAS"


@pytest.mark.parametrize("options", [{}, {"accept": True, "fill": True, "drop_duplicates": True}])
def test_a_workbook_that_was_only_saved_again_has_no_corrections(review, options):
    table = TABLE.with_columns(
        third=pl.int_range(22) / 3,
        at=pl.datetime(2024, 1, 1, 1, 2, 3, 456_789),
        clock=time(9, 30, 1),
        text=pl.lit("=a\r\n b"),
        paid=True,
        big=2**60,
    )
    table = pl.concat([table, table[5], table.clear(1), table[6].with_columns(id=pl.lit("0999"))])
    cleaned = review(typing(), table, **options)
    assert cleaned.table.equals(burnish.clean(table, **options).table)
    assert corrections(cleaned) == {}


def test_the_table_as_written_does_not_undo_edits_to_the_other_sheets(review):
    cleaned = review(typing("Changes", H2=False, H4=True, E4="Ohio"))
    assert cleaned.table["state"][:2].to_list() == ["TEXAS", "Ohio"]
    cleaned = review(typing("Changes", H4=False), accept=True)
    assert cleaned.table["state"][:2].to_list() == ["Texas", "Tenessee"]


def test_a_sorted_sheet_still_gives_each_correction_to_its_row(review):
    def edit(book):
        typing(A4="Ohio", A9="Utah")(book)
        reverse_rows(book)

    assert corrections(review(reverse_rows)) == {}
    assert corrections(review(edit)) == {"A4": "Ohio", "A9": "Utah"}


def test_a_correction_after_a_dropped_row_goes_to_its_own_row(review):
    table = pl.DataFrame({"n": [1, 1, 2, 3], "x": [*"aabc"]})
    cleaned = review(typing(B3="z"), table, drop_duplicates=True)
    assert cleaned.table.rows() == [(1, "a"), (2, "z"), (3, "c")]


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda book: book["Data"].delete_rows(5), "has 21 rows, and was written with 22"),
        (typing(C3="ask Ann"), '"sales_note" was edited'),
        (typing(B5="lots"), 'cannot take "lots"'),
    ],
)
def test_an_edit_that_cannot_be_taken_is_refused(review, edit, says):
    with pytest.raises(BurnishError, match=says):
        review(edit)
