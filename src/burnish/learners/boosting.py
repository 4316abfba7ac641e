"""Gradient-boosted trees, by LightGBM, at the lowest learning rate that the clock allows.

A stage is a distance travelled, the sum of the learning rates so far. So fits at different rates
have the same stages.
"""

import math
import re
import time
from collections.abc import Iterator
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np

from burnish.features.matrix import Matrix
from burnish.folds import Floats
from burnish.learners.fit_data import Chain, FitData, Hints, Stages
from burnish.model.steps import Trees
from burnish.trees.forest import Forest, Nodes

FIRST_DISTANCE = 0.2
STAGE_GROWTH = 1.13  # of the distance; the loss changes little within one such step
ROWS_EXPONENT = 0.4  # the best distance grows about as this power of the training rows
LEAST_STAGES = 12  # which is a distance of about 1, where the first fit of the mean ends
LEAST_ROUNDS = 20  # before which one round at a high rate may span several stages, all alike
HIGHEST_RATE = 0.3  # a higher learning rate overshoots
MOST_ROUNDS = 6000  # more would gain little, and make the model large and slow
# A model's size follows the table's. With no clock to stop it, it gets a round for each row.
TIMED_ROUNDS_A_ROW, LEAST_SIZING_ROWS = 4, 200
MOST_UNTIMED_ROUNDS = 1000  # for one output; a higher rate does as well in a fraction of the time
LEAST_LEAVES, ROWS_A_LEAF = 6, 50
CELL_COST = 5000  # operations for about 150 rounds; with fewer, more rows no longer pay
FIELDS = ("split_feature", "threshold", "decision_type", "left_child", "right_child", "leaf_value")
TREE = re.compile("(?s)" + ".*?".join(rf"\n{name}=([^\n]*)" for name in FIELDS))
DEFAULT_LEFT, SAW_GAPS = 2, 8  # bits of LightGBM's decision type


@cache
def unavailable() -> str | None:
    """The system's error, if LightGBM cannot load its OpenMP library."""
    try:
        import lightgbm  # noqa: F401
    except OSError as error:
        return str(error)
    return None


def stage_distance(stage: int) -> float:
    """The sum of the learning rates at a stage."""
    return FIRST_DISTANCE * STAGE_GROWTH**stage


def aim_distance(hints: Hints) -> dict[str, float]:
    """The distance that a candidate should plan for, scaled up from the probe's."""
    distance = hints.pace * stage_distance(hints.probe_stage) * hints.row_ratio**ROWS_EXPONENT
    return {"distance": round(distance, 1)}


def fit_boosting(
    fit_data: FitData,
    rate: float = 0.02,
    distance: float = 10,
    furthest: float = math.inf,
    **settings: Any,
) -> Stages:
    """Boost with early stopping, to a distance of `furthest` at most.

    `rate` is the lowest learning rate worth using. It rises if `distance` cannot otherwise be
    covered in time. `settings` go to LightGBM.
    """
    import lightgbm

    fit_data = fit_data.sample(CELL_COST * fit_data.train.shape[1] * fit_data.n_outputs)
    most_rounds, most_leaves = _size_limits(fit_data)
    settings["num_leaves"] = min(settings.get("num_leaves", 31), most_leaves)
    rate = max(rate, min(distance / (most_rounds / 2), HIGHEST_RATE))
    parameters = _parameters(fit_data, rate) | settings
    train = lightgbm.Dataset(fit_data.train, fit_data.y_train, params=parameters)
    booster = lightgbm.Booster(parameters, train)
    booster.add_valid(
        lightgbm.Dataset(fit_data.test, fit_data.y_test, train, params=parameters), "test"
    )
    predictions: list[Matrix] = []

    def record(predicted: Any, _: object) -> tuple[str, float, bool]:
        shown = predicted.astype(np.float32).reshape(len(fit_data.test), -1)
        predictions.append(np.hstack([1 - shown, shown]) if fit_data.n_classes == 2 else shown)
        return "loss", fit_data.loss(predictions[-1]), False

    patience = 3 if len(fit_data.test) > 500 else 5  # the loss on few rows is noisy
    losses, rounds = [], []
    for travelled in _travel(booster, fit_data, rate, distance):
        losses.append(booster.eval_valid(record)[0][2])
        rounds.append(booster.current_iteration())
        is_at_limit = travelled > furthest or rounds[-1] >= most_rounds
        least = LEAST_STAGES if rounds[-1] >= LEAST_ROUNDS else len(losses) + 1
        if is_at_limit or fit_data.finished(losses, patience, least):
            break
    text, columns = booster.model_to_string(), fit_data.train.shape[1]
    return Stages(
        predictions, partial(_chain, text, rounds, columns, fit_data.n_outputs, fit_data.link())
    )


