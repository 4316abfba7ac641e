from datetime import date, datetime

import polars as pl
import pytest

import burnish
from burnish.cleaning.recipe.recipe import Recipe
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.schema.conventions import conform
from burnish.schema.types import ColumnType, apply_type

APRIL_3, APRIL_23, MARCH_4 = date(2024, 4, 3), date(2024, 4, 23), date(2024, 3, 4)


def replay(earlier, later, **options):
    recipe = burnish.clean(pl.DataFrame(earlier)).recipe
    return burnish.clean(pl.DataFrame(later), recipe=recipe, **options)


@pytest.mark.parametrize(
    ("earlier", "later", "options", "dates"),
    [
        ("23/04/2024", ["03/04/2024"], {}, [APRIL_3]),
        ("23/04/2024", ["03/04/2024", "04/23/2024"], {}, [MARCH_4, APRIL_23]),
        ("23/04/2024", ["03/04/2024", "04/23/2024", "23/04/2024"], {}, [APRIL_3, None, APRIL_23]),
        ("23/04/2024", ["03/04/2024"], {"day_first": False}, [MARCH_4]),
        ("2024-04-23", ["03.04.2024", "23.04.2024"], {}, [APRIL_3, APRIL_23]),
        ("2024-04-23", ["03/04/2024"], {"day_first": True}, [APRIL_3]),
        ("2024-04-23", ["45385", None], {}, [APRIL_3, None]),
        ("2024-04-23", [45385], {}, [APRIL_3]),
    ],
)
def test_dates_saved_another_way_are_read_right(earlier, later, options, dates):
    assert replay({"day": [earlier]}, {"day": later}, **options).table["day"].to_list() == dates


def test_dates_that_neither_the_recipe_nor_the_file_settles_are_refused():
    with pytest.raises(burnish.BurnishError, match="day_first=True or day_first=False"):
        replay({"day": ["2024-04-23"]}, {"day": ["03/04/2024"]})


@pytest.mark.parametrize(
    ("price", "options", "row"),
    [
        ("2,5", {}, (1234, 2.5)),
        ("2.5", {}, (1.234, 2.5)),
        ("2", {}, (1.234, 2)),
        ("2", {"decimal": ","}, (1234, 2)),
    ],
)
def test_the_decimal_mark_changes_only_when_the_new_file_shows_the_other(price, options, row):
    cleaned = replay(
        {"units": ["1.5"], "price": ["9.99"]}, {"units": ["1.234"], "price": [price]}, **options
    )
    assert cleaned.table.row(0) == row
    assert any("unlike in the earlier table" in note for note in cleaned.notes) == (row[0] == 1234)


def test_a_name_may_differ_in_case_and_spacing_but_not_be_missing():
    earlier = {"Unit price": ["2 kg"]}
    assert replay(earlier, {"UNIT_PRICE": ["500 g"]}).table.to_dicts() == [{"Unit price": 0.5}]
    with pytest.raises(burnish.BurnishError, match=r'no column "Unit price"\.$'):
        replay(earlier, {"shop": ["a"]})


def test_a_name_may_have_brackets_of_another_width():
    assert replay({"重量(kg)": [2]}, {"重量（kg）": [3]}).table.to_dicts() == [{"重量(kg)": 3}]


def test_all_missing_columns_are_named_at_once():
    with pytest.raises(burnish.BurnishError, match=r'"price" \(did you mean "prices"\?\), "day"'):
        replay({"price": ["1"], "day": ["a"]}, {"prices": ["1"]})


def test_a_sheet_s_unit_is_converted_to_the_recipe_s():
    raw = RawTable(pl.DataFrame({"weight": [500.0]}), "t.xlsx", units={"weight": "g"})
    types, raw, _ = conform({"weight": ColumnType("number", "kg")}, raw)
    assert apply_type(raw.for_parsing("weight"), types["weight"]).values.to_list() == [0.5]


def test_a_model_s_kinds_cannot_be_restated():
    raw = RawTable(pl.DataFrame({"a": ["1"]}), "t.csv", options=ReadOptions(types={"a": "text"}))
    with pytest.raises(burnish.BurnishError, match="was learnt as a number"):
        conform({"a": ColumnType("number")}, raw)


@pytest.mark.parametrize(
    ("kind", "cell", "then", "now"),
    [
        ("number", "12M", 12e6, None),
        ("number", "1.2 Cr", 1.2e7, None),
        ("date", "20240305", None, date(2024, 3, 5)),
        ("datetime", "2024-03-05 24:00", None, datetime(2024, 3, 6)),
        ("datetime", "2024-03-05 晚上12:00", datetime(2024, 3, 5, 12), datetime(2024, 3, 6)),
        ("boolean", "Y", None, True),
    ],
)
def test_a_recipe_of_format_1_reads_cells_as_it_did(kind, cell, then, now):
    saved = {"format": "burnish recipe", "version": 1, "columns": {"a": {"type": {"kind": kind}}}}
    old = burnish.clean(pl.DataFrame({"a": [cell]}), recipe=Recipe.from_json(saved))
    assert old.table["a"][0] == then
    assert apply_type(pl.Series([cell]), ColumnType(kind)).values[0] == now
