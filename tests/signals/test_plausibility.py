"""Real events are flagged at most, and what cannot be real is still mended beside them."""

import numpy as np
import pytest
from scipy.signal import lfilter

import burnish
from burnish.signals.ceilings import ceilings

LENGTH = 6000
STEPS = np.arange(LENGTH)
DAYS = np.datetime64("2010-01-01") + STEPS


def rain(seed):
    random = np.random.default_rng(seed)
    is_wet = lfilter([1], [1, -0.9], random.normal(size=LENGTH)) > 3.5
    return (is_wet * random.lognormal(-0.5, 1.3, LENGTH)).round(1)


def river(seed):
    return (5 + lfilter([1, 2, 1], [1, -0.9], rain(seed) ** 1.3)).round(2)


def requests(seed):
    random = np.random.default_rng(seed)
    counts = random.poisson(6, LENGTH).astype(float)
    counts[3000:3005] += [40, 200, 180, 90, 50]
    counts[100::288] += 60  # a nightly job
    return counts


def pump(seed):
    random = np.random.default_rng(seed)
    is_on = np.repeat(random.random(LENGTH) < 0.7, random.integers(1, 4, LENGTH))[:LENGTH]
    return (is_on * random.normal(31, 1.5, LENGTH)).round(1)


def heater(seed):
    """The minutes left to heat: mostly none, with countdowns and long spells of use."""
    random = np.random.default_rng(seed)
    minutes = np.zeros(LENGTH)
    for start in range(100, 3500, 400):
        height = random.integers(17, 30)
        minutes[start : start + 2 * height] = np.arange(2 * height, 0, -1) // 2
    minutes[4000:5800] = (25 * np.sin(np.linspace(0, 3 * np.pi, 1800)) ** 2).round()
    minutes[4850:4940] = 0
    return minutes


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [rain, river, requests, pump, heater])
def test_real_events_keep_their_values(make, seed):
    values = make(seed)
    assert (burnish.repair(values).values == values).all()


@pytest.mark.parametrize("make", [rain, river, requests, pump])
def test_an_absurd_reading_is_mended_among_real_events_and_beside_a_gap(make):
    values = make(0)
    values[[500, 4000]] = 7 * values.max(), 19 * values.max()
    values[4001:4004] = np.nan
    result = burnish.repair(values)
    assert np.flatnonzero(result.values != values).tolist() == [500, 4000, 4001, 4002, 4003]


def test_an_absurd_reading_is_measured_from_the_near_end_of_the_range():
    visibility = (10 - rain(0)).clip(0)
    visibility[900] = 55
    assert burnish.repair(visibility).values.max() == 10


def test_negative_rain_is_mended():
    values = rain(0)
    values[np.flatnonzero(values == 0)[300]] = -7.3
    assert burnish.repair(values).values.min() == 0


def test_the_first_storm_in_a_dry_log_is_kept():
    values = np.zeros(700)
    values[[50, 200, 320, 600]] = 0.1, 0.1, 4.3, 0.2
    assert (burnish.repair(values).values == values).all()


def test_a_holiday_is_flagged_in_daily_figures_and_mended_as_a_spike_in_a_fast_log():
    values = np.random.default_rng(0).normal(3000, 100, LENGTH)
    values[[1000, 1365]] = 4600, 0
    daily, fast = burnish.repair(values, DAYS), burnish.repair(values)
    assert daily.faults.select("start", "action").rows() == [(1000, "flagged"), (1365, "flagged")]
    assert fast.faults.select("start", "action").rows() == [(1000, "mended"), (1365, "mended")]


def test_a_day_that_dwarfs_all_others_is_real_if_it_comes_every_year():
    values = np.random.default_rng(0).normal(300, 20, 1800)
    values[[180, 545, 910, 1276, 1000]] = 3000
    result = burnish.repair(values, DAYS[:1800])
    assert np.flatnonzero(result.values != values).tolist() == [1000]


def test_odd_days_are_flagged_in_short_noisy_sales_even_at_the_end():
    values = np.random.default_rng(0).normal(2700, 420, 200).round(1)
    odd = [20, 70, 71, 150, 199]
    values[odd] = 6607, 22, 60, 9106, 51
    result = burnish.repair(values, DAYS[:200])
    assert np.flatnonzero(result.flagged).tolist() == odd
    assert (result.values == values).all()


def test_a_heavy_tail_has_no_break_until_a_group_stands_above_it():
    own = (500 / np.arange(1, 200)) ** 0.25
    suspect = np.arange(len(own)) < 10
    assert ceilings(own, suspect) == (np.inf, np.inf)
    faults = own[0] * np.linspace(2.5, 1.5, 20)
    sizes = np.concatenate([[100 * own[0]], faults, own])
    found = ceilings(sizes, np.arange(len(sizes)) < 21)
    assert found == (faults[-1], sizes[0])
