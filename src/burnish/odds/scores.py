"""How well probabilities foretold what happened."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from burnish.odds.solver import Floats

BINS = 10
Z = 1.96  # a 95% interval


@dataclass(frozen=True)
class Calibration:
    """Outcomes in bins of equal count, from the least likely to the most."""

    foretold: Floats
    happened: Floats
    low: Floats  # Wilson's interval for `happened`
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
    foretold, happened = (
        np.array([of[members].mean() for members in bins]) for of in (chances, won)
    )
    middle = (happened + Z**2 / (2 * count)) / (1 + Z**2 / count)
    reach = (
        Z * np.sqrt(happened * (1 - happened) / count + (Z / (2 * count)) ** 2) / (1 + Z**2 / count)
    )
    return Calibration(foretold, happened, middle - reach, middle + reach)
