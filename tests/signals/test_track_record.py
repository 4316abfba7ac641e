"""A rare event is only flagged, unless something besides its shape shows that it is a fault."""

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter

import burnish

LENGTH = 3000
STEPS = np.arange(LENGTH)
SHUT = slice(1500, 1540)


def flow(seed=0):
    random = np.random.default_rng(seed)
    return (50 + 3 * np.sin(STEPS / 150) + random.normal(0, 0.3, LENGTH)).round(2)


def repaired(name, values, **others):
    table = burnish.repair_table(pl.DataFrame({name: values, **others})).table
    return table[f"{name}_repaired"].to_numpy()


def with_faults(values):
    """Shifts of several sizes, both ways."""
    values = values.copy()
    for start, length, size in [(300, 20, 9), (800, 45, -12), (2200, 30, 15), (2700, 15, -8)]:
        values[start : start + length] += size
    return values


@pytest.mark.parametrize("lag", [0, 0.2, 0.6], ids=["at once", "quickly", "slowly"])
@pytest.mark.parametrize(
    ("left", "is_steady"),
    [(0, True), (0.02, True), (0.02, False), (0.5, False)],
    ids=["shut", "leaking steadily", "leaking", "half shut"],
)
def test_a_valve_that_shuts_once_is_flagged_and_kept(lag, left, is_steady):
    is_shut = np.isin(STEPS, STEPS[SHUT]).astype(float)
    closed = lfilter([1 - lag], [1, -lag], is_shut)
    rest = 50 * left if is_steady else flow(1) * left
    values = (flow() * (1 - closed) + rest * closed).round(1)
    result = burnish.repair(values)
    assert result.values == pytest.approx(values, abs=0.15)  # a still stretch counts as stuck
    assert result.flagged[1520]


@pytest.mark.parametrize("gap", [np.nan, -9999])
def test_a_gap_within_a_kept_event_is_filled_from_the_event(gap):
    values = flow()
    values[SHUT] -= 30
    truth, values[1520] = values[1520], gap
    assert burnish.repair(values).values[1520] == pytest.approx(truth, abs=1)


def test_codes_and_spikes_are_mended_around_a_real_event():
    values = flow()
    values[SHUT] = 0
    values[[200, 900, 2500]] = -9999, 70, 31
    changed = burnish.repair(values).values != values
    assert np.flatnonzero(changed).tolist() == [200, 900, 2500]


@pytest.mark.parametrize("every", [1, 2, 4, 8])
@pytest.mark.parametrize("n_beats", [3, 5, 12])
def test_the_few_heartbeats_of_a_short_trace_are_kept(n_beats, every):
    random = np.random.default_rng(0)
    since = np.arange(240 * n_beats)[:, None] - random.normal(240, 6, n_beats).cumsum() + 140
    waves = [(0, 3, 1.2), (9, 3, -0.5), (70, 12, 0.3)]  # R, S and T: delay, width and height
    trace = sum(height * np.exp(-(((since - at) / width) ** 2)) for at, width, height in waves)
    values = (trace.sum(axis=1) + random.normal(0, 0.01, len(since)))[::every]
    assert (burnish.repair(values).values == values).all()


def test_a_few_spikes_that_keep_time_throughout_are_kept():
    values = flow()[:200]
    values[[30, 91, 150]] += 12
    assert (burnish.repair(values).values == values).all()


@pytest.mark.parametrize("places", [[500, 1500, 2500], [700, 701], [1541]])
def test_absurd_readings_are_mended_though_they_keep_time_or_adjoin_an_event(places):
    values = flow()
    values[SHUT] -= 12
    values[places] = 400
    assert burnish.repair(values).values.max() < 60


def test_spikes_are_mended_though_some_last_two_readings_or_a_far_larger_event_is_kept():
    values, lone = flow(), [200, 330, 900, 2100]
    values[[*lone, 1200, 1201]] += 9
    values[2600:2610] += 25
    after = burnish.repair(values).values
    assert after[lone] == pytest.approx(flow()[lone], abs=1.5)
    assert after[2605] == values[2605]


def test_a_noisy_quantity_cannot_hold_a_fixed_value_unless_it_has_stopped():
    values = flow()
    values[SHUT] = 85
    assert burnish.repair(values).values.max() < 60


def test_like_pulses_that_go_both_ways_are_a_record():
    values = flow()
    for peak, height in [(400, -15), (900, 15), (1700, -15), (2100, 15), (2700, -15)]:
        values += height * np.exp(-(((STEPS - peak) / 6) ** 2))
    assert np.abs(burnish.repair(values).values - flow()).max() < 2


@pytest.mark.parametrize("name", ["water_temp", "pH", "湿度"])
def test_a_quantity_that_takes_time_to_change_cannot_drop_to_zero(name):
    values = flow()
    values[SHUT] = 0
    assert repaired(name, values).min() > 40


@pytest.mark.parametrize(("name", "is_kept"), [("Flow", True), ("电流", True), ("level", False)])
def test_a_flow_may_stop_even_where_its_sensor_has_a_record_of_faults(name, is_kept):
    values = with_faults(flow())
    values[SHUT] = 0
    after = repaired(name, values)
    assert (after[SHUT] == 0).all() == is_kept
    assert np.abs(after - flow())[2200:2230].max() < 2


def test_a_twin_that_keeps_its_course_proves_a_shift_but_not_a_smooth_pulse():
    values = flow()
    values[SHUT] += 12
    values += 30 * np.exp(-(((STEPS - 500) / 8) ** 2))
    after = repaired("a", values, b=flow(1))
    assert np.abs(after - flow())[SHUT].max() < 2
    assert after[500] == values[500]


@pytest.mark.parametrize("offset", [-120, 1e5])
def test_a_level_that_the_quantity_cannot_have_needs_no_record(offset):
    values = flow()
    values[SHUT] += offset
    assert np.abs(burnish.repair(values).values - flow()).max() < 2
