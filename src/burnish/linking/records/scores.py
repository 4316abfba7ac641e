"""A score from 0 to 1 for each compared pair, by self-training.

The records are clustered, the columns' weights are learnt from the clusters, and the records are
clustered again. A pair's score is then its cluster's odds of being one entity, less whatever
speaks against the pair itself.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from burnish.control import Control
from burnish.linking.records.compare import CONFLICT, SHARED, STEP, Evidence
from burnish.linking.records.linkage import Doubles, average_linkage, joining_nodes
from burnish.linking.records.odds import LEAST, LOWEST, SHARPNESS, merge_chances
from burnish.linking.records.roles import Role
from burnish.linking.records.similarity import Scorer, examples
from burnish.linking.records.tokens import Floats, Ints

SURE = 0.9  # the score from which a pair is merged
LEAST_LIKELY = 0.75  # from about here, a pair is right more often than not
LEAST_LISTED = 0.1
UNSURE = 0.8  # the most that a pair scores where chance alone could have made it
MAY_BE_TWO = 0.7  # times the score of variants or relatives, which are then only possible
LEAST_EVIDENCE = 1.5  # by a sure pair, in units of the bits that pick out one row
# The odds take their evidence as independent, and so are too sharp. They are tempered about the
# chance that scores `SURE`.
SURE_CHANCE, TEMPERATURE, MOST_LOG_ODDS = 0.8, 2.5, 12.0
USUAL_CONFLICT_RATE = 0.1  # of duplicates, that differ outright in a given column
SURPRISE_WEIGHT = 3.0  # on the log of how much rarer that is in this table
REWEIGHTINGS = 2  # a third changes little


def pair_scores(
    roles: Sequence[Role],
    cell_bits: Floats,
    left: Ints,
    right: Ints,
    evidence: Evidence,
    sides: NDArray[np.bool_] | None,
    control: Control,
) -> Doubles:
    """The score of each pair of rows, shape (pairs,). `sides` marks a second table's rows."""
    n_rows = len(cell_bits)
    scorer = initial = Scorer.initial(roles, cell_bits)
    for reweightings in range(REWEIGHTINGS + 1):
        control.checkpoint()
        similarity = scorer.similarity(evidence)
        tree = average_linkage(n_rows, left, right, similarity, LEAST, sides)
        near = np.flatnonzero(similarity > LOWEST)
        a, b, similarity = left[near], right[near], similarity[near]
        nodes = joining_nodes(tree, a, b)
        chances = np.where(nodes >= 0, merge_chances(tree)[nodes], 0)
        chosen, sample_weight = examples(n_rows, a, b, similarity, chances)
        if reweightings == REWEIGHTINGS or not len(chosen):
            break
        scorer = initial.fitted(evidence[near[chosen]], chances[chosen] > 0.5, sample_weight)

    log_odds = np.minimum(logit(np.minimum(chances, 1)), MOST_LOG_ODDS)
    # A pair may be weaker than the mean of the pairs across which its cluster formed.
    log_odds -= SHARPNESS * np.maximum(tree.height[nodes] - similarity, 0)
    is_duplicate = are_closest(n_rows, a, b, similarity) & (chances > SURE_CHANCE)
    log_odds -= SURPRISE_WEIGHT * _surprise(evidence, near, is_duplicate)
    scores = np.zeros(len(left))
    scores[near] = expit(logit(SURE) + (log_odds - logit(SURE_CHANCE)) / TEMPERATURE)
    n_identifying = sum(role in (Role.IDENTIFYING, Role.ADDRESS, Role.LINK) for role in roles)
    if n_identifying > 1:  # then a name with nothing else may be a namesake's
        shared = STEP * evidence[near, :, SHARED].sum(axis=1)
        scant = near[shared < LEAST_EVIDENCE * scorer.row_bits]
        scores[scant] = np.minimum(scores[scant], UNSURE)
    return scores


def are_closest(n_rows: int, left: Ints, right: Ints, similarity: Doubles) -> NDArray[np.bool_]:
    """The pairs that are the best of one of their rows."""
    best = np.full(n_rows, -np.inf)
    for rows in (left, right):
        np.maximum.at(best, rows, similarity)
    return np.asarray((similarity == best[left]) | (similarity == best[right]))


def _surprise(
    evidence: Evidence, pairs: NDArray[np.intp], is_duplicate: NDArray[np.bool_]
) -> Doubles:
    """How far each pair differs outright in columns where the table's duplicates hardly ever do.

    The regression learns only from near non-duplicates, and a father and son of one name are too
    rare to teach it.
    """
    surprise = np.zeros(len(pairs))
    for column in range(evidence.shape[1]):
        shared, conflict = (evidence[pairs, column, kind] for kind in (SHARED, CONFLICT))
        differs = (conflict >= shared) & (conflict > 0)
        n_compared = np.sum(is_duplicate & ((shared > 0) | differs))
        rate = (np.sum(is_duplicate & differs) + 1) / (n_compared + 1 / USUAL_CONFLICT_RATE)
        surprise += differs * max(0, np.log(USUAL_CONFLICT_RATE / rate))
    return surprise
