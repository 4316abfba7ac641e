import numpy as np
import pytest

from burnish import BurnishError, odds

DECIMAL = [3.5, 2, 1.5, 1.001]
WRITTEN = {
    "decimal": DECIMAL,
    "fractional": ["5/2", "1/1", "1/2", "1/1000"],
    "american": [250, 100, -200, -100_000],
    "hong_kong": [2.5, 1, 0.5, 0.001],
}


@pytest.mark.parametrize("format", odds.FORMATS)
def test_each_format_is_read_and_written(format):
    assert odds.to_decimal(WRITTEN[format], format) == pytest.approx(DECIMAL)
    assert odds.from_decimal(DECIMAL, format).tolist() == pytest.approx(WRITTEN[format])


def test_odds_are_read_as_people_type_them():
    assert odds.to_decimal(["Evens", " 5 / 2 ", "５／２", "4"], "fractional").tolist() == [
        2,
        3.5,
        3.5,
        5,
    ]
    assert odds.to_decimal(["+150", "−200", "EVEN"], "american").tolist() == [2.5, 1.5, 2]


def test_a_blank_stays_blank():
    assert np.isnan(odds.to_decimal([None, "5/2"], "fractional")[0])
    assert odds.from_decimal([np.nan, 3], "fractional").tolist() == [None, "2/1"]


@pytest.mark.parametrize(
    ("cell", "format"),
    [
        ("5/0", "fractional"),
        ("/2", "fractional"),
        ("50", "american"),
        (0, "american"),
        (0, "hong_kong"),
    ],
)
def test_what_is_not_odds_is_quoted(cell, format):
    with pytest.raises(BurnishError, match=f'"{cell}" is not {format} odds'):
        odds.to_decimal([cell], format)


@pytest.mark.parametrize("text", ["5%", "0.05", "1/20", " ５％ ", 0.05])
def test_a_share_has_several_spellings(text):
    assert odds.parse_share(text) == pytest.approx(0.05)


@pytest.mark.parametrize("text", ["", "%", "five", "inf"])
def test_other_text_is_not_a_share(text):
    with pytest.raises(BurnishError, match="not a share"):
        odds.parse_share(text)
