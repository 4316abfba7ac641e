"""What is found by going down the rows from the highest prediction: the cumulative gains curve.

Lift, precision, recall and profit at any threshold all follow from it.
"""

from dataclasses import dataclass

import numpy as np

from burnish.folds import Floats
from burnish.scoring.assessment import HeldOut
from burnish.scoring.target import TargetSpec

EVEN_STEPS = 100
TOP_STEPS = 20  # within the first of those, where a rare class lies in a large table
LEAST_STEP_ROWS = 5  # so that no step gives away one row's outcome


@dataclass(frozen=True)
class Ranking:
    """At each of the falling `thresholds`: the `rows` that reach it, and their `outcomes` in all.

    An outcome is 1 for the positive class and otherwise 0, or else the target's value.
    """

    thresholds: Floats
    rows: Floats
    outcomes: Floats

    def share_found(self, share_of_rows: float) -> float:
        """The share of all outcomes that lies in the top so many of the rows."""
        found = np.interp(share_of_rows * self.rows[-1], [0, *self.rows], [0, *self.outcomes])
        return float(found / self.outcomes[-1])

    def profits(self, gain: float, cost: float) -> Floats:
        """What acting on the rows down to each threshold would have brought."""
        return gain * self.outcomes - cost * self.rows

    def advised(self, gain: float, cost: float) -> tuple[int, float]:
        """The rows down to the last threshold that promises more than it costs, and their profit.

        The outcomes have no say in where to stop, so the profit is not flattered by hindsight.
        """
        steps = np.count_nonzero(gain * self.thresholds > cost)
        if not steps:
            return 0, 0.0
        return int(self.rows[steps - 1]), float(self.profits(gain, cost)[steps - 1])


def rank_outcomes(target_spec: TargetSpec, held_out: HeldOut) -> Ranking | None:
    """The curve for two classes or a number. Many classes have no one order."""
    if target_spec.task == "multiclass":
        return None
    scores, outcomes = held_out.predictions[:, 0], held_out.y
    if target_spec.classes:
        scores = held_out.predictions[:, target_spec.positive]
        outcomes = held_out.y == target_spec.positive
    order, n_rows = np.argsort(-scores), len(scores)
    falling = scores[order]
    shares = np.append(np.arange(1, TOP_STEPS) / TOP_STEPS, np.arange(1, EVEN_STEPS)) / EVEN_STEPS
    # A threshold cannot part rows whose predictions are equal.
    wanted = np.searchsorted(-falling, -falling[(shares * (n_rows - 1)).astype(int)], "right")
    ends = [0]
    for end in wanted:
        if ends[-1] + LEAST_STEP_ROWS <= end <= n_rows - LEAST_STEP_ROWS:
            ends.append(int(end))
    last_rows = np.array([*ends[1:], n_rows]) - 1
    totals = np.cumsum(outcomes[order], dtype=float)
    return Ranking(falling[last_rows].astype(float), last_rows + 1.0, totals[last_rows])
