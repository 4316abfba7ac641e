import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.cells.numbers import affix_of, parse_numbers
from burnish.cells.text import stripped


def parse(text, decimal=".", unit=None):
    return parse_numbers(pl.Series([text], dtype=pl.String), decimal, unit)[0]


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "1,234.5": 1234.5,
        "1.234,5": 1234.5,
        "1 234 567": 1234567,
        "1\u00a0234,5": 1234.5,
        "30'207.53": 30207.53,
        "2,38,00,714": 23800714,
        ".5": 0.5,
        "1.5E+3": 1500,
        "−4": -4,
        "12.50-": -12.5,
        "(711.66)": -711.66,
        "($1,200)": -1200,
        "$(1,200)": -1200,
        "-$5": -5,
        "$-5": -5,
        "Rs.500": 500,
        "12,50 €": 12.5,
        "CHF 12.-": 12,
        "61.3%": 0.613,
        "５２．６": 52.6,
        "34.7万": 347000,
        "11.5亿": 1_150_000_000,
        "1.2万元": 12000,
        "3k": 3000,
        "19M": 19_000_000,
        "$5m": 5_000_000,
        "5m": 5,
        "90 kcal": 90,
        "₹4.5 Lakh": 450000,
        "1.2 Cr": 12_000_000,
        "86.2㎡": 86.2,
        "21 ℃": 21,
        "58.16 bhp": 58.16,
    }.items(),
)
def test_a_number_is_read_as_written(text, value):
    assert parse(text) == value
    assert affix_of(text) is not None


@pytest.mark.parametrize(
    "text",
    [
        *("1.10.2", "1,23,4", "K-101", "#12", "12A", "1st", "3月", "5A景区", "2Story", "10,000+"),
        *("12 Mill Lane", "12 Broadway", "1-5", "(5", "--5", "(-5)", "$5 €", "<5", "5¹", "½", ""),
    ],
)
def test_what_only_looks_like_a_number_is_not_one(text):
    assert parse(text) is None


def test_the_decimal_mark_decides_only_digits_that_read_two_ways():
    assert [parse("1,234", mark) for mark in ".,"] == [1234, 1.234]
    assert [parse("0,234", mark) for mark in ".,"] == [0.234, 0.234]


def test_units_convert_within_a_quantity_and_not_beyond_it():
    assert parse("500 g", unit="kg") == 0.5
    assert parse("3斤", unit="kg") == 1.5
    assert parse("2 MW", unit="mW") == 2e9
    assert parse("2 boxes", unit="box") == 2
    assert parse("5 km", unit="kg") is None
    assert parse("€5", unit="$") is None


@given(
    cents=st.integers(-(10**13), 10**13),
    marks=st.sampled_from([",.", ".,", " ,", " .", "'."]),
    dress=st.sampled_from(["{}", "${}", "{} €", "{}kg", "{}元"]),
    bracketed=st.booleans(),
)
def test_a_formatted_amount_reads_back(cents, marks, dress, bracketed):
    text = dress.format(f"{abs(cents) / 100:,.2f}".translate(str.maketrans(",.", marks)))
    if cents < 0:
        text = f"({text})" if bracketed else f"-{text}"
    assert parse(text, marks[1]) == cents / 100


@given(st.lists(st.text("0123456789.,' -+()$%ekM万#²５٣") | st.text(), max_size=80))
def test_any_text_is_a_number_or_null_whatever_stands_beside_it(cells):
    text = stripped(pl.Series(cells, dtype=pl.String))
    values = parse_numbers(text)
    assert values.dtype == pl.Float64
    assert values.head(3).to_list() == [parse(cell) for cell in text.head(3)]
