"""One number for a pair: the log of its evidence for, over its evidence against.

Each kind of evidence in each column has a weight. The weights start from the column's role, and a
logistic regression then moves them so as to part the table's own sure duplicates from their
nearest non-duplicates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from burnish.linking.records.compare import KINDS, SHARED, STEP, Evidence
from burnish.linking.records.roles import Role
from burnish.linking.records.tokens import SMALL_TABLE, Floats, Ints
from burnish.parallel.threads import spans

Doubles = NDArray[np.float64]

# By kind: shared, conflict, another number, extra, another word, variant. Sources often add to a
# cell, and seldom put one whole word for another.
WEIGHTS = np.array([1.0, 0.7, 1.2, 0.15, 2.0, 0.7])
# By role, where there are other columns to weigh one against: for, and against.
ROLE_WEIGHTS = {
    Role.CHANGING: (0.5, 0.12),
    Role.MEASURE: (1.0, 3.0),
    Role.IMPLIED: (0.3, 0.5),
    Role.IDENTIFYING: (1.25, 1.25),
    Role.LINK: (1.25, 1.25),
    Role.ADDRESS: (1.25, 1.25),
    Role.CODES: (2.0, 1.5),
    Role.TITLE: (1.5, 2.5),
    Role.MODEL: (1.25, 5.0),
    Role.HOME: (1.0, 0.5),
    Role.PROSE: (0.3, 0.15),
}

# In units of the bits that it takes to pick out one row of the table.
SMOOTHING = 0.35  # counts against every pair, so that agreeing in a little is not enough
HALF_SATURATION, SATURATION_POWER = 2.0, 0.6  # a pair that shares less is marked down
OF_USUAL = 1.1  # times a usual row's bits, if that is less: a list of names has no more to share
LEAST_SHARED = 0.5  # bits, so that the logarithm is finite

SLOPE = 3.0  # log odds for a unit of similarity, in learning the weights
RIDGE = 3.0  # on the weights' logarithms
MOST_EXAMPLES = 8000
MOST_WEIGHT = 300  # of them all: the labels are the method's own, so many say little more
USUAL_SHARE = 0.15  # of rows that have a duplicate
FEWEST_DUPLICATES = 5
PAIRS_A_CHUNK = 100_000


@dataclass(frozen=True)
class Scorer:
    """The weights of one table."""

    weights: Doubles  # (columns, kinds)
    row_bits: float  # what it takes to pick out one row
    half_saturation: float  # bits
    shift: float = 0.0  # added to every similarity

    @classmethod
    def initial(cls, roles: Sequence[Role], cell_bits: Floats) -> "Scorer":
        """The weights that the roles give. `cell_bits` has shape (rows, columns)."""
        weights = np.tile(WEIGHTS, (len(roles), 1))
        n_own = len(roles) - roles.count(Role.CODES)
        for column, role in enumerate(roles):
            if n_own == 1 and role != Role.CODES:
                continue
            in_favour, against = ROLE_WEIGHTS.get(role, (1, 1))
            weights[column] *= np.where(np.arange(KINDS) == SHARED, in_favour, against)
            if role == Role.HOME:  # street, town and postcode are nearly one fact
                weights[column] /= np.sqrt(roles.count(role))
        row_bits = float(np.log2(len(cell_bits) + SMALL_TABLE))
        usual_bits = float(np.median(cell_bits.sum(axis=1)))
        return cls(weights, row_bits, min(HALF_SATURATION * row_bits, OF_USUAL * usual_bits))

    def similarity(self, evidence: Evidence) -> Doubles:
        """About 2 for records that agree in all, 0 for half, and below -1 for unrelated ones."""
        is_shared = np.arange(KINDS) == SHARED
        sides = np.stack([self.weights * is_shared, self.weights * ~is_shared], axis=-1)
        matrix = (STEP * sides).reshape(-1, 2).astype(np.float32)
        flat = evidence.reshape(len(evidence), len(matrix))
        chunks = spans(len(flat), 1 + len(flat) // PAIRS_A_CHUNK)
        shared, against = np.concatenate([flat[chunk] @ matrix for chunk in chunks]).T.astype(float)
        shared += LEAST_SHARED
        ratio = shared / (against + SMOOTHING * self.row_bits)
        saturation = shared / (shared + self.half_saturation)
        similarity: Doubles = np.log(ratio) + SATURATION_POWER * np.log(saturation) + self.shift
        return similarity

    def fitted(
        self, evidence: Evidence, is_duplicate: NDArray[np.bool_], sample_weight: Doubles
    ) -> "Scorer":
        """These weights, drawn towards the examples. `evidence` has a row for each."""
        from scipy.optimize import minimize
        from scipy.special import expit

        amounts = (evidence * (STEP * self.weights)).reshape(len(evidence), -1)
        is_shared = np.arange(amounts.shape[1]) % KINDS == SHARED
        in_favour, opposed = amounts * is_shared, amounts * ~is_shared

        def loss(parameters: Doubles) -> tuple[float, Doubles]:
            logs, intercept = parameters[:-1], parameters[-1]
            factors = np.exp(logs)
            shared = in_favour @ factors + LEAST_SHARED
            against = opposed @ factors + SMOOTHING * self.row_bits
            log_odds = SLOPE * np.log(shared / against) + intercept
            errors = sample_weight * (expit(log_odds) - is_duplicate)
            gradient = SLOPE * factors * (errors / shared @ in_favour - errors / against @ opposed)
            log_loss = sample_weight @ (np.logaddexp(0, log_odds) - is_duplicate * log_odds)
            return log_loss + RIDGE / 2 * logs @ logs, np.r_[gradient + RIDGE * logs, errors.sum()]

        start = np.zeros(amounts.shape[1] + 1)
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 30}).x
        moved = replace(self, weights=self.weights * np.exp(best[:-1]).reshape(-1, KINDS))
        # Learning reorders the pairs. Were it to lift them all too, it would feed on itself.
        changes = moved.similarity(evidence) - self.similarity(evidence)
        drift = np.average(changes, weights=sample_weight)
        return replace(moved, shift=self.shift - float(drift))


def examples(
    n_rows: int, left: Ints, right: Ints, similarity: Doubles, chances: Doubles
) -> tuple[NDArray[np.intp], Doubles]:
    """The pairs to learn from, and their sample weights: duplicates and the nearest others.

    A row counts once as each, so that a large entity does not drown the rest.
    """
    is_duplicate = chances > 0.5
    if is_duplicate.sum() < FEWEST_DUPLICATES:
        return np.empty(0, np.intp), np.empty(0)
    partners = np.bincount(np.r_[left[is_duplicate], right[is_duplicate]], minlength=n_rows)
    nearest = np.full(n_rows, -np.inf)
    for rows in (left, right):
        np.maximum.at(nearest, rows[~is_duplicate], similarity[~is_duplicate])
    nearest[partners == 0] = np.inf
    as_negative = sum((similarity == nearest[rows]) / 2 for rows in (left, right))
    as_positive = 2 / np.maximum(partners[left] + partners[right], 1)
    sample_weight = np.where(is_duplicate, chances * as_positive, (1 - chances) * as_negative)
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(sample_weight))[:MOST_EXAMPLES]
    # Where few rows seem to be duplicates, they may be the closest of the rest, and teach little.
    total = MOST_WEIGHT * min(1, np.mean(partners > 0) / USUAL_SHARE) ** 2
    return chosen, sample_weight[chosen] / max(1, sample_weight[chosen].sum() / total)
