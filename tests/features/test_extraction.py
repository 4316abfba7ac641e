import datetime as dt

import numpy as np
import polars as pl
import pytest

from burnish.features.extraction import learn_extraction
from burnish.features.unusable import unusable

COUNT = 50


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("note", [None] * COUNT, "empty"),
        ("site", ["north"] * COUNT, "same value"),
        ("row", range(1, COUNT + 1), "identifier"),
        ("CustomerID", range(7000, 7000 + 9 * COUNT, 9), "identifier"),
        ("订单编号", [f"x {k}" for k in range(COUNT)], "identifier"),
        ("order", [f"K-{k}" for k in range(COUNT)], "identifier"),
    ],
)
def test_a_useless_column_is_named_with_its_reason(name, cells, reason):
    assert reason in unusable(pl.Series(name, cells))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("year", range(1970, 1970 + COUNT)),
        ("paid", range(100, 100 + 7 * COUNT, 7)),
        ("flag", [None] + ["yes"] * (COUNT - 1)),
        ("shop_id", [k % 5 for k in range(COUNT)]),
        ("screen", [f"{k}x{k + 9}" for k in range(COUNT)]),
    ],
)
def test_a_column_that_only_looks_useless_is_kept(name, cells):
    assert unusable(pl.Series(name, cells)) is None


def test_dates_times_and_durations_become_their_parts():
    table = pl.DataFrame(
        {
            "at": [dt.datetime(2020, 1, 2, 6, 30), None],
            "clock": [dt.time(18, 45), None],
            "wait": [dt.timedelta(minutes=2), None],
        }
    )
    matrix = learn_extraction(table)(table).matrix
    assert matrix[0] == pytest.approx([1 + 6.5 / 24, 1, 2, 4, 2, 6.5, 18.75, 120])
    assert np.isnan(matrix[1]).all()


def test_numbers_far_from_zero_stay_apart_and_infinity_is_a_gap():
    table = pl.DataFrame({"stamp": [1.7e9, 1.7e9 + 1, np.inf], "ok": [True, None, False]})
    np.testing.assert_equal(
        learn_extraction(table)(table).matrix, [[0, 1], [1, np.nan], [np.nan, 0]]
    )
