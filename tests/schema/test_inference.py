"""Each open question, with the evidence that settles it either way, and with none."""

from datetime import date, datetime, time, timedelta

import polars as pl
import pytest

import burnish
from burnish import BurnishError
from burnish.files.raw import RawTable
from burnish.schema.types import apply_type, learn_amounts, learn_column, read_typed

THIS_YEAR = date.today().year


def table(name, cells, **others):
    cells = cells.split("|") if isinstance(cells, str) else cells
    return RawTable(pl.DataFrame({name: cells, **others}), "t.csv")


def read(name, cells, **others):
    return read_typed(table(name, cells, **others)).table[name].to_list()


def hourly(spelling, start=datetime(2016, 1, 9, 15), count=40):
    moments = [start + timedelta(hours=step) for step in range(count)]
    return [moment.strftime(spelling) for moment in moments], moments


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("x", "2k|12M", [2e3, 12e6]),
        ("x", "2.7M|12M", [2.7e6, 12e6]),
        ("x", "$5M|$12M", [5e6, 12e6]),
        ("x", "850|12K", [850, 12e3]),
        ("Revenue", "5M|12M", [5e6, 12e6]),
        ("Loan term", "12M|24M", [12, 24]),
        ("Colour temp", "2700K|273.15K", [2700, 273.15]),
        ("x", "2.2 Lakh|8.9 Cr", [2.2e5, 8.9e7]),
        ("x", "₹1.2 Cr|₹3 Cr", [1.2e7, 3e7]),
        ("x", "$24.10|$23.25 CR", [24.1, -23.25]),
        ("x", "387.92 DR|91.62 CR", [-387.92, 91.62]),
        ("x", "47,612.08 Cr|46,814.69 Cr", [47612.08, 46814.69]),
        ("x", "7092|22.5W", [7092, 225_000]),
        ("点赞", "3w|22.5w", [30_000, 225_000]),
        ("x", "39W|80W", [39, 80]),
        ("光源参数", "39W|80W", [39, 80]),
        ("功率", "1500|22.5W", [1500, 22.5]),
        ("Years of experience", "14|8|3 months", [14, 8, 0.25]),
        ("Weight (kg)", "500 g|2 kg|7", [0.5, 2, 7]),
        ("x", "5 kg|6 kg|7", [5, 6, 7]),
        ("x", "$5|6|7", [5, 6, 7]),
        ("Rise (%)", "16%|17%|5", [0.16, 0.17, 0.05]),
        ("x", "1e5|2.5E3", [1e5, 2500]),
        ("Price", "1.1|1.10|1.9", [1.1, 1.1, 1.9]),
        ("Price", "RM297|RM641", [297, 641]),
        ("x", "34.5|:|..|(空)", [34.5, None, None, None]),
        ("x", "37:30:00|-1:30:00", [135_000, -5400]),
        ("Hours worked", "7:30|37:30", [27_000, 135_000]),
        ("Duration", "0:03:45|1:00:00", [225, 3600]),
        ("x", "59.46|1:01.36", [59.46, 61.36]),
        ("x", "2h 50m|19h|45m", [10_200, 68_400, 2700]),
        ("x", "1小时30分|45分钟", [5400, 2700]),
        ("x", "PT1H30M|1 days 02:00:00", [5400, 93_600]),
    ],
)
@pytest.mark.parametrize("repeats", [1, 50])
def test_numbers_are_read_as_the_evidence_shows(name, cells, values, repeats):
    assert read(name, cells.split("|") * repeats) == values * repeats


