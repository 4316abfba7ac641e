import numpy as np
import pytest

import burnish

RANDOM = np.random.default_rng(0)
TIMES = {
    "uneven": np.sort(RANDOM.uniform(0, 3000, 3000)),
    "with outages": np.arange(3000.0) + 170 * (np.arange(3000) // 500),
    "with a clock that leaps": np.arange(3000.0) + 1e12 * (np.arange(3000) > 2000),
    "repeated": np.arange(3000.0) // 2 * 2,
}


@pytest.mark.parametrize("name", TIMES)
@pytest.mark.parametrize("shuffled", [False, True])
def test_only_the_spike_changes_whatever_the_clock(name, shuffled):
    times = TIMES[name]
    truth = np.sin(times / 40) + np.random.default_rng(1).normal(0, 0.01, len(times))
    values = truth + 2 * (np.arange(len(times)) == 700)
    order = np.random.default_rng(2).permutation(len(times)) if shuffled else slice(None)
    mended = burnish.repair(values[order], times[order]).values
    assert (mended != values[order]).sum() == 1
    assert mended == pytest.approx(truth[order], abs=0.08)


def test_a_gap_is_filled_at_its_own_time():
    times = TIMES["uneven"]
    values = np.where(np.arange(len(times)) % 100 == 50, np.nan, 3 * times)
    assert burnish.repair(values, times).values == pytest.approx(3 * times)


def test_rows_of_one_day_run_backwards_in_a_file_with_the_newest_first():
    values = np.sin(np.arange(2400) / 9)[::-1] + np.random.default_rng(0).normal(0, 0.01, 2400)
    values[100] = np.nan
    result = burnish.repair(values, np.arange(2400)[::-1] // 24)
    assert np.flatnonzero(result.flagged).tolist() == [100]
    assert result.values[100] == pytest.approx(np.sin(2299 / 9), abs=0.05)


def test_a_row_with_no_time_is_left_as_it_is():
    times, values = np.arange(100.0), np.sin(np.arange(100) / 9)
    times[40], values[40] = np.nan, 50
    assert (burnish.repair(values, times).values == values).all()
