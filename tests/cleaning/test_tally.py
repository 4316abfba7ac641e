import numpy as np
import polars as pl
import pytest

from burnish.cleaning.tally import BLANK, Tally


def as_lists(tally):
    return tally.distinct.to_list(), tally.codes.tolist()


@pytest.mark.parametrize("dtype", [pl.Int8, pl.Int64, pl.UInt8, pl.Float64, pl.String, pl.Date])
def test_values_are_numbered_in_order_of_first_use(dtype):
    cells = pl.Series([5, None, 3, 5, 4, 3]).cast(dtype)
    assert Tally.of(cells).codes.tolist() == [0, BLANK, 1, 0, 2, 1]


def test_integers_far_apart_are_tallied_too():
    assert Tally.of(pl.Series([-(2**63), 2**63 - 1] * 2)).codes.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("seed", range(10))
def test_an_edited_tally_equals_that_of_the_edited_column(seed):
    rng = np.random.default_rng(seed)
    words = pl.Series([None, *"abcdefgh"])
    cells, new = words.gather(rng.integers(0, 6, 12)), words.gather(rng.integers(0, 9, 6))
    rows = np.sort(rng.choice(12, 6, replace=False))
    edited = Tally.of(cells).replaced(rows, new)
    assert as_lists(edited) == as_lists(Tally.of(cells.clone().scatter(rows, new)))
