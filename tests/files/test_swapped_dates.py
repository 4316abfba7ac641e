import random
from datetime import date, timedelta

import pandas as pd
import pytest

import burnish

YEARS = [date(2021, 1, 1) + timedelta(n) for n in random.Random(0).sample(range(1000), 40)]
MARCH = [date(2024, 3, day) for day in range(1, 32)]


def opened_in_the_other_order(days, spelling):
    return [date(d.year, d.day, d.month) if d.day <= 12 else d.strftime(spelling) for d in days]


def sheet(cells):
    return [["Order", "Placed"], *enumerate(cells)]


@pytest.mark.parametrize("days", [YEARS, MARCH], ids=["years", "one month"])
@pytest.mark.parametrize("spelling", ["%m/%d/%Y", "%d/%m/%Y", "%d-%m-%y"])
def test_dates_that_a_spreadsheet_swapped_are_put_back(workbook, days, spelling):
    path = workbook(Orders=sheet(opened_in_the_other_order(days, spelling)))
    assert burnish.read(path)["Placed"].to_list() == days
    assert burnish.read(pd.read_excel(path, engine="openpyxl"))["Placed"].dt.date.tolist() == days


def test_the_warning_names_a_cell_and_a_stated_type_keeps_it(workbook):
    path = workbook(Orders=sheet(opened_in_the_other_order(MARCH, "%m/%d/%Y")))
    assert "11 dates" in burnish.clean(path).notes[0]
    assert "2024-01-03 in B2 is 2024-03-01" in burnish.clean(path).notes[0]
    assert burnish.read(path, types={"placed": "date"})["Placed"][0] == date(2024, 1, 3)


@pytest.mark.parametrize(
    ("days", "is_text"),
    [
        (MARCH, lambda day: day.day > 12),
        (YEARS, lambda day: day.day > 20),
        (
            [date(2023, month, day) for month in range(1, 13) for day in (1, 15)],
            lambda d: d.day > 1,
        ),
        ([date(2024, 3, 4), date(2024, 5, 6), *MARCH[20:23]], lambda day: day.day > 12),
    ],
    ids=["swapped back", "some are late", "firsts of the month", "too few"],
)
def test_true_dates_beside_text_otherwise_stay(workbook, days, is_text):
    cells = [day.strftime("%m/%d/%Y") if is_text(day) else day for day in days]
    assert burnish.read(workbook(Orders=sheet(cells)))["Placed"].to_list() == days
