import numpy as np
import polars as pl
import pytest

import burnish
from burnish.cleaning.options import CleanOptions
from burnish.files.source import Source
from burnish.jobs.clean.job import clean_raw

CITIES = ["Boston", "Denver", "Austin", "Seattle", "Chicago"]
CITIES += ["Houston", "Phoenix", "Atlanta", "Orlando", "Memphis"]
AGES = list(range(20, 80))


def addresses(**cities):
    table = pl.DataFrame(
        {"id": range(100), "zip": [*range(10001, 10011)] * 10, "city": CITIES * 10}
    )
    for row, city in cities.items():
        table[int(row[1:]), "city"] = city
    return table


def lines(table, **options):
    changes = burnish.clean(pl.DataFrame(table), **options).changes
    return changes.drop_nulls("column").select("row", "after", "rule", "applied").rows()


def test_the_target_is_never_evidence_and_its_labels_merge_only_on_request():
    raw = Source(addresses(r0="Bostn", r1="DENVER")).load()
    assert clean_raw(raw, CleanOptions(), "zip").plain["city"][:2].to_list() == ["Bostn", "Denver"]
    assert clean_raw(raw, CleanOptions(), "city").plain["city"][:2].to_list() == ["Bostn", "DENVER"]
    assert clean_raw(raw, CleanOptions(accept=True), "city").plain["city"].to_list() == CITIES * 10


@pytest.mark.parametrize("code", [-999, -9999, -99, 9999, 999])
def test_a_code_far_outside_the_range_becomes_missing(code):
    assert lines({"age": [code, *AGES]}) == [(0, None, "no value", True)]


@pytest.mark.parametrize(
    "numbers",
    [
        [-999, *range(-2000, 2000, 70)],
        [999, *range(99, 900, 20)],
        [-999] * 30,
        [999, *[1, 2, 3] * 9],
    ],
)
def test_a_code_that_may_be_a_value_stays(numbers):
    assert burnish.clean(pl.DataFrame({"x": numbers})).table["x"].to_list() == numbers


def test_a_stray_word_among_numbers_becomes_missing_in_the_ledger():
    cells = ["ask Bob", "unknown", "N/A", *map(str, AGES)]
    assert lines({"age": cells}) == [(0, None, "unreadable", True), (1, None, "no value", True)]


def test_outliers_and_unit_slips_are_flagged_and_even_accept_leaves_them():
    table = pl.DataFrame({"kg": [71_500.0, 412.0, 0.068, *np.linspace(55, 95, 80)]})
    result = burnish.clean(table, accept=True)
    assert result.changes["rule"].to_list() == ["unit slip", "outlier", "unit slip"]
    assert result.table.equals(table)


def test_a_row_that_is_large_in_many_columns_is_flagged_once():
    numbers = np.random.default_rng(0).uniform(50, 100, (60, 30))
    numbers[3] *= 40
    numbers[8, 10:] *= 30
    numbers[20, 5] *= 20
    changes = burnish.clean(pl.DataFrame(numbers)).changes
    assert changes.select("row", "column").rows() == [
        (3, "column_10"),
        (8, "column_10"),
        (20, "column_5"),
    ]
    assert changes["reason"][0].endswith("in 30 columns")


def test_a_long_tail_is_not_flagged():
    assert lines({"income": np.random.default_rng(0).lognormal(10, 1, 5000)}) == []


def test_repeated_rows_are_flagged_and_dropped_only_on_request():
    table = pl.DataFrame({"n": [1, 1, 2, 3, 4], "x": ["Oak", "OAK", "Oak", "oak", "Elm"]})
    kept = burnish.clean(table)
    assert kept.table.height == 5
    assert kept.changes.filter(rule="repeated row").select("cell", "applied").rows() == [
        ("A3", False)
    ]
    dropped = burnish.clean(table, drop_duplicates=True)
    assert dropped.table["n"].to_list() == [1, 2, 3, 4]
    assert dropped.changes.select("cell", "row").rows() == [("A3", None), ("B3", None), ("B5", 2)]


def test_fill_imputes_in_the_ledger():
    table = {"x": [1.0, None, 2.0, 9.0], "kind": ["oak", "oak", None, "elm"], "id": [*"abc", None]}
    assert lines(table, fill=True) == [(1, "2", "fill", True), (2, "oak", "fill", True)]


def test_fill_prefers_what_a_key_says():
    assert burnish.clean(addresses(r2=None), fill=True).table.equals(addresses())


def test_one_hot_spreads_a_column_in_its_place():
    table = pl.DataFrame({"kind": ["oak", "OAK", "elm", None, "oak"], "n": range(5)})
    assert burnish.clean(table, one_hot=["kind"]).table.to_dict(as_series=False) == {
        "kind_elm": [0, 0, 1, 0, 0],
        "kind_oak": [1, 1, 0, 0, 1],
        "n": [0, 1, 2, 3, 4],
    }


PRICES = [round(4.99 + 8 * (k % 12), 2) for k in range(60)]


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("x", [999.99, *PRICES]),
        ("售价", [999, *range(10, 90, 5)]),
        ("Amount", [-99.99, 99.99, 14.95, 149.99, 11.95, 600.0, -14.95]),
        ("x", [-99, 49, 19, 29, 149, 250]),
        ("profit", [-99, *range(-10, 90, 7)]),
        ("followers", [999, *(round(1.3**n) for n in range(19))]),
    ],
)
def test_a_real_amount_is_not_even_suggested_as_a_code(name, numbers):
    table = pl.DataFrame({name: numbers})
    assert burnish.clean(table, accept=True).table.equals(table)


@pytest.mark.parametrize(
    ("name", "code", "rest"),
    [("price", [-9999.0], PRICES), ("°F", [-99] * 3, range(-5, 95)), ("wind", [999.9], AGES)],
)
def test_a_code_is_still_found_among_amounts_and_signed_readings(name, code, rest):
    table = burnish.clean(pl.DataFrame({name: [*code, *rest]}, strict=False)).table
    assert table[name].null_count() == len(code)


def test_a_flag_does_not_hide_the_suggestion_for_its_cell():
    assert lines({"age": [999, *range(100, 160)]}) == [(0, None, "no value", False)]


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("ZipCode", range(2000, 2060)),
        ("邮编", range(2000, 2060)),
        ("x", [*range(10001, 10021)] * 4),
    ],
)
def test_postcodes_have_no_outliers(name, codes):
    assert lines({name: [94107, *codes]}) == []


def test_a_salary_of_five_digits_may_still_be_an_outlier():
    assert lines({"x": [94000, *range(20000, 26000, 100)]}) == [(0, None, "outlier", False)]


def test_a_missing_label_is_never_filled():
    raw = Source(pl.DataFrame({"x": [1, None, 3, 9], "y": [1, None, 3, 9]})).load()
    assert clean_raw(raw, CleanOptions(fill=True), "y").frame.row(1) == (3, None)


def test_the_end_of_a_long_tail_is_no_unit_slip():
    likes = [*range(1, 70)] * 3 + [400, 2473]
    table = pl.DataFrame({"likes": likes, "post": range(len(likes))})
    assert burnish.clean(table).groups.select("rule", "count").rows() == [("outlier", 2)]
