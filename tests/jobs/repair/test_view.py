"""Faults are decided one by one, and a long series is drawn at any zoom."""

from datetime import time

import numpy as np
import polars as pl
import pytest

import burnish
from burnish import BurnishError
from burnish.jobs.repair.view import POINTS, SeriesView

CODE, HOLIDAY = 50, 200


@pytest.fixture(scope="module")
def sales():
    random = np.random.default_rng(0)
    season = 1000 + 200 * np.sin(np.arange(600) / 40)
    shops = {name: (season + random.normal(0, 20, 600)).round() for name in ("north", "south")}
    for shop in shops.values():
        shop[HOLIDAY] += 500
    shops["north"][CODE] = -9999
    return pl.DataFrame({"day": np.datetime64("2022-01-01") + np.arange(600), **shops})


def test_faults_are_decided_one_by_one_and_the_ledger_repeats_that(sales):
    found = burnish.repair_table(sales)
    assert found.faults["action"].to_list() == ["mended", "flagged", "flagged"]
    decided = found.decide(accept=[2], reject=[0])
    assert decided.faults["action"].to_list() == ["flagged", "flagged", "mended"]
    assert decided.table["north_repaired"].to_list() == sales["north"].to_list()
    assert decided.table["south_repaired"][HOLIDAY] < sales["south"][HOLIDAY] - 400
    assert burnish.repair_table(sales, review=decided.changes).table.equals(decided.table)
    assert decided.decide(accept=[0], reject=[2]).table.equals(found.table)


def test_a_fault_that_is_not_there_is_refused(sales):
    with pytest.raises(BurnishError, match="no fault 3"):
        burnish.repair_table(sales).decide(accept=[3])


def test_a_window_is_found_from_the_ends_of_the_axis(sales):
    view = SeriesView(burnish.repair_table(sales).repairs[0])
    assert view.between("2022-01-11 03:10:00.5", "2022-01-21") == range(10, 22)
    assert view.between("2031-01-01", "2032-01-01") == view.whole
    traces = {str(each["name"]): each for each in view.chart(view.around(1), chosen=1).traces}
    assert list(traces["faults"]["customdata"]) == [1]
    assert np.isfinite(traces["if mended"]["y"]).sum() == 1
    assert "south" in traces


def test_a_long_series_keeps_its_peak_in_few_points():
    readings = np.sin(np.arange(60_000) / 500) + np.random.default_rng(0).normal(0, 0.01, 60_000)
    readings[41_234] = 9
    view = SeriesView(burnish.repair(readings).mended)
    for window in (view.whole, view.between(40_000.5, 45_000)):
        recorded = view.chart(window).traces[0]
        assert len(recorded["x"]) <= POINTS
        assert recorded["x"][np.argmax(recorded["y"])] == 41_234


def test_times_of_day_can_be_zoomed():
    times = pl.Series([time(minute // 60, minute % 60) for minute in range(300)])
    view = SeriesView(burnish.repair(20 + np.arange(300) % 7 / 10, times).mended)
    assert view.between("1970-01-01 01:00", "1970-01-01 02:00") == range(59, 122)
    assert view.chart(view.whole).layout["xaxis"]["tickformat"] == "%H:%M:%S"
