import numpy as np
import pytest

from burnish.model.ensemble import Blend
from burnish.model.steps import Layer, softmax
from burnish.scoring.target import TargetSpec
from burnish.search.finish.blending import combine
from burnish.search.finish.decision import fit_class_weights
from burnish.search.finish.pruning import pruned
from burnish.search.schedule.candidate import Candidate
from burnish.search.schedule.candidate_run import CandidateRun
from burnish.search.schedule.trial import FoldFit

ROWS = 3000
PARTS = np.arange(ROWS) * 4 // ROWS


def blend_of(members, y, method=None, parts=PARTS):
    runs = [
        CandidateRun(Candidate("linear"), oof=oof, nested_oof=oof, chains=[()])
        for oof in np.float32(members)
    ]
    return combine(runs, y, parts, absolute=False, method=method)


@pytest.mark.parametrize("method", ["greedy", "stack"])
def test_independent_errors_are_averaged_and_a_useless_member_is_left_out(method):
    y, *noises = np.random.default_rng(0).normal(size=(4, ROWS, 1))
    blended = blend_of([y + 0.1 * noises[0], y + 0.1 * noises[1], noises[2]], y[:, 0], method)
    assert blended.blend.weights == pytest.approx([0.5, 0.5, 0], abs=0.06)
    assert np.std(blended.nested_oof - y) == pytest.approx(0.1 / np.sqrt(2), rel=0.05)


def test_stacking_wins_where_members_know_different_things_and_best_keeps_one():
    scores = np.random.default_rng(0).normal(0, 2, (2, ROWS, 1))
    y = np.int64(np.random.default_rng(1).random(ROWS) < softmax(scores.sum(axis=0))[:, 1])
    assert blend_of(softmax(scores), y).method == "stack"
    assert sorted(blend_of(softmax(scores), y, "best").blend.weights) == [0, 1]


@pytest.mark.parametrize(("noise", "is_kept"), [(0.1, True), (1.5, False)])
def test_a_slow_member_stays_only_if_it_gains_enough(noise, is_kept):
    y, own, other = np.random.default_rng(0).normal(size=(3, ROWS, 1))
    slow = (Layer(np.zeros((1000, 1000), np.float32), np.zeros(1000, np.float32)),)
    runs = [
        CandidateRun(Candidate("linear"), oof=y + 0.1 * own, chains=[()]),
        CandidateRun(Candidate("network"), oof=y + noise * other, chains=[slow]),
    ]
    best = np.array([noise**2, 0.1**2]) / (noise**2 + 0.1**2)
    blend = pruned(Blend(best, 1.0, np.zeros(1), stacked=False), runs, y[:, 0], absolute=False)
    assert blend.weights == pytest.approx(best if is_kept else [1, 0])


def test_overconfident_probabilities_are_calibrated():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(ROWS, 1))
    y = np.int64(rng.random(ROWS) < softmax(scores)[:, 1])
    assert blend_of([softmax(3 * scores)], y).blend.scale == pytest.approx(1 / 3, abs=0.05)


def test_choosing_the_luckiest_stage_does_not_show_in_the_nested_predictions():
    rng, run = np.random.default_rng(0), CandidateRun(Candidate("lightgbm"))
    y, luck = rng.normal(size=200), np.float32(rng.normal(size=(500, 200, 1)))
    run.fits[0] = FoldFit(luck, None, (), None, (), 0)
    run.choose_stage(y, np.arange(200) // 20, False)
    assert np.corrcoef(run.oof[:, 0], y)[0, 1] > 0.12
    assert np.corrcoef(run.nested_oof[:, 0], y)[0, 1] < 0.1


def test_blending_the_luckiest_members_does_not_show_in_the_nested_predictions():
    rng = np.random.default_rng(0)
    y, luck = rng.normal(size=200), rng.normal(size=(300, 200, 1))
    blended = blend_of(luck, y, parts=np.arange(200) // 25)
    assert np.corrcoef(blended.blend(luck)[:, 0], y)[0, 1] > 0.4
    assert np.corrcoef(blended.nested_oof[:, 0], y)[0, 1] < 0.15


def test_the_blend_is_scored_at_the_stages_chosen_without_each_part():
    y, noise = np.random.default_rng(0).normal(size=(2, ROWS, 1)).astype(np.float32)
    run = CandidateRun(Candidate("linear"), oof=y, nested_oof=noise, chains=[()])
    blended = combine([run], y[:, 0], PARTS, absolute=False, method=None)
    assert blended.nested_oof == pytest.approx(noise, abs=0.01)


def test_the_threshold_for_f1_finds_a_rare_class_that_one_half_would_miss():
    rng = np.random.default_rng(0)
    shares = softmax(rng.normal(-3.5, 1, (ROWS, 1)))
    y, spec = np.int64(rng.random(ROWS) < shares[:, 1]), TargetSpec("y", (0, 1))
    _, nested = fit_class_weights(spec, "f1", y, shares, PARTS)
    assert spec.measure("f1", y, shares) < 0.05
    assert spec.measure("f1", y, shares, nested) > 0.15


def test_a_part_has_no_say_in_its_own_threshold():
    rng = np.random.default_rng(0)
    shares = softmax(rng.normal(-1, 1, (ROWS, 1)))
    y, spec = np.int64(rng.random(ROWS) < shares[:, 1]), TargetSpec("y", (0, 1))
    y[PARTS == 0] = 1
    overall, nested = fit_class_weights(spec, "f1", y, shares, PARTS)
    assert nested[0, 0] > overall[0] + 0.05