def boosting_gains(fit_data: FitData, rounds: int) -> Floats:
    """How much a quick boosted model gains from each column."""
    import lightgbm

    quick = {"num_leaves": 16, "max_bin": 31, "feature_fraction": 0.3, "min_data_in_leaf": 10}
    parameters = _parameters(fit_data, 5 / rounds) | quick
    booster = lightgbm.Booster(
        parameters, lightgbm.Dataset(fit_data.train, fit_data.y_train, params=parameters)
    )
    for _ in range(max(3, rounds // fit_data.n_outputs)):
        booster.update()
    return np.asarray(booster.feature_importance("gain"))


def _size_limits(fit_data: FitData) -> tuple[int, int]:
    """The most rounds, and the most leaves in a tree, that the training rows warrant."""
    n_rows = max(len(fit_data.train), LEAST_SIZING_ROWS)
    if fit_data.deadline.timed:
        most_rounds = min(TIMED_ROUNDS_A_ROW * n_rows, MOST_ROUNDS)
    else:
        most_rounds = min(n_rows, int(MOST_UNTIMED_ROUNDS / math.sqrt(fit_data.n_outputs)))
    return most_rounds, max(LEAST_LEAVES, n_rows // ROWS_A_LEAF)


def _parameters(fit_data: FitData, rate: float) -> dict[str, Any]:
    if fit_data.n_classes:
        objective = "binary" if fit_data.n_classes == 2 else "multiclass"
    else:
        objective = "huber" if fit_data.absolute else "l2"
    return {
        "objective": objective,
        "num_class": fit_data.n_outputs,
        "alpha": 0.3,  # Huber's loss turns absolute at this many deviations of the target
        "learning_rate": rate,
        "metric": "None",
        "min_data_in_leaf": min(10, max(1, len(fit_data.train) // 20)),
        "min_data_in_bin": 1,
        "feature_pre_filter": False,  # or a small table may be left with no column at all
        "bagging_freq": 1,
        # A rare class's tiny curvature makes a Newton step overshoot.
        "max_delta_step": 4 if fit_data.n_classes else 0,
        "bin_construct_sample_cnt": 30_000,
        "seed": fit_data.seed,
        "num_threads": fit_data.threads,
        "deterministic": True,
        "force_col_wise": len(fit_data.train) < 5000,
        "force_row_wise": len(fit_data.train) >= 5000,
        "verbose": -1,
    }


def _travel(booster: Any, fit_data: FitData, lowest: float, distance: float) -> Iterator[float]:
    """Boost, pausing at each stage. The rate follows the speed so far and the time left."""
    start, travelled, rounds, rate = time.monotonic(), 0.0, 0, lowest
    for stage in count():
        while travelled < stage_distance(stage) and (fit_data.deadline.left() or not rounds):
            booster.update()
            travelled, rounds = travelled + rate, rounds + 1
            if fit_data.deadline.timed and (rounds < 4 or rounds % 16 == 0):
                affordable = 0.9 * fit_data.deadline.left() * rounds / (time.monotonic() - start)
                needed = max(distance - travelled, 0.4 * travelled) / (affordable + 1e-9)
                # Large late steps would undo the small ones before them.
                highest = HIGHEST_RATE if rounds < 4 else min(HIGHEST_RATE, 1.05 * rate)
                rate = max(lowest, min(needed, highest))
                # A reset starts the random cuts over, so it needs a new seed for them too.
                booster.reset_parameter(
                    {"learning_rate": rate, "extra_seed": fit_data.seed // 2 + 997 * rounds}
                )
        yield travelled


def _chain(
    text: str, rounds: list[int], columns: int, outputs: int, link: Chain, stage: int
) -> Chain:
    """LightGBM's own text for its trees, as our arrays."""
    n_trees = max(1, rounds[stage]) * outputs
    trees = [
        _nodes(*found.groups())
        for found, _ in zip(TREE.finditer(text), range(n_trees), strict=False)
    ]
    forest = Forest.from_nodes(trees, columns, np.zeros(outputs), np.arange(len(trees)) % outputs)
    return (Trees(forest), *link)


def _nodes(*fields: str) -> Nodes:
    """LightGBM numbers its splits from 0 and its leaves from ~0. Here the leaves come last."""
    feature, threshold, decision, left, right, leaves = (np.fromstring(f, sep=" ") for f in fields)
    splits = len(leaves) - 1
    columns = np.full((5, splits + len(leaves)), -1.0)
    if splits:
        kind = decision.astype(int)
        # Where training had no gaps, LightGBM takes one for a zero.
        gaps_left = np.where(kind & SAW_GAPS, kind & DEFAULT_LEFT, threshold >= 0)
        children = (np.where(child < 0, splits - child - 1, child) for child in (left, right))
        columns[:, :splits] = feature, threshold, *children, gaps_left
    feature, left, right, gaps_left = columns[[0, 2, 3, 4]].astype(np.int32)
    return Nodes(feature, columns[1], left, right, gaps_left, np.append(np.zeros(splits), leaves))
