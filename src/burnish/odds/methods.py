"""The ways to share a margin among a market's outcomes.

Each method moves chances so that they reach a new total: from probabilities up to the inverse
odds, or from those back down. Arrays have an outcome a row and a market a column, which keeps the
sums fast. The definitions are those of J. C. Lindstrøm's R package `implied`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from burnish.odds.solver import Floats, solve

WIDEST_LOG = 40.0  # an exponent or odds ratio of e^40 takes any chance to 0 or 1
MOST_NEGATIVE_Z = 1000.0


@dataclass(frozen=True)
class Move:
    """Chances, and the total that each market's must reach."""

    chances: Floats
    running: Floats  # 1, or 0 to pad a market that has fewer runners than others
    target: float
    winners: int

    def total(self, values: Floats | float) -> Floats:
        """The sum over each market's runners."""
        return np.asarray((values * self.running).sum(axis=0), np.float64)

    def along(self, curve: Callable[[Floats], Floats], low: float, high: float) -> Floats:
        """The point of a rising curve, with no margin at zero, where the totals are reached."""
        start = np.zeros(self.chances.shape[1])
        return curve(solve(lambda at: self.total(curve(at)) / self.target - 1, start, low, high))


def _scale(move: Move) -> Floats:
    return move.chances * (move.target / move.total(move.chances))


def _shift(move: Move) -> Floats:
    return move.chances + (move.target - move.total(move.chances)) / move.total(1.0)


def _scale_losing(move: Move) -> Floats:
    losing = 1 - move.chances
    return 1 - losing * ((move.total(1.0) - move.target) / move.total(losing))


def _power(move: Move) -> Floats:
    return move.along(lambda at: move.chances ** np.exp(-at), -WIDEST_LOG, WIDEST_LOG)


def _odds_ratio(move: Move) -> Floats:
    chances, losing = move.chances, 1 - move.chances
    return move.along(
        lambda at: chances / (chances + losing * np.exp(-at)), -WIDEST_LOG, WIDEST_LOG
    )


def _add_insiders(move: Move) -> Floats:
    p, booked = move.chances, move.target / move.winners
    return move.along(lambda z: np.sqrt(booked * p * (p + z * (1 - p))), 0, 1)


def _remove_insiders(move: Move) -> Floats:
    squares = move.chances**2 * (move.winners / move.total(move.chances))

    def probabilities(minus_z: Floats) -> Floats:
        # Shin's root with its numerator rationalised, so that z = 1 divides nothing by zero.
        half = minus_z / 2
        return squares / (np.sqrt(half**2 + (1 + minus_z) * squares) - half)

    # A book with no margin has a negative z, which still gives sound probabilities.
    return move.along(probabilities, -1, MOST_NEGATIVE_Z)


def _equal_distance(move: Move) -> Floats:
    def moved(distance: Floats) -> Floats:
        return solve(lambda to: _distance(move.chances, to) - distance, move.chances, 0, 1)

    return move.along(moved, -1, 1)


def _distance(start: Floats, end: Floats) -> Floats:
    """The Jensen-Shannon distance between two coins, negative where `end` is the less likely."""
    half = (end - start) / 2
    middle = start + half
    divergence = _divergence(middle, half) + _divergence(1 - middle, half)
    return np.copysign(np.sqrt(divergence), half)


def _divergence(middle: Floats, half: Floats) -> Floats:
    """One side's part of the divergence, in a form that does not cancel when `half` is small."""
    ratio = np.abs(half) / middle
    spread = np.log1p(-(ratio**2)) / 2 + ratio * np.arctanh(ratio)
    return middle * np.where(ratio < 1, spread, np.log(2))


@dataclass(frozen=True)
class Method:
    """How a margin is added and removed."""

    add: Callable[[Move], Floats]
    remove: Callable[[Move], Floats]


METHODS = {
    "multiplicative": Method(_scale, _scale),
    "additive": Method(_shift, _shift),
    "wpo": Method(_shift, _shift),  # weights proportional to the odds come to an equal shift
    "power": Method(_power, _power),
    "odds_ratio": Method(_odds_ratio, _odds_ratio),
    "shin": Method(_add_insiders, _remove_insiders),
    "balanced_book": Method(_scale_losing, _scale_losing),
    "jsd": Method(_equal_distance, _equal_distance),
}
