import numpy as np
import polars as pl
import pytest

from burnish.scoring.assessment import HeldOut
from burnish.scoring.comparison import compare
from burnish.scoring.ranking import rank_outcomes
from burnish.scoring.subgroups import split_rows, weak_groups
from burnish.scoring.target import TargetSpec

NUMBER, BINARY = TargetSpec("y"), TargetSpec("y", ("no", "yes"), shares=(0.5, 0.5))


def held_out(y, predicted, units=None):
    predictions = predicted.reshape(len(y), -1)
    units = np.arange(len(y)) if units is None else units
    return HeldOut(y, predictions, np.ones(predictions.shape[1]), units, cross_validated=False)


def test_a_ranking_counts_the_rows_at_each_threshold_and_never_parts_a_tie():
    rng = np.random.default_rng(0)
    chance = rng.random(1000).round(2)
    y = (rng.random(1000) < chance).astype(int)
    ranking = rank_outcomes(BINARY, held_out(y, np.column_stack([1 - chance, chance])))
    assert ranking.rows.tolist() == [(chance >= least).sum() for least in ranking.thresholds]
    assert ranking.outcomes.tolist() == [y[chance >= least].sum() for least in ranking.thresholds]
    assert np.diff([0, *ranking.rows]).min() >= 5
    rows, profit = ranking.advised(gain=10, cost=7)
    assert rows == pytest.approx((chance > 0.7).sum(), abs=20)
    assert profit == 10 * y[np.argsort(-chance)[:rows]].sum() - 7 * rows


def test_numbers_are_cut_at_round_edges_and_rare_values_are_pooled():
    values = np.random.default_rng(0).uniform(0, 100, 500)
    groups, codes = split_rows(pl.Series("x", [*values, np.nan, None]), most=3)
    assert [group.kind for group in groups] == ["band"] * 5 + ["blank"]
    assert all(group.low == round(group.low) for group in groups[1:5])
    assert (codes[:-2] == 1).tolist() == (
        (values >= groups[1].low) & (values < groups[1].high)
    ).tolist()
    groups, codes = split_rows(pl.Series("x", list("bbaacd")), most=2)
    assert ([group.value for group in groups], codes.tolist()) == (
        ["a", "b", None],
        [1, 1, 0, 0, 2, 2],
    )


def test_a_weak_group_is_found_and_noise_seldom_is():
    alarms = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        table = pl.DataFrame({name: rng.integers(0, 8, 400) for name in "abcde"})
        errors = rng.standard_t(3, 400)
        alarms += bool(weak_groups(table, held_out(errors, np.zeros(400))))
    assert alarms <= 4
    errors[table["c"].to_numpy() == 3] *= 5
    [weak] = weak_groups(table, held_out(errors, np.zeros(400)))
    assert (weak.group.column, weak.group.value) == ("c", 3)


def test_a_group_that_only_echoes_a_weak_one_is_left_out():
    rng = np.random.default_rng(0)
    cause, other, is_flipped = rng.random((3, 3000)) < [[0.3], [0.3], [0.15]]
    table = pl.DataFrame({"echo": cause ^ is_flipped, "cause": cause, "other": other})
    errors = rng.normal(size=3000) * (1 + 3 * cause + 2 * other)
    weak = weak_groups(table, held_out(errors, np.zeros(3000)))
    assert [each.group.column for each in weak] == ["cause", "other"]


def test_the_many_rows_of_one_person_are_no_weak_group():
    person = np.arange(2000) // 50
    errors = np.random.default_rng(0).normal(size=2000) + 9 * (person == 4)
    table = pl.DataFrame({"name": person.astype(str)})
    assert weak_groups(table, held_out(errors, np.zeros(2000), person)) == ()


def test_a_comparison_sees_a_small_steady_lead_and_seldom_one_that_is_not_there():
    verdicts = []
    for seed in range(40):
        y, one, other = np.random.default_rng(seed).normal(size=(3, 300))
        verdicts.append(
            compare(NUMBER, "rmse", held_out(y, y + one), held_out(y, y + other)).verdict
        )
    assert verdicts.count("unclear") >= 36
    better, worse = held_out(y, y + one), held_out(y, y + 1.02 * one)
    assert compare(NUMBER, "rmse", better, worse).verdict == "better"
    assert compare(NUMBER, "r2", worse, better).verdict == "worse"
