"""Near-copies: rows of one patient or one flat that no column names."""

import numpy as np
import polars as pl

from burnish.folds import Rows
from burnish.parallel.threads import cores
from burnish.search.data.groups import linked, numbered, value_groups

SAMPLED_ROWS = 4000
MOST_COLUMNS = 20  # the most varied are the ones that tell rows apart
TRIED_STARTS = 4
LEAST_PAIRS = 20
CHANCE_SHARE = 0.05  # of the pairs that agree on a key, which chance may account for
LEAST_KEPT_SHARE = 0.1  # of the agreeing pairs, beyond chance, for a column to join a key

LEAST_MEASURES = 3  # in fewer dimensions, wide gaps between neighbours are common by chance
LEAST_VALUES = 20  # of a measure
DIMENSIONS = 8  # a k-d tree is slow in more
QUERIED_ROWS = 200
NEIGHBOURS = 32
GAP_RATIO = 2.5  # between the distances of the last copy and of the first other row
LEAST_COPIED_SHARE = 0.2


def shared_attributes(table: pl.DataFrame) -> Rows | None:
    """Groups that agree on several columns at once far more often than chance would have it.

    A patient's age, height and postcode recur together at every visit, whatever else changes. The
    key grows by the column that keeps the most agreeing pairs, until chance explains few of them.
    """
    sample = table.sample(min(table.height, SAMPLED_ROWS), seed=0)
    n_pairs = sample.height * (sample.height - 1) / 2
    codes = {cells.name: numbered(cells.to_frame()) for cells in sample[:, : 10 * MOST_COLUMNS]}
    chance = {name: _agreeing_pairs(values) / n_pairs for name, values in codes.items()}
    names = [name for name in chance if LEAST_PAIRS <= chance[name] * n_pairs < n_pairs]
    names = sorted(names, key=chance.__getitem__)[:MOST_COLUMNS]

    def grow(start: str) -> tuple[int, list[str]]:
        key, groups, expected = [start], codes[start], chance[start] * n_pairs
        while expected > CHANCE_SHARE * (observed := _agreeing_pairs(groups)):
            excess = {
                name: _agreeing_pairs(groups * len(groups) + codes[name]) / observed - chance[name]
                for name in names
                if name not in key
            }
            best = max(excess, key=excess.__getitem__, default=None)
            if best is None or excess[best] < LEAST_KEPT_SHARE:
                return 0, []
            groups = np.unique(groups * len(groups) + codes[best], return_inverse=True)[1]
            key, expected = [*key, best], expected * chance[best]
        return observed, key

    n_agreeing, key = max(map(grow, names[:TRIED_STARTS]), default=(0, []))
    return value_groups(table.select(key)) if n_agreeing >= LEAST_PAIRS else None


def _agreeing_pairs(codes: Rows) -> int:
    sizes = np.unique(codes, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def tight_clusters(table: pl.DataFrame) -> Rows | None:
    """Groups whose measures differ by a little, with a wide gap to every other row."""
    measures = [c for c in table[:, : 10 * MOST_COLUMNS] if c.dtype.is_numeric()]
    measures = [c for c in measures if c.head(SAMPLED_ROWS).n_unique() >= LEAST_VALUES]
    if len(measures) < LEAST_MEASURES or table.height <= NEIGHBOURS:
        return None
    from scipy.spatial import KDTree

    # Ranks put every column on one scale, and a random projection keeps the distances.
    ranks = pl.DataFrame(measures[:MOST_COLUMNS]).select(pl.all().rank().fill_null(0))
    points, rng = ranks.to_numpy(), np.random.default_rng(0)
    if ranks.width > DIMENSIONS:
        points = points @ np.linalg.qr(rng.normal(size=(ranks.width, DIMENSIONS)))[0]
    tree = KDTree(points, balanced_tree=False)
    queried = points[rng.permutation(len(points))[:QUERIED_ROWS]]
    distances = tree.query(queried, NEIGHBOURS)[0][:, 1:]
    nearer, further = distances[:, :-1], distances[:, 1:]
    ratios = further / np.where(nearer > 0, nearer, np.inf)
    widest = np.arange(len(ratios)), ratios.argmax(axis=1)
    has_gap = ratios[widest] >= GAP_RATIO
    if has_gap.mean() < LEAST_COPIED_SHARE:
        return None
    radius = np.median(np.sqrt(nearer[widest] * further[widest])[has_gap])
    _, neighbours = tree.query(
        points, NEIGHBOURS // 4, distance_upper_bound=radius, workers=cores()
    )
    rows, places = np.nonzero(neighbours < len(points))
    return linked(len(points), rows, neighbours[rows, places])
