"""Whether one model is really better than another, from their predictions of the same rows."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from burnish.folds import Rows
from burnish.scoring.assessment import HeldOut
from burnish.scoring.metrics import METRICS
from burnish.scoring.resampling import HALF_SAMPLE, TAIL, few_units_factor, resamples
from burnish.scoring.target import TargetSpec

LEAST_UNITS = 10  # the halves of fewer are too few to give a tail
ROUNDING = 1e-5  # of a score: float32 predictions of one model differ by less between machines


@dataclass(frozen=True)
class Comparison:
    """Two models' scores on the same rows, and the 95% interval of their difference.

    Parameters
    ----------
    metric : str
        Its name, such as "auc" or "rmse".
    score, other_score : float
        The model's score, and that of the one it is set against.
    low, high : float
        The ends of the interval of `score - other_score`, infinite if there were too few rows.
    """

    metric: str
    score: float
    other_score: float
    low: float
    high: float

    @property
    def difference(self) -> float:
        """The model's score less the other's."""
        return self.score - self.other_score

    @property
    def verdict(self) -> Literal["better", "worse", "unclear"]:
        """Whether the whole interval is on the model's side of zero, on the other's, or neither."""
        losses = [METRICS[self.metric].loss(end) for end in (self.low, self.high)]
        noise = ROUNDING * abs(self.other_score)
        if max(losses) < -noise:
            return "better"
        return "worse" if min(losses) > noise else "unclear"


def compare(target_spec: TargetSpec, metric: str, own: HeldOut, other: HeldOut) -> Comparison:
    """Score both on each resample, so that the luck of the rows cancels (a paired test)."""

    def scores(rows: Rows) -> tuple[float, float]:
        return own.measure(target_spec, metric, rows), other.measure(target_spec, metric, rows)

    score, other_score = scores(np.arange(len(own.y)))
    units = np.unique(own.units, return_inverse=True)[1]
    n_units, difference = int(units.max()) + 1, score - other_score
    gaps = np.array([np.subtract(*scores(rows)) for rows in resamples(units, HALF_SAMPLE)])
    gaps = gaps[np.isfinite(gaps)]
    if n_units < LEAST_UNITS or len(gaps) < 2:
        return Comparison(metric, score, other_score, -math.inf, math.inf)
    widened = difference + few_units_factor(n_units) * (gaps - difference)
    low, high = np.quantile(widened, [TAIL, 1 - TAIL], method="median_unbiased").tolist()
    return Comparison(metric, score, other_score, min(low, difference), max(high, difference))
