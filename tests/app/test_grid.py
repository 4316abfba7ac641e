from datetime import date

import polars as pl
import pytest

from burnish.app.grid.rows import BlockRequest, ValuesRequest
from burnish.app.grid.view import Mark, View

TABLE = pl.DataFrame(
    {
        "row": ["b.", "Ab", None, "c"],
        "n": [10, 9, 2**53 + 1, None],
        "day": [date(2024, 1, 31), date(2024, 2, 1), None, date(2023, 1, 1)],
    }
)


def rows(view=None, **asked):
    block = (view or View(TABLE)).block(BlockRequest(start=0, count=9, **asked))
    return [row["row"] for row in block["rows"]]


def test_numbers_sort_as_numbers_with_blanks_last():
    assert rows(sort=[{"colId": "1", "sort": "asc"}]) == [1, 0, 2, 3]
    assert rows(sort=[{"colId": "1", "sort": "desc"}]) == [2, 0, 1, 3]


def test_text_sorts_whatever_its_case():
    view = View(pl.DataFrame({"name": ["b", "C", "a"]}))
    assert rows(view, sort=[{"colId": "0", "sort": "asc"}]) == [2, 0, 1]


@pytest.mark.parametrize(
    ("column", "model", "passing"),
    [
        ("0", {"search": "B", "all": True, "exceptions": []}, [0, 1]),
        ("0", {"search": ".", "all": True, "exceptions": []}, [0]),
        ("0", {"search": "", "all": True, "exceptions": ["c"]}, [0, 1, 2]),
        ("0", {"search": "", "all": False, "exceptions": [""]}, [2]),
        ("1", {"type": "notEqual", "filter": 9}, [0, 2, 3]),
        ("1", {"type": "blank"}, [3]),
        ("1", {"type": "inRange", "filter": 9, "filterTo": 10}, [0, 1]),
        ("1", {"type": "greaterThan", "filter": 9.5}, [0, 2]),
        ("2", {"type": "lessThan", "dateFrom": "2024-02-01 00:00:00", "dateTo": None}, [0, 3]),
    ],
)
def test_filters(column, model, passing):
    assert rows(filter={column: model}) == passing


def test_a_filter_lists_the_values_that_the_other_filters_leave():
    view = View(pl.DataFrame({"town": ["York", "Hull", None, "York", "Ely"], "n": range(5)}))
    filters = {
        "0": {"search": "", "all": False, "exceptions": ["Hull"]},
        "1": {"type": "lessThan", "filter": 4},
    }
    listed = view.values(ValuesRequest(column="0", filter=filters))
    assert listed == {"values": [("York", 2), ("", 1), ("Hull", 1)], "has_more": False}


def test_a_block_keeps_every_digit_and_each_rows_own_marks():
    view = View(TABLE, only=pl.Series([2]), marks=lambda _: [Mark(2, "n", "changed", "why")])
    block = view.block(BlockRequest(start=0, count=9))
    [row] = block["rows"]
    assert (block["total"], row["label"], row["cells"][1]) == (1, 3, "9007199254740993")
    assert row["marks"] == {1: ("changed", "why")}
