"""The methods scored side by side, on markets whose results are known."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.errors import BurnishError
from burnish.odds.markets import try_implied
from burnish.odds.methods import METHODS
from burnish.odds.scores import Calibration, calibration, losses
from burnish.odds.solver import Floats


@dataclass(frozen=True)
class MethodScores:
    """Scores on the markets that all the scored methods can answer."""

    markets: int
    scores: pl.DataFrame  # method, log_loss, brier, behind, behind_error, refused
    curves: dict[str, Calibration]


def compare(decimal: Floats, winners: NDArray[np.intp]) -> MethodScores:
    """Score every method. `winners` holds the place of each market's winner, or -1."""
    known = (winners >= 0) & ~np.isnan(decimal[np.arange(len(winners)), winners])
    decimal, winners = decimal[known], winners[known]
    solved = {name: try_implied(decimal, name) for name in METHODS}
    usable = ~solved["multiplicative"].refused
    # All are judged on the same markets, so one that answers few would leave too few.
    scored = [name for name, each in solved.items() if 2 * (~each.refused).sum() >= usable.sum()]
    shared = ~np.any([solved[name].refused for name in scored], axis=0)
    if not shared.any():
        raise BurnishError("No row has both usable odds and a result, so nothing can be scored.")
    lost = {name: losses(solved[name].values[shared], winners[shared]) for name in scored}
    best = min((log for log, _ in lost.values()), key=np.mean)
    rows = [
        {
            "method": name,
            "log_loss": float(log.mean()),
            "brier": float(brier.mean()),
            "behind": float((log - best).mean()),
            "behind_error": float((log - best).std() / np.sqrt(max(len(log) - 1, 1))),
            "refused": int((solved[name].refused & usable).sum()),
        }
        for name, (log, brier) in lost.items()
    ]
    rows += [
        {"method": name, "refused": int((each.refused & usable).sum())}
        for name, each in solved.items()
        if name not in scored
    ]
    scores = pl.DataFrame(rows).sort("log_loss", nulls_last=True, maintain_order=True)
    curves = {name: calibration(solved[name].values[shared], winners[shared]) for name in scored}
    return MethodScores(int(shared.sum()), scores, curves)
