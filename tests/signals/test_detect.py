import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter

import burnish
from burnish.signals.detectors.jumps import _erratic_part

LENGTH = 6000
STEPS = np.arange(LENGTH)


def noise(seed=0):
    return np.random.default_rng(seed).normal(size=LENGTH)


def chance(rate):
    return np.random.default_rng(1).random(LENGTH) < rate


BACKGROUNDS = {
    "daily cycle": 20 + 2 * np.sin(2 * np.pi * STEPS / 96) + 0.03 * noise(),
    "white noise": 20 + 0.3 * noise(),
    "slow drift": 20 + lfilter([1], [1, -0.999], 0.05 * noise()),
    "trend": 20 + STEPS / 200 + 0.05 * noise(),
}
SOUND = BACKGROUNDS | {
    "constant": np.full(LENGTH, 3.0),
    "flawless wave": np.sin(STEPS / 30),
    "lasting step": 0.1 * noise() + 5 * (STEPS > 2500),
    "set points": np.random.default_rng(2).uniform(0, 9, LENGTH)[chance(0.005).cumsum()]
    + 0.05 * noise(),
    "thermostat": 20 + 5 * (chance(0.01).cumsum() % 2) + 0.1 * noise(),
    "pump that rests at zero": (50 + noise()) * (chance(0.003).cumsum() % 2),
    "daylight": np.maximum(0, 500 * np.sin(2 * np.pi * STEPS / 1440) * (1 + 0.02 * noise())),
    "coarse": np.round(lfilter([1], [1, -0.999], noise()) / 8),
    "held between readings": np.repeat(noise().cumsum(), 5)[:LENGTH],
    "saturating": np.minimum(100, 85 + lfilter([2], [1, -0.99], noise())),
    "restless price": 50
    * np.exp((0.01 * noise() * np.exp(lfilter([0.05], [1, -0.99], noise(3)))).cumsum()),
    "refilled tank": STEPS % 413 / 100 + 0.02 * noise(),
    "heartbeat": lfilter([0.3, 1, 0.4], 1, np.isin(STEPS, (80 + 3 * noise()).cumsum().round()))
    + 0.02 * noise(4),
}
# A kind, and what it makes of 40 sound readings.
FAULTS = {
    "code": lambda part: np.full(40, -9999.0),
    "dropout": lambda part: np.zeros(40),
    "stuck": lambda part: np.full(40, part[0]),
    "shift": lambda part: part + 6,
    "burst": lambda part: part + 4 * np.sign(noise(5)[:40]) * (1 + np.abs(noise(6)[:40])),
    "pulse": lambda part: (
        part + 15 * np.exp(-(((np.arange(40) - 12) / np.repeat([5, 11], [12, 28])) ** 2))
    ),
}


def with_record(values):
    """A copy with three early shifts that go both ways, which show that the sensor is faulty."""
    values = values.copy()
    for start, length, size in [(200, 10, 5), (400, 20, -6), (600, 12, 8)]:
        values[start : start + length] += size
    return values


@pytest.mark.parametrize("name", SOUND)
def test_real_behaviour_is_left_alone(name):
    assert np.mean(burnish.repair(SOUND[name]).values != SOUND[name]) <= 0.005


def test_hardly_any_sound_point_changes_overall():
    assert np.mean([burnish.repair(values).values != values for values in SOUND.values()]) < 0.0005


@pytest.mark.parametrize("background", BACKGROUNDS)
@pytest.mark.parametrize("kind", FAULTS)
def test_each_kind_is_found_named_and_mended(kind, background):
    truth = BACKGROUNDS[background]
    values = with_record(truth)
    values[3000:3040] = FAULTS[kind](truth[3000:3040])
    result = burnish.repair(values)
    fault = result.faults.filter(pl.col("start") > 2500).sort("points").row(-1, named=True)
    assert (fault["kind"], fault["action"]) == (kind, "mended")
    assert abs(fault["start"] - 3000) <= 6
    assert abs(fault["end"] - 3039) <= 12
    assert np.abs(result.values - truth).max() < 1.5


@pytest.mark.parametrize("background", BACKGROUNDS)
@pytest.mark.parametrize("places", [[0], [700, 702], [LENGTH - 1], list(range(100, LENGTH, 200))])
def test_spikes_are_mended_without_their_neighbours(background, places):
    values = BACKGROUNDS[background].copy()
    values[places] += 6
    result = burnish.repair(values)
    assert np.flatnonzero(result.values != values).tolist() == places
    assert result.faults.filter(action="mended")["size"].to_numpy() == pytest.approx(6, abs=1.2)


def test_good_data_between_two_shifts_is_kept():
    values = with_record(BACKGROUNDS["slow drift"])
    values[1000:1050] += 3
    values[1070:1120] += 3
    faults = burnish.repair(values).faults.filter(action="mended")[3:]
    assert faults.select("start", "end").rows() == [(1000, 1049), (1070, 1119)]


def test_a_noisy_shift_is_one_fault_and_is_only_flagged_if_too_long_to_fill():
    values = BACKGROUNDS["slow drift"].round(1)
    values[15:215] += 3 + 0.1 * noise(7)[:200]
    faults = burnish.repair(values).faults.filter(kind="shift")
    assert faults.select("start", "end", "action").rows() == [(15, 214, "flagged")]


def test_a_burst_does_not_take_in_the_calm_readings_before_it():
    readings = np.sin(np.arange(300) / 20)
    readings[200:230] += np.resize([3, -2, 2.5, -3], 30)
    first, last = _erratic_part(readings, np.array([50, 195]), np.array([230, 235]))
    assert (first.tolist(), last.tolist()) == ([200, 195], [230, 235])


@pytest.mark.parametrize("rise", [1, 40, 120])
def test_a_pulse_hundreds_wide_is_mended_though_the_level_differs_afterwards(rise):
    since = np.arange(40_000) - 20_000
    truth = 2 + 0.03 * (since > 0) + np.random.default_rng(0).normal(0, 0.003, len(since))
    values = truth + np.exp(-((since / np.where(since < 0, rise, 150)) ** 2))
    result = burnish.repair(values, accept=True)
    assert np.abs(result.values - truth).max() < 0.1
    assert np.mean(result.values != values) < 0.02


def test_a_pulse_steep_enough_to_show_as_jumps_is_still_mended_to_its_foot():
    since = np.arange(60_000) % 6000 - 3000
    truth = 2 + np.random.default_rng(0).normal(0, 0.003, len(since))
    fall = 80 + 2 * (np.arange(len(since)) // 6000)
    height = np.resize([1, -1], 10).repeat(6000)
    values = truth + height * np.exp(-((since / np.where(since < 0, 40, fall)) ** 2))
    assert np.abs(burnish.repair(values).values - truth).max() < 0.08


def test_codes_are_found_even_when_they_are_most_of_the_series():
    coded = chance(0.6)
    assert (burnish.repair(np.where(coded, -9999, SOUND["slow drift"])).flagged >= coded).all()


def test_a_reading_that_happens_to_look_like_a_code_is_kept():
    values = np.round(100 + 0.4 * noise())
    assert (burnish.repair(values).values == values).all()


@pytest.mark.parametrize("unit", [2.0**-600, 2.0**10, 2.0**600, -1.0])
def test_the_unit_does_not_matter(unit):
    values = BACKGROUNDS["daily cycle"].copy()
    for place, kind in enumerate(["stuck", "shift", "burst", "pulse"], 1):
        part = values[1000 * place :][:40]
        part[:] = FAULTS[kind](part)
    assert (burnish.repair(values * unit).flagged == burnish.repair(values).flagged).all()
