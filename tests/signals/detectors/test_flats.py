import numpy as np
import pytest

import burnish

STEPS = np.arange(6000)
TIDE = (np.sin(STEPS / 20) + np.random.default_rng(0).normal(0, 0.05, len(STEPS))).round(3)


@pytest.mark.parametrize(
    "stretches",
    [
        [(1000, 4600)],
        [(2000, 6000)],
        [(500, 1300), (2100, 2900), (4400, 5200)],
        [(start, start + 48) for start in range(100, 5900, 150)],
    ],
)
def test_stuck_runs_are_found_however_much_they_fill(stretches):
    values, is_stuck = TIDE.copy(), np.zeros(len(TIDE), bool)
    for start, stop in stretches:
        values[start:stop], is_stuck[start + 1 : stop] = values[start], True
    changed = burnish.repair(values).values != values
    assert changed[is_stuck].mean() > 0.97
    assert changed[~is_stuck].mean() < 0.002


def test_a_coarse_reading_that_stops_flickering_between_two_levels_is_not_stuck():
    values = 60.0 - STEPS // 200 + STEPS % 2
    values[2975:3000] = values[2974]
    assert (burnish.repair(values).values == values).all()


def test_a_stuck_reading_that_comes_to_be_rounded_differently_is_one_run():
    values = TIDE.copy()
    values[1000:3000], values[3000:4000] = 0.4942, 0.494232
    assert burnish.repair(values).flagged[1001:4000].all()


def test_a_calm_start_is_not_stuck_because_a_noisy_stretch_follows_it():
    values = (20 + np.sin(STEPS / 900)).round(2)
    values[:14] = values[14]
    values[15:90] += 3 + np.random.default_rng(0).normal(0, 0.05, 75)
    assert not burnish.repair(values).flagged[:15].any()


def test_a_detection_limit_is_not_a_stuck_reading():
    random = np.random.default_rng(0)
    values = random.uniform(5, 120, len(STEPS)).round()
    for start in range(200, 6000, 600):
        values[start : start + random.integers(12, 30)] = 2
    values[[77, 3333]] = 1
    assert (burnish.repair(values).values == values).all()
