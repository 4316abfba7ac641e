import json
from dataclasses import replace
from datetime import UTC, date, datetime, time

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import burnish
from burnish import BurnishError
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.schema.types import ColumnType, apply_type, learn_type, read_typed


def raw(cells, separator=None, **others):
    table = pl.DataFrame({"a": pl.Series(cells, dtype=pl.String), **others})
    return RawTable(table, "sales.csv", separator=separator)


def read(cells, lenient=False, separator=None, **options):
    return (
        read_typed(replace(raw(cells, separator), options=ReadOptions(**options)), lenient)
        .table["a"]
        .to_list()
    )


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " 2 ", None, " "], [1, 2, None, None]),
        (["1.5", "N/A", "-", "暂无", "#DIV/0!", "NaN"], [1.5, None, None, None, None, None]),
        (["5 bhp", "null bhp"], [5, None]),
        (["5", "6", "none left"], ["5", "6", "none left"]),
        (["$5", "$ -", "$-", "-", "0"], [5, 0, 0, None, 0]),
        (["5,50 €", "- €"], [5.5, 0]),
        (["5 kg", "- kg"], [5, None]),
        (["500 g", "1.5 kg", "2 kg"], [0.5, 1.5, 2]),
        (["34%", "0.5"], [0.34, 0.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1,234", "2,500"], [1234, 2500]),
        (["1.5B", "20M"], [1.5e9, 2e7]),
        (["TRUE", "false", "n/a"], [True, False, None]),
        (["03/04/2024", "23/04/2024"], [date(2024, 4, 3), date(2024, 4, 23)]),
        (["03/04/2024", "04/23/2024"], [date(2024, 3, 4), date(2024, 4, 23)]),
        (["2024-01-26", "18 Dec 2024", "-"], [date(2024, 1, 26), date(2024, 12, 18), None]),
        (["2024-01-26 10:00:00", "2024-01-27"], [datetime(2024, 1, 26, 10), datetime(2024, 1, 27)]),
        (["2024-01-26T10:00+08:00"], [datetime(2024, 1, 26, 2, tzinfo=UTC)]),
        (["22:20", "5:50 am"], [time(22, 20), time(5, 50)]),
        ([" Leeds", "York\u3000", " "], ["Leeds", "York", None]),
    ],
)
@pytest.mark.parametrize("repeats", [1, 100])
def test_a_column_is_typed_from_all_its_cells(cells, values, repeats):
    assert read(cells * repeats) == values * repeats


@pytest.mark.parametrize(
    "cells",
    [
        ["02757", "70386"],
        ["991326964414025717", "12"],
        ["+8613800138000", "+8613900139000"],
        ["192.168.100.200", "10.100.100.100"],
        ["ZA", "NA", "BW"],
        ["None", "Mild"],
        ["N/A", "-"],
        ["$5", "€6", "$7"],
        ["5 kg", "6 km", "7 kg"],
        ["500 g", "2 kg", "7"],
        ["34%", "50"],
        ["1B", "2B", "3B"],
        ["1", "2", "3", "ask"],
        ["24-03-05", "24-03-06", "24-03-07"],
        ["2024-01-01", "2024-02-30", "2024-03-01"],
        ["2024-01-01T10:00Z", "2024-01-01T10:00"],
        [*map(str, range(1, 2000)), "R-1"],
    ],
)
def test_a_column_that_would_lose_something_stays_text(cells):
    assert read(cells) == cells


def test_a_note_names_the_cell_that_kept_a_column_text():
    (note,) = read_typed(raw(["1", "2", "ask"])).notes
    assert str(note) == 'Column "a" stays text: "ask" in A4 is not a number like the others.'


def test_notes_say_what_was_taken_off():
    typed = read_typed(raw(["1,5 kg", "N/A", "2 kg"]))
    assert typed.units == {"a": "kg"}
    assert list(map(str, typed.notes)) == [
        'Column "a": read as amounts in kg.',
        'Column "a": read the comma as the decimal mark.',
        'Column "a": read "N/A" as missing in 1 cell.',
    ]


