import numpy as np
import pytest

import burnish

STEPS = np.arange(8000)
NOISE = np.random.default_rng(0).normal(size=len(STEPS))


@pytest.mark.parametrize(
    ("truth", "fill"),
    [
        (np.sin(2 * np.pi * STEPS / 50) + 0.01 * NOISE, "seasonal"),
        (NOISE.cumsum(), "interpolation"),
        (NOISE, "bagged trees"),
    ],
)
def test_the_fill_that_suits_the_series_wins(truth, fill):
    result = burnish.repair(np.where(STEPS % 700 < 30, np.nan, truth))
    assert result.fill == fill == min(result.fill_errors, key=result.fill_errors.get)


@pytest.mark.parametrize(
    ("length", "gap", "filled"),
    [(1000, 100, True), (1000, 101, False), (8000, 160, True), (8000, 161, False)],
)
def test_a_gap_stays_missing_when_over_two_per_cent_and_over_a_hundred_points(length, gap, filled):
    values = NOISE[:length].copy()
    values[300 : 300 + gap // 2], values[300 + gap // 2 : 300 + gap] = np.nan, -9999
    result = burnish.repair(values)
    assert np.isnan(result.values).sum() == (0 if filled else gap)
    assert result.faults.filter(kind="code")["action"].item() == (
        "mended" if filled else "left missing"
    )


def test_a_fill_stays_within_the_range_of_the_good_readings():
    values = np.maximum(0, np.sin(2 * np.pi * STEPS / 100) * (2 + np.sin(STEPS / 170)))
    values[STEPS % 730 < 40] = np.nan
    assert burnish.repair(values).values.min() == 0


def test_trees_fill_a_long_series_piece_by_piece():
    values = np.random.default_rng(0).normal(np.repeat([0, 50, 100], 20_000), 1)
    gaps = np.arange(len(values)) % 4000 // 30 == 60
    result = burnish.repair(np.where(gaps, np.nan, values))
    assert result.fill == "bagged trees"
    assert np.abs(result.values - values).max() < 5