@pytest.mark.parametrize(
    ("name", "cells", "suggested"),
    [
        ("x", "12M|24M|6M", [12e6, 24e6, 6e6]),
        ("x", "12|24|36M", [12, 24, 36e6]),
        ("x", "12K|14B|3M", [12e3, 14e9, 3e6]),
        ("x", "0.5M|1.5M|3M", [0.5e6, 1.5e6, 3e6]),
        ("Seat", "12K|3K", [12e3, 3e3]),
        ("x", "1.2 Cr|3 Cr", [1.2e7, 3e7]),
        ("x", "23.25 CR|12.00", [-23.25, 12]),
        ("x", "14|8|3 months", [14, 8, 3]),
        ("x", "16%|17%|1", [0.16, 0.17, 0.01]),
        ("x", "0.06%|0.05|0.07|0.055", [0.0006, 0.0005, 0.0007, 0.00055]),
        ("总价", "35|40|52|38万", [35, 40, 52, 380_000]),
        ("EmpID", "RM297|RM641", [297, 641]),
        ("x", "rs6843082|rs2595117", [6843082, 2595117]),
        ("x", "37:30|12:00", [135_000, 43_200]),
        ("x", "23/07/61|14/10/65", [date(1961, 7, 23), date(1965, 10, 14)]),
        ("x", "24-03-05|24-03-06|24-03-07", [date(2024, 3, day) for day in (5, 6, 7)]),
        ("x", "2010-11|2011-12", [date(2010, 11, 1), date(2011, 12, 1)]),
        ("x", "Mar-24|Jul-04", [date(2024, 3, 1), date(2004, 7, 1)]),
    ],
)
def test_a_reading_without_evidence_is_only_suggested(name, cells, suggested):
    raw = table(name, cells)
    learnt = learn_column(raw, name)
    assert learnt.typed.values.to_list() == cells.split("|")
    assert apply_type(raw.cells[name], learnt.suggestion.type).values.to_list() == suggested
    assert "types=" in str(learnt.notes[0])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", "68E111|65E179"),
        ("x", "1.1|1.2|1.10"),
        ("Python version", "3.8|3.9|3.10"),
        ("x", "600075.SH|600961.SH"),
        ("Phone", "+93|+592"),
        ("x", "2D|3D"),
        ("x", "(0,1)|(2,5)"),
        ("Version", "1.00.00|2.00.00"),
    ],
)
def test_digits_that_name_a_thing_stay_text(name, cells):
    assert read(name, cells) == cells.split("|")


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("交易日期", "20240219|20240911", [date(2024, 2, 19), date(2024, 9, 11)]),
        ("OrderDate", [20240219, None], [date(2024, 2, 19), None]),
        ("Customer no", "19910822|19820721", [19910822, 19820721]),
        ("x", "19910822|19820721", [19910822, 19820721]),
        ("Date", "20240219|20240230", [20240219, 20240230]),
        ("time", "20240219143000", [datetime(2024, 2, 19, 14, 30)]),
        ("x", "2024-02-19|20240911", [date(2024, 2, 19), date(2024, 9, 11)]),
        ("月份", "202401|202402", [date(2024, 1, 1), date(2024, 2, 1)]),
        ("x", "2024年3月|Apr 2024|2024-05", [date(2024, month, 1) for month in (3, 4, 5)]),
        ("x", "民國113年3月5日", [date(2024, 3, 5)]),
        ("登記日期", "113/03/05|099/12/31", [date(2024, 3, 5), date(2010, 12, 31)]),
        ("x", "2024-03-08|45360", [date(2024, 3, 8), date(2024, 3, 9)]),
        ("Order date", [45360], [date(2024, 3, 9)]),
        ("日期", "45360.5|45361", [datetime(2024, 3, 9, 12), datetime(2024, 3, 10)]),
        ("Sales to date", "45360|45361", [45360, 45361]),
        ("candidate", "45360|45361", [45360, 45361]),
        ("x", "二〇二四年三月二十五日", [date(2024, 3, 25)]),
        ("x", "13 Jul 1930 - 15:00", [datetime(1930, 7, 13, 15)]),
        ("x", "1851-03-05|18 Jun 1854", [date(1851, 3, 5), date(1854, 6, 18)]),
        ("x", "2024-03-15 24:00", [datetime(2024, 3, 16)]),
        ("x", "2024年3月10日 晚上12:30", [datetime(2024, 3, 11, 0, 30)]),
        ("x", "23/03/2004 18.00.00", [datetime(2004, 3, 23, 18)]),
        ("x", "11:37:15  3 Sep 2020", [datetime(2020, 9, 3, 11, 37, 15)]),
        ("x", "Tue Mar  5 14:30:00 2024", [datetime(2024, 3, 5, 14, 30)]),
        ("Time", "18.00.00|10.10.10", [time(18), time(10, 10, 10)]),
        ("x", "01.03.2024|02.04.2024", [date(2024, 3, 1), date(2024, 4, 2)]),
        ("Date (mm/dd/yyyy)", "01/03/2024", [date(2024, 1, 3)]),
        ("日期", "21/04/08|21/05/09", [date(2021, 4, 8), date(2021, 5, 9)]),
        ("Born", "23/07/65", [date(1965, 7, 23)]),
        ("Expires", "23/07/65", [date(2065, 7, 23)]),
        ("x", "23/07/65|23/07/71", [date(1965, 7, 23), date(1971, 7, 23)]),
        ("x", f"13/07/{THIS_YEAR % 100 + 1}", [date(THIS_YEAR + 1, 7, 13)]),
    ],
)
def test_dates_are_read_as_the_evidence_shows(name, cells, values):
    assert read(name, cells) == values


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%y.%m.%d %H:%M:%S"])
def test_a_log_s_even_steps_settle_the_order(spelling):
    cells, moments = hourly(spelling)
    assert read("x", cells) == moments


