"""The measures of a model, each with the words that explain it.

Predictions have shape (rows, classes) and hold probabilities, or shape (rows, 1) for regression.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from burnish.folds import Floats, Rows
from burnish.messages import Message

Labels = NDArray[Any]  # values, or classes counted from 0
LEAST_PROBABILITY = 1e-7  # so that one confident mistake has a finite loss


@dataclass(frozen=True)
class Metric:
    """`measure` takes the labels, the predictions, and the classes that a mean is taken over."""

    label: Message
    measure: Callable[[Labels, Floats, Rows], float]
    meaning: Message
    classifies: bool
    higher_wins: bool
    decides: bool = False  # it looks at the class chosen, so a threshold can be fitted to it
    one_sided: bool = False  # of two classes, it speaks of the positive one
    weighs_classes_alike: bool = False
    loss_power: int = 0  # raised to this, it is the mean of `row_losses`; 0 if it is no such mean
    lowest: float = 0

    def loss(self, value: float) -> float:
        """The value, signed so that lower is better."""
        return -value if self.higher_wins else value


def true_class_probability(y: Labels, predictions: Floats) -> Floats:
    """The probability given to each row's true class, for any number of leading axes."""
    return np.maximum(predictions[..., np.arange(len(y)), y], LEAST_PROBABILITY)


def row_losses(y: Labels, predictions: Floats, absolute: bool) -> Floats:
    """Each row's log loss, squared error or absolute error, for any number of leading axes."""
    if predictions.shape[-1] > 1:
        return -np.log(true_class_probability(y, predictions))
    errors = predictions[..., 0] - y
    return np.abs(errors) if absolute else errors * errors


def confusion(y: Labels, predictions: Floats) -> NDArray[np.intp]:
    """Counts of rows, by true class down and chosen class across."""
    n_classes = predictions.shape[1]
    pairs = y * n_classes + predictions.argmax(axis=1)
    return np.bincount(pairs, minlength=n_classes**2).reshape(n_classes, n_classes)


def _auc(y: Labels, predictions: Floats, classes: Rows) -> float:
    """The Mann-Whitney statistic of each class against the rest."""
    areas = []
    for label in classes:
        is_own = y == label
        # With both sides sorted, each search starts near the last one's answer.
        own, others = (np.sort(predictions[:, label].compress(side)) for side in (is_own, ~is_own))
        if len(own) and len(others):
            beaten = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
            areas.append(beaten.mean() / (2 * len(others)))
    return _mean(np.array(areas))


def _f1(y: Labels, predictions: Floats, classes: Rows) -> float:
    counts = confusion(y, predictions)
    sizes = counts.sum(axis=0) + counts.sum(axis=1)
    present = classes[sizes[classes] > 0]
    return _mean(2 * counts.diagonal()[present] / sizes[present])


def _balanced_accuracy(y: Labels, predictions: Floats, classes: Rows) -> float:
    counts = confusion(y, predictions)
    sizes = counts.sum(axis=1)
    present = classes[sizes[classes] > 0]
    return _mean(counts.diagonal()[present] / sizes[present])


def _accuracy(y: Labels, predictions: Floats, _: Rows) -> float:
    return _mean(predictions.argmax(axis=1) == y)


def _mean_loss(y: Labels, predictions: Floats, _: Rows) -> float:
    return _mean(row_losses(y, predictions, absolute=True))


def _rmse(y: Labels, predictions: Floats, _: Rows) -> float:
    return float(np.sqrt(_mean(row_losses(y, predictions, absolute=False))))


def _r2(y: Labels, predictions: Floats, classes: Rows) -> float:
    variance = float(y.var())
    return 1 - _rmse(y, predictions, classes) ** 2 / variance if variance else float("nan")


def _mean(values: NDArray[Any]) -> float:
    return float(values.mean(dtype=float)) if len(values) else float("nan")


METRICS = {
    "auc": Metric(
        Message("AUC"),
        _auc,
        Message(
            "The chance that a row of a class is ranked above a row outside it; 0.5 is a coin toss"
        ),
        classifies=True,
        higher_wins=True,
        one_sided=True,
        weighs_classes_alike=True,
    ),
    "logloss": Metric(
        Message("Log loss"),
        _mean_loss,
        Message("How surprised the model is by the true class; lower is better, and 0 is perfect"),
        classifies=True,
        higher_wins=False,
        loss_power=1,
    ),
    "accuracy": Metric(
        Message("Accuracy"),
        _accuracy,
        Message("The share of rows whose class is right"),
        classifies=True,
        higher_wins=True,
        decides=True,
    ),
    "balanced_accuracy": Metric(
        Message("Balanced accuracy"),
        _balanced_accuracy,
        Message(
            "The share of rows that are right, with rare classes counting as much as common ones"
        ),
        classifies=True,
        higher_wins=True,
        decides=True,
        weighs_classes_alike=True,
    ),
    "f1": Metric(
        Message("F1"),
        _f1,
        Message("The balance of finding a class's rows and raising no false alarm; 1 is perfect"),
        classifies=True,
        higher_wins=True,
        decides=True,
        one_sided=True,
        weighs_classes_alike=True,
    ),
    "rmse": Metric(
        Message("RMSE"),
        _rmse,
        Message(
            "The typical size of an error, in the target's unit, with large errors counting extra"
        ),
        classifies=False,
        higher_wins=False,
        loss_power=2,
    ),
    "mae": Metric(
        Message("MAE"),
        _mean_loss,
        Message("The average size of an error, in the target's unit"),
        classifies=False,
        higher_wins=False,
        loss_power=1,
    ),
    "r2": Metric(
        Message("R²"),
        _r2,
        Message("The share of the target's variation that the model explains; 1 is perfect"),
        classifies=False,
        higher_wins=True,
        lowest=-np.inf,
    ),
}
