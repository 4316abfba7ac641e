import numpy as np
import polars as pl
import pytest

import burnish

RANDOM = np.random.default_rng(0)
VANE = RANDOM.normal(0, 12, 3000).cumsum().round()
METER = (RANDOM.exponential(1, 3000) * (np.arange(3000) % 96 < 60)).cumsum().round(2) + 500


@pytest.mark.parametrize("start", [0, -180])
def test_a_vane_crosses_north_unharmed_and_is_filled_the_short_way(start):
    values = VANE % 360 + start
    values[1000:1003] = start + 359, np.nan, start + 4
    values[2000] = 777
    result = burnish.repair(values)
    assert result.summary()["behaviour"] == "angle"
    assert np.flatnonzero(result.flagged).tolist() == [1001, 2000]
    assert result.values[1001] == start + 1.5


@pytest.mark.parametrize("start", [0, -np.pi])
def test_an_angle_in_radians_wraps_too(start):
    values = (np.radians(VANE % 360) + start).round(3)
    values[1000:1003] = start + 6.2, np.nan, start + 0.2
    values[2000] = 50
    result = burnish.repair(values)
    assert result.summary()["behaviour"] == "angle"
    assert np.flatnonzero(result.flagged).tolist() == [1001, 2000]
    assert result.values[1001] == pytest.approx(start + 0.058, abs=0.001)


def test_a_current_that_switches_between_0_and_6_is_no_angle():
    is_on = np.arange(3000) % 200 < 120
    values = (is_on * np.random.default_rng(1).normal(6, 0.03, 3000)).round(2)
    assert burnish.repair(values).summary()["behaviour"] == "measurement"


def test_a_small_quantity_is_no_angle_for_being_named_after_a_direction():
    values = np.random.default_rng(1).normal(0, 1, 3000).round(2)
    values[100] = 3.9
    result = burnish.repair_table(pl.DataFrame({"speed in x direction": values}))
    assert result.summary()["series"][0]["behaviour"] == "measurement"


@pytest.mark.parametrize("name", ["wind_dir", "WindDirection", "风向"])
def test_a_vane_that_never_crosses_north_is_known_by_its_name(name):
    values = RANDOM.normal(250, 8, 300).round()
    values[[40, 41, 200]] = 0  # calm
    result = burnish.repair_table(pl.DataFrame({name: values}))
    assert result.changes.is_empty()


def test_one_reading_of_350_does_not_make_an_angle():
    values = RANDOM.uniform(10, 20, 1000).round(1)
    values[500] = 350
    assert burnish.repair(values).values[500] < 20


def test_a_counter_keeps_its_rests_leaps_and_resets_but_never_dips():
    truth = METER + 300 * (np.arange(3000) >= 700)
    truth[2000:] -= truth[2000]
    values = truth.copy()
    values[300], values[1200:1204] = 9000, 0
    values[1500:1510] -= 200
    result = burnish.repair(values)
    assert result.summary()["behaviour"] == "counter"
    changed = [300, *range(1200, 1204), *range(1500, 1510)]
    assert np.flatnonzero(result.values != values).tolist() == changed
    assert (np.diff(result.values[:2000]) >= 0).all()


def test_a_machine_keeps_its_brief_and_rare_states_and_a_gap_holds_the_last_one():
    truth = np.repeat(RANDOM.choice([10.0, 20, 30], 40), 75)
    truth[400], truth[900:905], truth[1490:1500], truth[1500:1510] = 0, 50, 10, 30
    values = truth.copy()
    values[1497:1500], values[2500] = np.nan, -9999
    result = burnish.repair(values)
    assert (result.fill, result.values.tolist()) == ("last reading", truth.tolist())