@pytest.mark.parametrize("cell", ["03/04/2021", "03/04/21 23:00:00", "€1.234"])
def test_a_constant_that_reads_two_ways_stays_text_and_the_table_is_read(cell):
    rows = [{"updated": cell, "n": n} for n in range(3)]
    cleaned = burnish.clean(rows)
    assert cleaned.table["updated"].to_list() == [cell] * 3
    assert f'stays text: "{cell}" in A2 is ambiguous' in cleaned.notes[0]
    assert burnish.read(rows, day_first=True, decimal=",")["updated"].dtype != pl.String


@pytest.mark.parametrize(("name", "n_notes"), [("身份证号", 1), ("Order no", 1), ("Joules", 0)])
def test_ids_that_a_spreadsheet_rounded_get_a_note(name, n_notes):
    notes = burnish.clean(f"{name},n\n1.10101E+17,1\n3.20102E+17,2\n".encode()).notes
    assert sum("rounded long numbers, as in 1.10101E+17" in note for note in notes) == n_notes


def test_a_file_of_one_ambiguous_day_follows_the_files_beside_it():
    days = ["03/04/2021", "23/04/2021"]
    files = [f"day,n\n{day},1\n{day},2\n".encode() for day in days]
    other = b"day;n\n04.25.2021;3\n04.25.2021;4\n"
    stacked = burnish.clean([*files, other]).table["day"].unique(maintain_order=True)
    assert stacked.to_list() == [date(2021, 4, 3), date(2021, 4, 23), date(2021, 4, 25)]


def test_dates_that_read_two_ways_are_refused_until_an_option_settles_them():
    cells = ["01/01/2024", "03/04/2024"]
    with pytest.raises(BurnishError) as refusal:
        read(cells)
    assert str(refusal.value) == (
        'sales.csv, column "a": "03/04/2024" in A3 is ambiguous. It could be 2024-04-03 or '
        "2024-03-04, and no other cell settles it. Pass day_first=True or day_first=False."
    )
    assert read(cells, day_first=True)[1] == date(2024, 4, 3)
    assert read([*cells, "04/23/2024"], day_first=True)[1] == date(2024, 3, 4)


def test_dates_in_both_orders_are_refused():
    with pytest.raises(BurnishError, match=r"in A2 has the day first.*in A3 the month"):
        read(["13/01/2024", "01/13/2024", "02/03/2024"])


@pytest.mark.parametrize("cells", [["1.234", "2.500"], ["1,234", "2,500"], ["1,5", "2.5", "1,234"]])
def test_decimals_that_read_two_ways_are_refused(cells):
    with pytest.raises(BurnishError, match=r"is ambiguous. It could be 1.234 or 1234.*decimal="):
        read(cells, separator=";")


def test_an_option_or_another_column_settles_the_decimal_mark():
    assert read(["1.234"], separator=";", decimal=",") == [1234]
    assert read_typed(raw(["1.234"], ";", b=["2,5"])).table.row(0) == (1234, 2.5)
    assert read_typed(raw(["1.234"], ";", b=["2.5"])).table.row(0) == (1.234, 2.5)


def test_lenient_typing_bears_a_few_stray_words_and_marks_them():
    table = raw([*map(str, range(1, 10)), "Ask For Price", "N/A", None])
    typed = apply_type(table.cells["a"], learn_type(table, "a", lenient=True))
    assert typed.values.to_list() == [*range(1, 10), None, None, None]
    assert typed.unreadable.arg_true().to_list() == [9]
    assert typed.missing.arg_true().to_list() == [10]


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3", "many", "few"],
        [*map(str, range(1, 50)), "2100 - 2850", "30 - 40"],
        [*map(str, range(35000, 35500)), "R-1597"],
    ],
)
def test_lenient_typing_keeps_text_whose_strays_mean_something(cells):
    assert read(cells, lenient=True) == cells


