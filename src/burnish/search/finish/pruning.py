"""Make each member of a blend pay for the time that it adds to every prediction."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from burnish.features.matrix import spread_rows
from burnish.folds import Floats
from burnish.model.cost import chain_cost
from burnish.model.ensemble import Blend
from burnish.scoring.metrics import Labels, row_losses
from burnish.search.schedule.candidate_run import CandidateRun

COST_EXPONENT = 0.005  # a model that predicts twice as fast may have 0.35% more loss
MEMBER_COST = 500  # nanoseconds: any member adds some steps, which is what one row waits for
ROW_COST = 6000  # nanoseconds to read a raw row and make its features, whatever the blend
MOST_CELLS = 30_000  # of rows by classes


def pruned(blend: Blend, runs: Sequence[CandidateRun], y: Labels, absolute: bool) -> Blend:
    """Backward elimination, for as long as it lowers loss x cost ** COST_EXPONENT.

    `blend` has a weight for each of `runs`, and `y` is the labels of their out-of-fold rows.
    """
    members = np.flatnonzero(blend.weights).tolist()
    rows = spread_rows(len(y), max(2000, MOST_CELLS // runs[0].oof.shape[1]))
    predictions = np.stack([runs[k].oof[rows] for k in members])
    costs = np.array([MEMBER_COST + chain_cost(runs[k].chains[0]) for k in members])
    costs *= len(runs[0].chains)

    def price(weights: Floats) -> float:
        blended = replace(blend, weights=weights / weights.sum())(predictions)
        loss = float(row_losses(y[rows], blended, absolute).mean())
        return loss * math.pow(ROW_COST + costs[weights > 0].sum(), COST_EXPONENT)

    weights = blend.weights[members]
    while np.count_nonzero(weights) > 1:
        places = np.arange(len(weights))
        lighter = min((weights * (places != k) for k in np.flatnonzero(weights)), key=price)
        if price(lighter) > price(weights):
            break
        weights = lighter
    kept = np.zeros_like(blend.weights)
    kept[members] = weights / weights.sum()
    return replace(blend, weights=kept)
