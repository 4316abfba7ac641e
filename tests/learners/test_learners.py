import time
from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from burnish.features.scaling import learn_scaling
from burnish.learners import boosting, kernel, linear
from burnish.learners.fit_data import Deadline, FitData
from burnish.learners.network import fit_network
from burnish.learners.perceptron import Loss, Perceptron
from burnish.learners.registry import LEARNERS
from burnish.model.steps import Kernel, run_steps
from burnish.scoring.metrics import row_losses


def fold_of(classes, rows=400, gaps=True):
    rng = np.random.default_rng(0)
    matrix = np.float32(
        np.column_stack([rng.normal(size=(rows + 200, 3)), rng.integers(0, 3, rows + 200)])
    )
    y = matrix[:, 0] + (matrix[:, 3] == 1) + 0.1 * rng.normal(size=len(matrix))
    y = (y - y.mean()) / y.std()
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
    matrix[::7, 1] = np.nan if gaps else 0
    return FitData(
        matrix[:rows], y[:rows], matrix[rows:], y[rows:], np.int32([0, 0, 0, 3]), classes
    )


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        (name, classes)
        for name in LEARNERS
        for classes in (0, 2, 3)
        if classes or not LEARNERS[name].classes_only
    ],
)
def test_each_learner_learns_and_its_plain_predictor_gives_the_same_answers(name, classes):
    fit_data = fold_of(classes)
    stages = LEARNERS[name].fit(fit_data)
    losses = [fit_data.loss(predictions) for predictions in stages.predictions]
    assert min(losses) < 0.45 * (np.log(classes) if classes else 1)
    for stage in {0, int(np.argmin(losses)), len(losses) - 1}:
        again = run_steps(stages.chain(stage), fit_data.test)
        assert again == pytest.approx(stages.predictions[stage], abs=2e-4)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_with_no_time_left_still_answers(name):
    stages = LEARNERS[name].fit(replace(fold_of(2), deadline=Deadline(time.monotonic())))
    assert stages.predictions[-1].sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_boosting_with_no_clock_covers_a_long_distance_in_few_rounds():
    fit_data = replace(fold_of(0, rows=3000), last_stage=40)
    (trees,) = boosting.fit_boosting(fit_data, distance=30, num_leaves=2).chain(40)
    assert len(trees.forest) <= boosting.MOST_UNTIMED_ROUNDS / 2


def test_converted_trees_send_gaps_where_lightgbm_does():
    fit_data = fold_of(0)
    booster = lightgbm.train(
        {"verbose": -1}, lightgbm.Dataset(fit_data.train, fit_data.y_train), 30
    )
    new = fit_data.test.copy()
    new[::3, 0] = np.nan  # a column that had no gaps in training
    chain = boosting._chain(booster.model_to_string(), [30], 4, 1, (), 0)
    assert run_steps(chain, new)[:, 0] == pytest.approx(booster.predict(new), abs=1e-5)


@pytest.mark.parametrize("classes", [0, 2])
def test_the_linear_model_agrees_with_scikit_learn(classes):
    fit_data, stage = fold_of(classes), 5
    scaling, penalty = (
        learn_scaling(fit_data.train, fit_data.levels, unskew=False),
        linear.PENALTIES[stage],
    )
    peer = LogisticRegression(C=1 / penalty) if classes else Ridge(penalty)
    peer.fit(scaling(fit_data.train), fit_data.y_train)
    expected = (peer.predict_proba if classes else peer.predict)(scaling(fit_data.test))
    assert linear.fit_linear(fit_data).predictions[stage].ravel() == pytest.approx(
        expected.ravel(), abs=5e-3
    )


def test_no_kernel_centre_is_a_training_row_even_where_rows_repeat():
    fit_data = fold_of(0, rows=100)
    fit_data = replace(
        fit_data, train=np.tile(fit_data.train, (4, 1)), y_train=np.tile(fit_data.y_train, 4)
    )
    scaling, step = kernel.fit_kernel(fit_data).chain(0)
    assert isinstance(step, Kernel)
    apart = np.abs((scaling(fit_data.train) * step.scales)[:, None] - step.centres).max(axis=2)
    assert apart.min() > 1e-5


def test_the_likelihood_slope_is_the_gradient_of_the_likelihood():
    rng = np.random.default_rng(0)
    points, targets = rng.normal(size=(30, 2)), rng.normal(size=(30, 1))

    def likelihood(logs):
        scaled = points * np.exp(logs[:2])
        apart = np.linalg.norm(scaled[:, None] - scaled, axis=2)
        gram = (1 + apart) * np.exp(-apart) + np.exp(logs[2]) * np.eye(30)
        return (
            -15 * np.log(targets.T @ np.linalg.solve(gram, targets)).item()
            - np.linalg.slogdet(gram)[1] / 2
        )

    at = np.array([0, 0, np.log(0.2)])
    numeric = [(likelihood(at + step) - likelihood(at - step)) / 2e-5 for step in 1e-5 * np.eye(3)]
    assert kernel._likelihood_gradient(points, targets, 0.2) == pytest.approx(numeric, rel=1e-4)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_network_follows_its_true_gradient(n_classes):
    rng, fit_data = np.random.default_rng(0), fold_of(n_classes, rows=16)
    sizes = [fit_data.train.shape[1], 8, 8, fit_data.n_outputs]
    net, train = Perceptron(sizes, Loss.CROSS_ENTROPY, rng), np.nan_to_num(fit_data.train)
    net.values[:] = rng.normal(0, 0.5, len(net.values))
    net.find_gradients(train, fit_data.targets(), np.arange(len(train)), np.zeros_like(train))
    direction, losses = np.float32(rng.normal(0, 1e-3, len(net.values))), []
    for move in (direction, -direction):
        net.mean[:] = net.values + move
        shares = run_steps((*net.averaged(), *fit_data.link()), train)
        losses.append(row_losses(fit_data.y_train, shares, False).mean())
    assert losses[0] - losses[1] == pytest.approx(2 * net.gradients @ direction, rel=0.02)


def test_the_group_lasso_fades_out_the_inputs_that_earn_nothing():
    rng = np.random.default_rng(0)
    matrix = np.float32(rng.normal(size=(600, 20)))
    y = np.sin(2 * matrix[:, 0]) + rng.normal(0, 0.3, 600)
    fit_data = FitData(matrix[:400], y[:400], matrix[400:], y[400:], np.zeros(20, np.int32), 0)
    plain, pruned = (fit_network(fit_data, lasso=lasso).predictions for lasso in (0, 6))
    assert min(map(fit_data.loss, pruned)) < 0.8 * min(map(fit_data.loss, plain))


def test_a_hurried_booster_does_not_take_stages_within_one_round_for_a_plateau():
    stages = boosting.fit_boosting(fold_of(0, rows=3000), rate=0.3, feature_fraction=0.4)
    assert len(stages.predictions) > 25


def test_boosting_with_no_clock_ends_where_the_loss_falls_for_ever():
    fit_data = fold_of(3, rows=100)
    told = replace(
        fit_data,
        train=np.float32(fit_data.y_train[:, None]),
        test=np.float32(fit_data.y_test[:, None]),
    )
    assert len(boosting.fit_boosting(told, rate=0.1).predictions) < 45
