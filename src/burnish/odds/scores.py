"""How well probabilities predicted the results."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from burnish.odds.solver import Floats

BINS = 10
Z = 1.96  # a 95% interval


@dataclass(frozen=True)
class Calibration:
    """Outcomes in bins of equal count, from the least likely to the most."""

    predicted: Floats
    observed: Floats
    low: Floats  # Wilson's interval for `observed`
    high: Floats


def losses(probabilities: Floats, winners: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Each market's log loss and Brier score, given the place of its winner."""
    won = probabilities[np.arange(len(winners)), winners]
    return -np.log(won), np.nansum(probabilities**2, axis=1) - 2 * won + 1


def calibration(probabilities: Floats, winners: NDArray[np.intp]) -> Calibration:
    """How often outcomes of each probability came about."""
    running = ~np.isnan(probabilities)
    chances = probabilities[running]
    won = (np.arange(probabilities.shape[1]) == winners[:, None])[running]
    bins = np.array_split(np.argsort(chances, kind="stable"), min(BINS, len(chances)))
    count = np.array([len(members) for members in bins])
    predicted = np.array([chances[members].mean() for members in bins])
    observed = np.array([won[members].mean() for members in bins])
    shrinkage = 1 + Z**2 / count
    centre = (observed + Z**2 / (2 * count)) / shrinkage
    variance = observed * (1 - observed) / count + (Z / (2 * count)) ** 2
    half_width = Z * np.sqrt(variance) / shrinkage
    return Calibration(predicted, observed, centre - half_width, centre + half_width)