def test_figures_that_could_be_dates_stay_numbers_until_the_reading_is_accepted():
    rows = pl.DataFrame({"x": ["19910822", "19820721"]})
    assert burnish.clean(rows).table["x"][0] == 19910822
    assert burnish.clean(rows, accept=["reading"]).table["x"][0] == date(1991, 8, 22)


def test_daily_steps_show_that_figures_are_dates():
    days = [date(2024, 1, 25) + timedelta(step) for step in range(12)]
    assert read("x", [f"{day:%Y%m%d}" for day in days]) == days


def test_steps_that_are_even_either_way_settle_nothing():
    with pytest.raises(BurnishError, match="ambiguous"):
        read("x", [f"01/{month:02}/2024" for month in range(1, 13)])


def test_months_that_run_into_another_year_settle_the_order():
    months = [date(1972 + step // 12, step % 12 + 1, 1) for step in range(30)]
    assert read("x", [f"{month:%d/%m/%Y}" for month in months]) == months


def test_years_all_round_the_century_settle_nothing():
    cells = [f"23/07/{year:02}" for year in range(0, 100, 3)]
    assert read("x", cells) == cells


def test_a_lenient_reading_gives_what_its_type_will_give_again():
    raw = table("x", ["01/23/1965", "01/24/1965"] * 15 + ["1975-02-23T02:58:41.000Z"])
    learnt = learn_column(raw, "x", lenient=True)
    assert learnt.typed.values[-1] == datetime(1975, 2, 23, 2, 58, 41)
    assert learnt.typed.values.equals(apply_type(raw.cells["x"], learnt.type).values)


def test_another_column_settles_the_order():
    assert read("Start", "03/04/2024", End=["04/23/2024"]) == [date(2024, 3, 4)]


def test_whole_hundreds_show_that_a_mark_groups_thousands():
    raw = RawTable(pl.DataFrame({"x": ["987", "1.613"]}), "t.csv", separator=";")
    assert read_typed(raw).table["x"].to_list() == [987, 1613]


def test_a_note_says_why_amounts_stay_text():
    cells = ["16.0 oz. Alumi-Tek"] * 3 + [f"{size}.0 oz." for size in range(37)]
    (note,) = read_typed(table("x", cells)).notes
    assert '"16.0 oz. Alumi-Tek" in A2 is not a number' in str(note)


@pytest.mark.parametrize("repeats", [1, 50])
@pytest.mark.parametrize(
    ("name", "cells", "found"),
    [
        ("x", "9000|1.2万|3亿", [("multiplier", 1), ("multiplier", 2)]),
        ("x", "2 kg|500 g|1 kg", [("unit", 1)]),
        ("x", "34%|0.5", [("percent", 0)]),
        ("x", "$5|$6 CR", [("sign", 1)]),
        ("Born", "23/07/85|23/07/65", [("calendar", 1)]),
        ("x", "37:30:00|N/A", [("duration", 0)]),
        ("x", "$5|(6)", []),
    ],
)
def test_every_rescaled_cell_is_reported(name, cells, found, repeats):
    cells = cells.split("|")
    raw = table(name, cells * repeats)
    learnt = learn_column(raw, name)
    for typed in (learnt.typed, apply_type(raw.cells[name], learnt.type)):
        assert [(each.kind, each.rows.to_list()) for each in typed.rescalings] == [
            (kind, list(range(row, raw.cells.height, len(cells)))) for kind, row in found
        ]


@pytest.mark.parametrize(
    ("cell", "value"),
    [("<1", 1), ("~25", 25), ("1万+", 10_000), ("2100 - 2850", 2475), ("三", 3), ("150+-", 150)],
)
def test_an_estimate_among_numbers_is_read_only_for_a_caller_who_keeps_its_text(cell, value):
    raw = table("x", [*map(str, range(30, 90, 10)), "900", cell])
    typed = learn_column(raw, "x", lenient=True, estimates=True).typed
    assert typed.values[-1] == value
    assert (typed.rescalings[-1].kind, list(typed.rescalings[-1].rows)) == ("estimate", [7])
    assert learn_column(raw, "x").type.kind == "text"


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("10k-15k|8-12K|20k以上|面议", [12_500, 10_000, 20_000, None]),
        ("0.8-1万/月|8千-1.2万/月|12-24万/年", [9000, 10_000, 15_000]),
        ("8K-15K/月|4K-7K/月|6W-18W/年", [11_500, 5500, 10_000]),
        ("15-25K·13薪|8000-1万", [20_000, 9000]),
        ("单价25522元/平米|单价9000元/平米", [25522, 9000]),
        ("经验1-3年|经验1年以下|经验10年以上", [2, 1, 10]),
        ("20多|500余|1万+", [20, 500, 10_000]),
        ("二十五层|三层", [25, 3]),
        ("$50,000 - $60,000|$10-15", [55_000, 12.5]),
        ("10-20%|5% to 7%", [0.15, 0.06]),
    ],
)
def test_a_column_of_estimates_stays_text_and_has_a_number_beside_it(cells, values):
    raw = table("x", cells)
    learnt = learn_column(raw, "x", lenient=True, estimates=True)
    assert learnt.typed.values.to_list() == cells.split("|")
    for held in (learnt.companion, learn_amounts(raw, "x")):
        assert apply_type(raw.cells["x"], held).values.to_list() == values


@pytest.mark.parametrize(
    "cells", ["1-3|0-2|2-4", "2018-2019|2019-2020", "555-1234|555-9876", "三星|五道口", "一|二|三"]
)
def test_scores_seasons_and_names_have_no_number_beside_them(cells):
    learnt = learn_column(table("x", cells), "x", lenient=True, estimates=True)
    assert (learnt.type.kind, learnt.companion) == ("text", None)


def test_a_labelled_amount_among_bare_numbers_is_not_one_of_them():
    prices = [f"{38 + n}.40" for n in range(30)]
    raw = RawTable(pl.DataFrame({"x": [*prices, "已降1000元"]}), "the table")
    learnt = learn_column(raw, "x", lenient=True, estimates=True)
    assert (learnt.type.unit, learnt.typed.values[-1]) == ("", None)
