"""What holds the search together: folds, clocks, tuning, and the ways to end it."""

import math
import time
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import optuna
import polars as pl
import pytest

import burnish
from burnish.control import Stage
from burnish.errors import ClusterError
from burnish.learners.fit_data import Deadline
from burnish.learners.registry import Learner
from burnish.search import search
from burnish.search.data.views import view_of
from burnish.search.schedule import tuning
from burnish.search.schedule.plan import Planner
from burnish.search.schedule.probes import Probed


def wave(rows=400):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, rows)
    return pl.DataFrame({"step": range(rows), "x": x, "y": np.sin(x) + rng.normal(0, 0.1, rows)})


def shops(rows=200):
    rng = np.random.default_rng(0)
    return pl.DataFrame(rng.normal(size=(rows, 3))).with_columns(
        shop=np.char.add("shop ", rng.integers(0, 50, rows).astype(str)), y=rng.normal(size=rows)
    )


@pytest.fixture
def race_of(monkeypatch):
    """Fit, and give the race that was run."""
    races, assemble = [], search.assemble
    monkeypatch.setattr(
        search, "assemble", lambda race, method: races.append(race) or assemble(race, method)
    )
    return lambda table, **options: burnish.fit(table, "y", **options) and races[-1]


@pytest.mark.parametrize("view", ["plain", "crosses", "components", "selected", "adaboost"])
def test_a_folds_features_owe_nothing_to_its_test_labels(race_of, view):
    skewed = shops().with_columns(pl.col("y").exp())
    problem = race_of(skewed, trials=1, models="linear").problem
    y = problem.y.copy()
    y[problem.folds[0].test] += 1
    changed = replace(problem, y=y, cache=type(problem.cache)())
    before, after = (view_of(each, 0, view, None) for each in (problem, changed))
    np.testing.assert_array_equal(before.test, after.test)
    np.testing.assert_array_equal(before.train, after.train)


def test_a_group_shares_its_outer_and_its_inner_fold(race_of):
    table = shops()
    problem = race_of(table, group="shop", trials=1, models="linear").problem
    assert all(set(table["shop"][a]).isdisjoint(table["shop"][b]) for a, b in problem.folds)
    assert table.with_columns(inner=problem.inner).n_unique(["shop", "inner"]) == table.n_unique(
        "shop"
    )


def test_the_search_gets_the_time_that_was_given_less_what_finishing_needs(race_of, monkeypatch):
    monkeypatch.setattr(search, "load_kernels", lambda: None)
    control = burnish.Control()
    control.stop()
    assert 900 < race_of(wave(), time=1000, models="linear", control=control).length < 990


def test_few_trials_get_fewer_folds_than_many(race_of):
    few, many = (race_of(wave(6000), trials=n, models="linear").problem.folds for n in (1, 10))
    assert len(few) < len(many)


def test_tuning_takes_the_lowest_loss_for_the_best(race_of, monkeypatch):
    studies, create = [], optuna.create_study
    monkeypatch.setattr(
        tuning.optuna,
        "create_study",
        lambda **given: studies.append(create(**given)) or studies[-1],
    )
    race = race_of(wave(100), trials=22, models="linear")
    losses = [trial.value for trial in studies[0].trials if trial.value is not None]
    assert studies[0].best_value == min(losses) < max(losses)
    assert min(losses) < 2 * min(run.loss for run in race.runs)


def test_the_score_is_that_of_the_nested_predictions(monkeypatch):
    assemble = search.assemble

    def with_blind_predictions(race, method):
        found = assemble(race, method)
        return replace(
            found, blended=replace(found.blended, nested_oof=0 * found.blended.nested_oof)
        )

    monkeypatch.setattr(search, "assemble", with_blind_predictions)
    model = burnish.fit(wave(), "y", trials=1, models="forest")
    assert model.score.value == pytest.approx(wave()["y"].std(ddof=0))


