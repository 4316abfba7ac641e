"""Other sensors as evidence, whether they are columns or groups of rows."""

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter

import burnish

LENGTH = 5000
TIMES = np.datetime64("2024-01-01", "ms") + np.arange(LENGTH) * np.timedelta64(1, "h")
WEATHER = lfilter([0.3], [1, -0.998], np.random.default_rng(9).normal(size=LENGTH))


def stations(shared=WEATHER):
    random = np.random.default_rng(0)
    scales = {"a": 1, "b": 1.8, "c": -0.9}
    return {name: 30 + k * shared + random.normal(0, 0.1, LENGTH) for name, k in scales.items()}


@pytest.fixture(params=["columns", "groups"])
def repair(request):
    """Repair the stations, and give each one's new values and its faults."""

    def run(readings):
        wide = pl.DataFrame({"time": TIMES, **readings})
        if request.param == "columns":
            table = burnish.repair_table(wide).table
            pairs = {n: table.select(f"{n}_repaired", f"{n}_fault") for n in readings}
        else:
            long = wide.unpivot(index="time").sample(fraction=1, shuffle=True, seed=0)
            table = burnish.repair_table(long, group="variable").table.sort("time")
            pairs = {n: table.filter(variable=n).select("^value_.*$") for n in readings}
        return {n: (pair[:, 0].to_numpy(), pair[:, 1]) for n, pair in pairs.items()}

    return run


@pytest.mark.parametrize("shared", [WEATHER, 0 * WEATHER], ids=["correlated", "unrelated"])
@pytest.mark.parametrize(("size", "length"), [(5, 1), (200, 1), (20, 90)])
def test_what_several_sensors_see_is_real_and_what_one_sees_is_not(repair, shared, size, length):
    readings = stations(shared)
    for values in readings.values():
        values[1000 : 1000 + length] += size
    readings["a"][3000] += size
    values, faults = repair(readings)["a"]
    assert np.flatnonzero(values != readings["a"]).tolist() == [3000]
    assert faults[1000].startswith("doubtful")


def test_an_offset_and_a_drift_are_flagged_in_the_one_sensor_that_has_them(repair):
    readings = stations()
    readings["a"][1000:1040] += 0.8 * np.minimum(2 * np.hanning(40), 1)
    readings["a"][4400:] += np.linspace(0, 1.5, 600)
    result = repair(readings)
    values, faults = result["a"]
    assert (values == readings["a"]).all()
    assert set(faults[1010:1030]) == {"doubtful offset"}
    assert set(faults[4700:4990]) == {"doubtful drift"}
    assert faults[1100:4200].count() + result["b"][1].count() + result["c"][1].count() == 0


def test_a_shutdown_that_takes_a_related_sensor_to_zero_is_kept():
    random = np.random.default_rng(0)
    power = 30 + WEATHER / 2 + random.normal(0, 1.8, LENGTH)
    reactive = (power - 30 + random.normal(0, 3, LENGTH)).round(2)
    reactive[1990:2020] = random.normal(2, 0.5, 30)
    power[2000:2011] = reactive[2000:2011] = 0
    for start, size in [(300, 40), (700, -25), (1200, 30)]:  # a record of faults
        power[start : start + 20] += size
    together = burnish.repair_table(pl.DataFrame({"active": power, "reactive": reactive}))
    assert burnish.repair(power).values[2005] > 15
    assert together.table["active_repaired"][2005] == 0


def test_coincidences_count_together_in_a_short_log():
    readings = {name: values[:300] for name, values in stations(0 * WEATHER).items()}
    for values in readings.values():
        values[[40, 130, 220]] += 50
    assert not burnish.repair_table(pl.DataFrame(readings)).changes["applied"].any()


def test_a_long_gap_is_filled_from_whichever_neighbours_were_working(repair):
    readings = stations()
    truth = readings["a"].copy()
    readings["a"][2000:2600] = np.nan
    readings["b"][2200:2500] = -9999
    readings["c"][2450:2500] = np.nan
    values, _ = repair(readings)["a"]
    assert np.flatnonzero(np.isnan(values)).tolist() == list(range(2450, 2500))
    assert np.nanmax(np.abs(values - truth)) < 0.7


def test_a_long_gap_stays_missing_where_the_neighbours_know_no_better(repair):
    readings = stations()
    readings["a"] = 0.1 * WEATHER + np.random.default_rng(5).normal(size=LENGTH)
    readings["a"][2000:2600] = np.nan
    assert np.isnan(repair(readings)["a"][0]).sum() == 600


def test_columns_that_are_not_chosen_are_still_evidence_whatever_the_limits():
    readings = stations()
    readings["a"][2000:2600] = np.nan
    readings["b"] += 500
    log = pl.DataFrame({"time": TIMES, "a": readings["a"], "b": readings["b"]})
    result = burnish.repair_table(log, "A", max=100)
    assert result.table.columns == ["time", "a", "a_repaired", "a_fault", "b"]
    facts = result.summary()["series"][0]
    assert (facts["fill"], facts["neighbours"], facts["mended"]) == ("neighbours", ["b"], 600)