@pytest.mark.parametrize(
    ("held", "cell", "value"),
    [
        (ColumnType("number", whole=True), "2.5", 2.5),
        (ColumnType("number", "kg"), "500 g", 0.5),
        (ColumnType("number", "kg"), "5 km", None),
        (ColumnType("number", "%"), "34", None),
        (ColumnType("number", decimal=","), "1.234", 1234),
        (ColumnType("number", decimal=","), 1.234, 1.234),
        (ColumnType("number"), date(2024, 1, 1), None),
        (ColumnType("text"), 12.0, "12"),
        (ColumnType("text", code_width=5), 2134, "02134"),
        (ColumnType("boolean"), 1, True),
        (ColumnType("date", day_first=True), "03/04/2024", date(2024, 4, 3)),
        (ColumnType("date"), "03/04/2024", None),
        (ColumnType("date"), datetime(2024, 1, 1), date(2024, 1, 1)),
        (ColumnType("date"), "2024-01-01 10:00", datetime(2024, 1, 1, 10)),
        (
            ColumnType("datetime", zone="Asia/Shanghai"),
            "2024-01-01 08:00",
            datetime(2024, 1, 1, tzinfo=UTC),
        ),
    ],
)
def test_one_cell_is_read_by_the_type_alone(held, cell, value):
    typed = apply_type(pl.Series("a", [cell]), held)
    assert (typed.values.name, typed.values[0], typed.unreadable[0]) == ("a", value, value is None)


@pytest.mark.parametrize("kind", ["text", "number", "boolean", "date", "datetime", "time"])
@pytest.mark.parametrize("dtype", [pl.String, pl.Float64, pl.Null])
@pytest.mark.parametrize("cells", [[], [None]])
def test_no_cells_and_blank_cells_suit_every_type(kind, dtype, cells):
    typed = apply_type(pl.Series(cells, dtype=dtype), ColumnType(kind))
    assert typed.values.to_list() == cells
    assert not (typed.missing | typed.unreadable).any()


@pytest.mark.parametrize(
    "saved",
    [
        *(None, {}, {"kind": "colour"}, {"kind": "number", "decimal": ";"}),
        *({"kind": "text", "size": 1}, {"kind": "text", "code_width": 10**9}),
        {"kind": "datetime", "zone": "Nowhere"},
    ],
)
def test_a_damaged_type_is_refused(saved):
    with pytest.raises(BurnishError, match="column type"):
        ColumnType.from_json(saved)


CELLS = st.sampled_from(
    [
        [
            "1",
            "2.5",
            "1,234",
            "1.234",
            "2,5",
            "(3)",
            "inf",
            "1e400",
            "007",
            "N/A",
            "ask",
            " ",
            None,
        ],
        ["5 kg", "500 g", "3", "7%", "$4", "2万", "5 km", "1B", "-", None],
        ["2024-01-02", "3/4/2024", "13/4/2024", "4/13/24", "2024-01-02 10:00:00", "10:30", "?"],
        ["2024-01-02T10:00Z", "2024-01-02 10:00:00.5+08:00", "true", "FALSE", None],
    ]
).flatmap(lambda pool: st.lists(st.sampled_from(pool), max_size=6))


@given(cells=CELLS, repeats=st.sampled_from([1, 40]), lenient=st.booleans())
def test_a_learnt_type_accounts_for_each_cell_alone_and_reads_its_own_values(
    cells, repeats, lenient
):
    table = raw(cells * repeats)
    column = table.cells["a"]
    held = learn_type(
        replace(table, options=ReadOptions(day_first=True, decimal=".")), "a", lenient
    )
    assert ColumnType.from_json(json.loads(json.dumps(held.to_json()))) == held
    typed = apply_type(column, held)
    blank = column.str.strip_chars().fill_null("") == ""
    assert typed.values.is_null().equals(blank | typed.missing | typed.unreadable)
    assert lenient or not typed.unreadable.any()
    alone = [apply_type(column.slice(row, 1), held).values[0] for row in range(len(cells))]
    assert alone == typed.values.head(len(cells)).to_list()
    assert apply_type(typed.values, held).values.equals(typed.values)


def test_a_longer_postcode_is_never_blanked():
    cells = [str(70_000 + n) for n in range(400)] + ["2134", "73132-1531"]
    assert burnish.clean(pl.DataFrame({"zip": cells})).table["zip"].to_list() == cells