def test_a_final_fit_that_a_stall_cut_short_is_never_saved(monkeypatch):
    fit = Learner.fit

    def stalled(self, fit_data, **settings):
        is_final = fit_data.last_stage is not None and fit_data.deadline.timed
        deadline = Deadline(time.monotonic()) if is_final else Deadline()
        return fit(self, replace(fit_data, deadline=deadline), **settings)

    monkeypatch.setattr(Learner, "fit", stalled)
    table = wave(600)
    model = burnish.fit(table[:400], "y", order_by="step", time=600, models="lightgbm")
    assert "out of time" in model.leaderboard["status"]
    assert burnish.evaluate(model, table[400:]).score.value < 1.3 * model.score.high


def test_a_quick_model_that_stands_in_has_learnt_the_latest_rows():
    table = wave().with_columns(pl.col("y") + 50 * (pl.col("step") > 370))
    control = burnish.Control()
    control.stop()
    options = {"order_by": "step", "keep": "step", "models": "lightgbm"}
    model = burnish.fit(table, "y", control=control, **options)
    assert model.leaderboard["status"][0] == "probe"
    assert model.predict(table[-5:]).min() > 10  # before the jump, no label is over 2


def test_a_control_hears_each_stage_and_stops_the_search_with_a_model(tmp_path):
    events, sentences = [], []

    def stop_at_first_score(event):
        events.append(event)
        if event.best_score is not None:
            control.stop()

    control = burnish.Control(stop_at_first_score)
    result = burnish.run(
        wave(), "y", tmp_path, time=600, control=control, progress=sentences.append
    )
    stages = [Stage.READING, Stage.PREPARING, Stage.SEARCHING, Stage.FINISHING, Stage.WRITING]
    assert list(dict.fromkeys(event.stage for event in events)) == stages
    assert sentences == [str(event) for event in events]
    assert "interrupted" in result.summary()["notes"][0]
    assert math.isfinite(result.model.score.value)


@pytest.mark.parametrize("stage", [Stage.READING, Stage.SEARCHING, Stage.WRITING])
def test_a_cancelled_run_writes_nothing(tmp_path, stage):
    control = burnish.Control(lambda event: event.stage == stage and control.cancel())
    with pytest.raises(burnish.Cancelled):
        burnish.run(wave(), "y", tmp_path / "out", trials=1, control=control)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def cluster_lost_after(monkeypatch):
    """Make every trial after the first so many fail, as they do when a scheduler goes away."""
    open_workers = search.open_workers

    def install(count):
        turns = iter(range(count))

        @contextmanager
        def failing(*arguments):
            with open_workers(*arguments) as workers:
                lost = Future()
                lost.set_exception(ClusterError("The cluster went away."))

                def submit(*work):
                    return lost if next(turns, None) is None else workers.submit(*work)

                yield replace(workers, submit=submit)

        monkeypatch.setattr(search, "open_workers", failing)

    return install


def test_a_lost_cluster_is_an_error_until_there_is_a_model(cluster_lost_after):
    cluster_lost_after(0)
    with pytest.raises(ClusterError, match="went away"):
        burnish.fit(wave(), "y", trials=3)
    cluster_lost_after(6)
    assert "cluster was lost" in burnish.fit(wave(), "y", trials=3).summary()["notes"][0]


@pytest.mark.parametrize(
    ("views", "wanted", "given"),
    [
        (("crosses", "selected", "plain"), "lean", "selected"),
        (("crosses", "plain", "selected"), "lean", "plain"),
        (("crosses",), "lean", "plain"),
        (("selected", "plain"), "crosses", "selected"),
        (("selected", "crosses"), "crosses", "crosses"),
        (("components",), "best", "components"),
    ],
)
def test_a_candidate_gets_its_view_only_if_the_probes_bore_it_out(views, wanted, given):
    assert Probed(None, views).view_for(wanted) == given


@pytest.mark.parametrize(
    ("n_classes", "is_improving", "is_tried"),
    [(0, True, True), (0, False, False), (2, True, False)],
)
def test_the_finer_network_is_tried_only_where_there_is_more_to_learn(
    race_of, n_classes, is_improving, is_tried
):
    race = race_of(wave(100), trials=1, models="network")
    race.problem = replace(race.problem, n_classes=n_classes)
    next(run for run in race.runs if run.probe).is_improving = not is_improving
    race.finishers[0].is_improving = is_improving
    runs = Planner(race, ["network"], trials=None)._portfolio()
    assert (36 in [run.candidate.settings["n_knots"] for run in runs]) == is_tried
