"""The odds that each cluster of a dendrogram is one entity, taken from the table itself.

A cluster is likely if its records are alike, if the nearest record outside it is much less so, and
if the table has many entities of its size. The sizes, and how near entities usually lie (the
crowding), are estimated by expectation-maximisation, from only those clusters that pass a stricter
test. So a table in which no records are very alike finds that duplicates are rare, and does not go
on to merge its families or its neighbours. A table with many duplicates has its threshold lowered
to the valley between them and the chance likenesses.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from burnish.linking.records.linkage import Dendrogram, Doubles, entity_chances

LEAST = -1.0  # similarity, below which nothing is clustered
LOWEST, HIGHEST = -1.5, 2.5  # beyond these, a similarity says no more
THRESHOLD = 0.07  # a merge of greater similarity adds to its cluster's odds
STRICTER = 0.3  # added to it while the sizes and the crowding are estimated
SHARPNESS = 7.0  # log odds for a unit of similarity
GAP_WEIGHT, WIDEST_GAP, GAP_GROWTH = 3.0, 1.0, 1 / 3  # a gap says more round a larger cluster
MERGE_GROWTH = 0.5  # the power of the smaller cluster's size by which a merge is weighed
CROWDING = 0.3  # of the usual similarity of an entity's nearest outsider, added to the threshold
SIZE_WEIGHT = 1.8  # on the log of the share of entities that have a cluster's size

# Before the table is seen: pairs are this rare among entities, and larger ones rarer by a power.
PAIR_SHARE, SIZE_DECAY = 0.015, 2.5
PRIOR_ENTITIES, PRIOR_SHARE = 30, 0.02  # what that belief is worth
USUAL_CROWDING = -0.5
ROUNDS = 5
TINY = 1e-12  # keeps a sum of weights positive
# The share of rows that surely have a duplicate, from which the threshold falls all the way to a
# valley. Among fewer, the merges above a valley may be of families.
MANY_PAIRED = 0.3
SURE_MARGIN = 0.2  # about how far above the threshold a merge is when it becomes sure
VALLEY_TOP = 1.2  # the similarity from which a valley is sought
BAND = 0.15  # merges are counted this far to each side of a similarity
RISE = 1.25  # times the fewest merges so far: the sides of a valley
NOISE = 3.0  # standard deviations of a difference between two counts


def merge_chances(tree: Dendrogram) -> Doubles:
    """For each node, the chance that all its records are one entity."""
    outside = np.maximum(tree.outside, LOWEST)
    n_merges = tree.size - 1
    gaps = np.clip(tree.height - outside, 0, WIDEST_GAP) * n_merges**GAP_GROWTH
    # A merge of two large clusters is a claim about many pairs, and weighs more either way.
    weights = np.where(n_merges > 0, tree.size[tree.children].min(axis=1) ** MERGE_GROWTH, 0)
    heights = weights * np.minimum(tree.height, HIGHEST)
    for nodes in tree.rounds:  # summed over each node's merges
        heights[nodes] += heights[tree.children[nodes]].sum(axis=1)
        weights[nodes] += weights[tree.children[nodes]].sum(axis=1)

    def log_odds(threshold: float, size_shares: Doubles) -> Doubles:
        similarity_term = SHARPNESS * (heights - weights * threshold)
        odds: Doubles = similarity_term + GAP_WEIGHT * gaps + SIZE_WEIGHT * np.log(size_shares)
        return odds

    size_shares = _size_shares(tree.size, np.zeros(len(gaps)))
    threshold = THRESHOLD + CROWDING * USUAL_CROWDING
    for _ in range(ROUNDS):
        is_entity, _ = entity_chances(tree, log_odds(threshold + STRICTER, size_shares))
        size_shares = _size_shares(tree.size, is_entity)
        # An outsider that is more alike than not may be a duplicate yet to be merged.
        crowding = np.average(np.minimum(outside, 0), weights=is_entity * (outside < 0) + TINY)
        threshold = THRESHOLD + CROWDING * float(crowding)
    paired = float(is_entity @ (tree.size * (tree.size > 1))) / tree.n_rows
    trust = min(1, paired / MANY_PAIRED)
    threshold -= trust * max(0, threshold + SURE_MARGIN - _valley(tree))
    return entity_chances(tree, log_odds(threshold, size_shares))[1]


def _valley(tree: Dendrogram) -> float:
    """The first similarity, from above, at which merges are scarcest.

    Duplicates grow scarcer as similarity falls, and relatives and chance likenesses commoner, so
    about here the two are equally likely. Infinite if sampling noise could explain the dip.
    """
    heights = np.sort(tree.height[tree.n_rows :])
    levels = np.arange(VALLEY_TOP, LEAST + BAND, -BAND / 2)
    counts = np.searchsorted(heights, levels + BAND) - np.searchsorted(heights, levels - BAND)
    has_dipped = np.maximum.accumulate(_is_more(np.maximum.accumulate(counts), RISE * counts))
    if not has_dipped.any():
        return np.inf
    levels, counts = levels[has_dipped], counts[has_dipped]
    has_risen = np.maximum.accumulate(_is_more(counts, RISE * np.minimum.accumulate(counts)))
    return float(levels[counts[~has_risen].argmin()])


def _is_more(counts: ArrayLike, others: ArrayLike) -> NDArray[np.bool_]:
    """Whether Poisson counts exceed others by more than chance would."""
    return np.asarray(np.subtract(counts, others) > NOISE * np.sqrt(np.add(counts, others)))


def _size_shares(sizes: NDArray[np.int32], is_entity: Doubles) -> Doubles:
    """For each node, the share of entities that have its size. From 4 up, sizes pool by octaves."""
    octaves = np.log2(sizes).astype(int)
    bins = np.where(sizes < 4, sizes, 2 + octaves)
    widths = np.where(sizes < 4, 1, 2**octaves)
    counts = np.bincount(bins, is_entity)[bins] / widths
    prior = np.where(sizes == 1, 1, PAIR_SHARE * (sizes / 2) ** -SIZE_DECAY)
    worth = PRIOR_ENTITIES + PRIOR_SHARE * is_entity.sum()
    shares: Doubles = (counts + worth * prior) / (is_entity.sum() + worth)
    return shares
