"""A small neural network, trained for as many steps as the clock allows."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from burnish.features.matrix import Matrix
from burnish.features.scaling import learn_scaling
from burnish.folds import Rows
from burnish.learners.fit_data import Chain, FitData, Hints, Stages
from burnish.learners.perceptron import Loss, Perceptron
from burnish.model.steps import run_steps

STAGES = (0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)  # of the training
PATIENCE = 4
WARM_UP = 0.03  # of the training; the rate then falls in a straight line
UNTIMED_STEPS = 2000
LEAST_STEPS = 200
LEAST_EPOCH = 20  # steps, in reckoning the decay: any faster, and weights never grow
MOST_CELLS = 100_000_000  # of the scaled training rows, which is 400 MB
CELL_COST = 4000  # operations that scaling one cell and learning from it a few times take
MOST_BATCH_ROWS = 128
RAMP_GAIN = 0.5  # a number's many ramps would otherwise drown the number itself
JITTERS = 1024  # rows of noise that are drawn once
OVERFITTED_BY = 0.65  # of its training; a network that was best sooner needs noise
OVERFITTED_NOISE = 0.1
# A falling rate is half as high on average, so it takes twice the epochs to get as far.
EPOCHS_TO_ANNEAL = 200  # to get as far as the first network's 100
LEAST_EPOCHS = 20


class _Schedule(NamedTuple):
    rate: float
    memory: float
    epochs: int
    noise: float
    lasso: float


def regularise_by_earlier(hints: Hints) -> dict[str, float]:
    """After a network that overfitted early, the next trains for fewer epochs, with noise."""
    done = 1.0 if hints.earlier_stage is None else STAGES[hints.earlier_stage]
    if done >= OVERFITTED_BY:
        return {}
    return {"epochs": max(LEAST_EPOCHS, round(EPOCHS_TO_ANNEAL * done)), "noise": OVERFITTED_NOISE}


def fit_network(
    fit_data: FitData,
    width: int = 64,
    depth: int = 3,
    rate: float = 0.02,
    memory: float = 8,
    n_knots: int = 0,
    epochs: int = 60,
    noise: float = 0.0,
    lasso: float = 3.0,
) -> Stages:
    """Train a perceptron of `depth` hidden layers, for `epochs` at most.

    Weights decay so as to forget within `memory` epochs, which suits tables of any length alike.
    `noise`, in deviations of each input, is added to the training rows. `lasso` is the strength of
    a group lasso on the inputs, as a multiple of the decay.
    """
    scaling = learn_scaling(fit_data.train, fit_data.levels, n_knots=n_knots)
    fit_data = fit_data.sample(CELL_COST * len(scaling.sources))
    train = scaling(fit_data.train[: MOST_CELLS // len(scaling.sources)])
    test = scaling(fit_data.test)
    gains = np.ones(train.shape[1], np.float32)
    gains[len(gains) - len(scaling.ramp_columns) :] = RAMP_GAIN
    train *= gains
    centre = train.mean(axis=0)
    train -= centre
    rng = np.random.default_rng(fit_data.seed)
    network = Perceptron(
        [train.shape[1], *[width] * depth, fit_data.n_outputs], _loss(fit_data), rng
    )
    predictions: list[Matrix] = []
    chains: list[Chain] = []
    losses: list[float] = []
    schedule = _Schedule(rate, memory, epochs, noise, lasso)
    for done in _train(network, fit_data, train, schedule, rng):
        if done < STAGES[len(predictions)]:
            continue
        first, *later = network.averaged()
        bias = first.bias - centre @ first.weights
        first = replace(first, weights=first.weights * gains[:, None], bias=bias)
        layers = (first, *later, *fit_data.link())
        passed = sum(done >= stage for stage in STAGES[len(predictions) :])
        chains += [(scaling, *layers)] * passed
        predictions += [run_steps(layers, test)] * passed
        losses += [fit_data.loss(predictions[-1])] * passed
        if done == 1 or fit_data.finished(losses, PATIENCE):
            break
    return Stages(predictions, chains)


def _loss(fit_data: FitData) -> Loss:
    if fit_data.n_classes:
        return Loss.CROSS_ENTROPY
    return Loss.ABSOLUTE if fit_data.absolute else Loss.HUBER


def _train(
    network: Perceptron,
    fit_data: FitData,
    train: Matrix,
    schedule: _Schedule,
    rng: np.random.Generator,
) -> Iterator[float]:
    """Take one step at a time, and yield the share of the training that is done."""
    rate, memory, epochs, noise, lasso = schedule
    targets = replace(fit_data, y_train=fit_data.y_train[: len(train)]).targets()
    if fit_data.n_classes:
        shares = targets.mean(axis=0).clip(1e-4, 1 - 1e-4)
        network.last_bias += np.log(shares if fit_data.n_classes > 2 else shares / (1 - shares))
    size = min(len(train), int(np.clip(len(train) // 12, 64, MOST_BATCH_ROWS)))
    decay = 1 / (rate * memory * max(len(train) / size, LEAST_EPOCH))
    # Drawing noise costs as much as a layer, so each batch's is a window on one long draw.
    jitter = rng.standard_normal((JITTERS + size if noise else 1, train.shape[1]), np.float32)
    jitter *= noise * train[:JITTERS].std(axis=0)
    progress = _progress(fit_data, max(LEAST_STEPS, epochs * len(train) // size))
    for done, rows in zip(progress, _batches(len(train), size, rng), strict=False):
        window = jitter[rng.integers(JITTERS) :] if noise else jitter
        network.find_gradients(train, targets, rows, window)
        network.learn(rate * min(done / WARM_UP, 1.02 - done), decay, float(lasso))
        yield done


def _batches(rows: int, size: int, rng: np.random.Generator) -> Iterator[Rows]:
    while True:
        yield from rng.permutation(rows)[rows % size :].reshape(-1, size)


def _progress(fit_data: FitData, steps: int) -> Iterator[float]:
    """The share of training done, by steps or by the clock, whichever is further on."""
    if not fit_data.deadline.timed:
        steps = min(steps, UNTIMED_STEPS)
    start, seconds = time.monotonic(), 0.97 * fit_data.deadline.left()
    for step in range(1, steps + 1):
        spent = (time.monotonic() - start) / seconds if fit_data.deadline.left() else 1.0
        yield min(1.0, max(step / steps, spent))
