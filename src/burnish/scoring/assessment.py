"""How good predictions are: a score with its interval, a baseline, and where the errors lie.

All of it is counts and averages, so a saved model can draw its report without the rows.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from burnish.folds import Floats, Rows
from burnish.scoring.metrics import METRICS, Labels, Metric, confusion, row_losses
from burnish.scoring.resampling import (
    HALF_SAMPLE,
    OUT_OF_BAG,
    TAIL,
    few_units_factor,
    resamples,
    unseen_loss,
)
from burnish.scoring.target import TargetSpec

BaselineKind = Literal["usual", "last value", "same season"]
SURE_LEAD = 2.33  # deviations of the resampled lead; chance gives so much once in 100
CALIBRATION_BINS = 10
GRID = 50  # cells along each side of the chart of actual against predicted


@dataclass(frozen=True)
class Score:
    """A metric's value, and the interval that holds the true value 95 times in 100.

    Parameters
    ----------
    metric : str
        Its name, such as "auc" or "rmse".
    value, low, high : float
        The estimate and the ends of its interval. An end is infinite if too few rows were scored.
    """

    metric: str
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Assessment:
    """`counts` is the confusion matrix, or rows counted on a grid of actual against predicted."""

    score: Score
    baseline: float
    beats_baseline: bool
    others: dict[str, float]  # by every other metric
    rows: int
    counts: Rows
    edges: Floats  # of the grid
    calibration: Floats  # a row a bin: the mean probability, the share that happened, the count
    baseline_kind: BaselineKind = "usual"


class Baseline(NamedTuple):
    """Predictions that need no model."""

    kind: BaselineKind
    predictions: Floats


@dataclass(frozen=True)
class HeldOut:
    """Labels, and the predictions made for them by models that had not seen them.

    Rows that resemble each other share one of the `units`, which counts as one piece of evidence.
    `class_weights` is one for each class, or for each row and class.
    """

    y: Labels
    predictions: Floats
    class_weights: Floats
    units: Rows
    cross_validated: bool = True  # the models learnt from others of these same rows
    folds: Rows | None = None  # each row's, if their models' probabilities are not comparable

    def take(self, rows: Rows) -> "HeldOut":
        """Some of the rows."""
        weights = self.class_weights[rows] if self.class_weights.ndim > 1 else self.class_weights
        folds = None if self.folds is None else self.folds[rows]
        y, predictions, units = self.y[rows], self.predictions[rows], self.units[rows]
        return HeldOut(y, predictions, weights, units, self.cross_validated, folds)

    def measure(self, target_spec: TargetSpec, metric: str, rows: Rows) -> float:
        """The metric on some of the rows.

        A model that leans on an entity says nearly the same of every new one, and each fold's says
        something else. The AUC of all folds pooled would hide the ranking within each.
        """
        y, predictions = self.y[rows], self.predictions[rows]
        if metric == "auc" and self.folds is not None:
            folds = self.folds[rows]
            masks = (folds == fold for fold in np.unique(folds))
            areas = np.array([target_spec.measure(metric, y[m], predictions[m]) for m in masks])
            if not np.isnan(areas).all():
                return float(np.nanmean(areas))
        class_weights = np.broadcast_to(self.class_weights, self.predictions.shape)[rows]
        return target_spec.measure(metric, y, predictions, class_weights)


def assess(
    target_spec: TargetSpec, metric: str, held_out: HeldOut, rivals: tuple[Baseline, ...] = ()
) -> Assessment:
    """Score predictions, beside the best of the usual value and any `rivals`."""
    definition, y, predictions = METRICS[metric], held_out.y, held_out.predictions
    everything = np.arange(len(y))
    baseline = min(
        [Baseline("usual", target_spec.usual(len(y), metric)), *rivals],
        key=lambda each: definition.loss(target_spec.measure(metric, y, each.predictions)),
    )

    def with_baseline(rows: Rows) -> tuple[float, float]:
        own = held_out.measure(target_spec, metric, rows)
        return own, target_spec.measure(metric, y[rows], baseline.predictions[rows])

    value, baseline_value = whole = np.array(with_baseline(everything))
    units = np.unique(held_out.units, return_inverse=True)[1]
    share = OUT_OF_BAG if held_out.cross_validated else HALF_SAMPLE
    resampled = np.array([with_baseline(rows) for rows in resamples(units, share)])
    resampled = resampled[np.isfinite(resampled).all(axis=1)]
    if units.max() > 0 and len(resampled) > 1:
        widening = few_units_factor(int(units.max()) + 1)
        low, high = _interval(definition, held_out, value, resampled[:, 0], widening)
        doubt = SURE_LEAD * widening * _lead(definition, resampled).std()
    else:
        low, high, doubt = -math.inf, math.inf, math.inf

    others = {
        name: held_out.measure(target_spec, name, everything)
        for name, other in METRICS.items()
        if other.classifies == definition.classifies and name != metric
    }
    edges: Floats
    if target_spec.classes:
        counts, edges = confusion(y, predictions * held_out.class_weights), np.empty(0)
        calibration = _calibration(target_spec, y, predictions)
    else:
        counts, edges = _grid(y, predictions[:, 0])
        calibration = np.empty((0, 3))
    return Assessment(
        score=Score(metric, float(value), low, high),
        baseline=float(baseline_value),
        beats_baseline=bool(_lead(definition, whole) > doubt),
        others=others,
        rows=len(y),
        counts=counts,
        edges=edges,
        calibration=calibration,
        baseline_kind=baseline.kind,
    )


def _lead(metric: Metric, scores: Floats) -> Floats:
    """The model's lead, from its score and the baseline's along the last axis."""
    own, baseline = scores[..., 0], scores[..., 1]
    # A few huge values swell both errors together, so their ratio is far steadier than their gap.
    return own - baseline if metric.higher_wins else 1 - own / np.maximum(baseline, 1e-100)


def _interval(
    metric: Metric, held_out: HeldOut, value: float, resampled: Floats, widening: float
) -> tuple[float, float]:
    """The percentile interval, opened up for the errors that these rows happened not to show."""
    resampled = np.maximum(value + widening * (resampled - value), metric.lowest)
    low, high = np.quantile(resampled, [TAIL, 1 - TAIL], method="median_unbiased")
    if power := metric.loss_power:
        losses = row_losses(held_out.y, held_out.predictions, absolute=power == 1)
        mean_losses = resampled**power + unseen_loss(losses, len(resampled))
        high = np.quantile(mean_losses, 1 - TAIL) ** (1 / power)
    elif metric.classifies:
        # The rule of three: with no error seen in n rows, 3 in n could still have been missed.
        low = min(low, max(0.0, 1 - 3 / _effective_rows(metric, held_out.y)))
    if metric.higher_wins:
        high = min(high, 1.0)
    return float(min(low, value)), float(max(high, value))


def _effective_rows(metric: Metric, y: Labels) -> float:
    """A mean over classes is only as sure as its rare classes allow."""
    if not metric.weighs_classes_alike:
        return len(y)
    sizes = np.unique(y, return_counts=True)[1]
    return float(len(sizes) ** 2 / (1 / sizes).sum())


def _calibration(target_spec: TargetSpec, y: Labels, predictions: Floats) -> Floats:
    """The reliability diagram of the positive class, or of the likeliest of many."""
    if target_spec.task == "binary":
        shown = np.full(len(y), target_spec.positive)
    else:
        shown = predictions.argmax(axis=1)
    probability = predictions[np.arange(len(y)), shown]
    bins = np.minimum(probability * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    counts = np.bincount(bins)
    means = [np.bincount(bins, values) / counts.clip(1) for values in (probability, y == shown)]
    return np.column_stack([*means, counts])[counts > 0]


def _grid(y: Labels, predicted: Floats) -> tuple[Rows, Floats]:
    """A few extreme rows would squeeze the rest into a corner, so they go in the edge cells."""
    tail = min(max(0.002, 1.25 / len(y)), 0.25)  # and no edge is the top row's own value
    low, high = np.quantile([y, predicted], [tail, 1 - tail])
    edges = np.linspace(low, high if high > low else low + 1, GRID + 1)
    down, across = (np.searchsorted(edges[1:-1], values) for values in (y, predicted))
    return np.bincount(down * GRID + across, minlength=GRID**2).reshape(GRID, GRID), edges
