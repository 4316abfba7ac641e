"""What a typical row is like, which every reason is measured from. It holds no row.

Each column keeps its own quantiles, and a Gaussian copula says how the columns move together. A
value that only one row has is replaced by the mean of its neighbours (microaggregation).
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from burnish.features.matrix import Counts, Matrix, as_float32
from burnish.folds import Floats, Rows
from burnish.model.explain.space import PointSpace

STRATUM_ROWS = 5  # behind each quantile; a text has five labels, and each is another row's
MOST_QUANTILES = 256
SAMPLE_ROWS = STRATUM_ROWS * MOST_QUANTILES
MOST_CELLS = 250_000  # of quantiles, so that a wide model's file grows by a megabyte at most
LEAST_QUANTILES = 16
LINKED_COLUMNS = 48  # the most important; the rest are drawn independently
MOST_FACTORS = 16


@dataclass(frozen=True, eq=False)
class Background:
    """The distribution of rows, in a model's `PointSpace`.

    Attributes
    ----------
    quantiles : shape (quantiles, coordinates)
        Each column's coordinates at its own equally likely quantiles, in rising order. A line of
        this matrix is no row, since every column is sorted on its own.
    loadings : shape (columns, factors)
        The factor model of the correlations between the columns' normal scores.
    """

    quantiles: Matrix
    loadings: Matrix

    def check(self, space: PointSpace) -> None:
        """Refuse a saved background that is not this model's."""
        fits = self.quantiles.shape[1:] == space.owners.shape and len(self.quantiles) > 0
        if not fits or self.loadings.ndim != 2 or len(self.loadings) != space.n_columns:
            raise ValueError("its background does not fit its columns")
        codes = self.quantiles[:, space.categories]
        if not np.isfinite(self.loadings).all() or not np.isfinite(codes).all():
            raise ValueError("its background has a gap")

    def independent(self, n_rows: int, rng: np.random.Generator) -> Rows:
        """Rows of unrelated cells, as places among the quantiles, shape (rows, columns).

        Each column's quantiles are used equally often (Latin hypercube sampling).
        """
        even = (np.arange(n_rows) + 0.5) * len(self.quantiles) // n_rows
        return rng.permuted(np.tile(even.astype(np.intp)[:, None], len(self.loadings)), axis=0)

    def lifelike(self, n_rows: int, rng: np.random.Generator) -> Rows:
        """Rows whose cells go together as those of training did, likewise."""
        n_columns, n_factors = self.loadings.shape
        own_spread = np.sqrt((1 - (self.loadings**2).sum(axis=1)).clip(0))
        shared = rng.standard_normal((n_rows, n_factors)) @ self.loadings.T
        scores = shared + own_spread * rng.standard_normal((n_rows, n_columns))
        edges = _normal_quantiles(len(self.quantiles))
        places: Rows = np.searchsorted(edges, scores)
        return places

    def is_novel(self, points: Matrix, space: PointSpace) -> NDArray[np.bool_]:
        """Which cells have a level, a size or a gap that no quantile has; shape (rows, columns)."""
        lowest, highest = np.fmin.reduce(self.quantiles), np.fmax.reduce(self.quantiles)
        has_gaps = np.isnan(self.quantiles).any(axis=0)
        is_within = (points >= lowest) & (points <= highest)
        is_met = np.where(np.isnan(points), has_gaps, is_within)
        for coordinate in space.categories:
            is_met[:, coordinate] = np.isin(points[:, coordinate], self.quantiles[:, coordinate])
        rows, coordinates = np.nonzero(~is_met)
        is_novel = np.zeros((len(points), space.n_columns), bool)
        is_novel[rows, space.owners[coordinates]] = True
        return is_novel

    def points(self, places: Rows, owners: Counts) -> Matrix:
        """The points of drawn rows, shape (rows, coordinates)."""
        return np.take_along_axis(self.quantiles, places[:, owners], axis=0)


def sample_rows(n_rows: int) -> Rows:
    """Enough rows to learn from. Evenly spaced ones might all fall on the same hour or weekday."""
    return np.random.default_rng(0).choice(n_rows, min(n_rows, SAMPLE_ROWS), replace=False)


def learn_background(
    space: PointSpace, points: Matrix, importance: Mapping[str, float]
) -> Background:
    """Summarise the points of a sample of rows."""
    n_rows, width = points.shape
    affordable = max(LEAST_QUANTILES, MOST_CELLS // width)
    n_quantiles = max(1, min(n_rows // STRATUM_ROWS, MOST_QUANTILES, affordable))
    middles = (2 * np.arange(n_quantiles) + 1) * n_rows // (2 * n_quantiles)
    strata = (middles[:, None] + np.arange(STRATUM_ROWS) - STRATUM_ROWS // 2) % n_rows

    is_code = np.zeros(width, bool)
    is_code[space.categories] = True
    blurred = np.where(is_code, points, _without_lone_values(points))
    keys = _sort_keys(space, points)
    quantiles = np.empty((n_quantiles, width), np.float32)
    for column in range(space.n_columns):
        own = np.flatnonzero(space.owners == column)
        order = np.lexsort((points[:, own[0]], keys[:, column]))
        quantiles[:, own] = _representatives(
            points[:, own][order[strata]],
            blurred[:, own][order[strata]],
            is_code=is_code[own],
            is_score=own >= space.n_features,
        )
    weights = np.array([importance.get(name, 0) for name in space.pipeline.columns])
    linked = np.argsort(-weights, kind="stable")[:LINKED_COLUMNS]
    factors = _factor_loadings(keys[:, linked])
    loadings = np.zeros((space.n_columns, factors.shape[1]), np.float32)
    loadings[linked] = factors
    return Background(quantiles, loadings)


def _sort_keys(space: PointSpace, points: Matrix) -> Floats:
    """What each column is ordered by, shape (rows, columns).

    Numbers and dates go by their value, and text by what its levels and words say of the target.
    """
    firsts = np.unique(space.owners, return_index=True)[1]
    keys: Floats = np.nan_to_num(points[:, firsts].astype(float), nan=np.inf, posinf=np.inf)
    means = space.level_means(points)
    n_outputs = means.shape[2]
    for column in np.flatnonzero(np.isin(firsts, space.categories)):
        effects = means[:, space.owners[space.categories] == column].sum(axis=1, dtype=float)
        scores = points[:, space.n_features :][:, space.owners[space.n_features :] == column]
        if scores.size:
            effects += scores[:, :n_outputs]
        # Texts that point to the same class lie together. Effects on a class are under one.
        keys[:, column] = effects.argmax(axis=1) + np.arctan(effects.max(axis=1)) / np.pi
    return keys


def _without_lone_values(points: Matrix) -> Matrix:
    """The points, with each value that no other row shares changed to the mean of those near it."""
    order = np.argsort(points, axis=0, kind="stable")
    ordered = np.take_along_axis(points, order, axis=0).astype(float)
    repeats = ordered[1:] == ordered[:-1]
    is_shared = np.pad(repeats, [(1, 0), (0, 0)]) | np.pad(repeats, [(0, 1), (0, 0)])

    # Groups of `STRATUM_ROWS` in rank order. The last takes in those left over, and gaps sort last.
    n_present = np.count_nonzero(~np.isnan(points), axis=0)
    last_group = np.maximum(n_present // STRATUM_ROWS - 1, 0)
    groups = np.minimum(np.arange(len(points))[:, None] // STRATUM_ROWS, last_group)
    cells = (groups * points.shape[1] + np.arange(points.shape[1])).ravel()
    sums = np.bincount(cells, np.nan_to_num(ordered).ravel())
    counts = np.bincount(cells, ~np.isnan(ordered).ravel())
    means = np.where(counts >= STRATUM_ROWS, sums / counts.clip(1), np.nan)[cells]

    kept = np.where(is_shared | np.isnan(ordered), ordered, means.reshape(points.shape))
    blurred = np.empty_like(points)
    np.put_along_axis(blurred, order, kept, axis=0)
    return blurred


def _representatives(
    exact: Matrix, blurred: Matrix, *, is_code: NDArray[np.bool_], is_score: NDArray[np.bool_]
) -> Matrix:
    """One column's quantiles, from its strata of shape (quantiles, rows, coordinates).

    A stratum's middle cell stands for it, if another row has that cell too. Otherwise the parts of
    the cell are taken from different rows, so that no one's first and last names come together.
    """
    middle = STRATUM_ROWS // 2
    own = exact[:, middle, None]
    is_same = ((exact == own) | (np.isnan(exact) & np.isnan(own))).all(axis=2)
    turns = np.where(is_code, np.cumsum(is_code), np.cumsum(~is_code)) - 1
    mixed = blurred[:, (middle + turns) % STRATUM_ROWS, np.arange(len(turns))]
    mixed[:, is_score] = exact[:, :, is_score].mean(axis=1)
    return np.where(is_same.sum(axis=1, keepdims=True) > 1, own[:, 0], mixed)


def _factor_loadings(keys: Floats) -> Matrix:
    """The leading principal axes of the normal scores' correlations, shape (columns, factors)."""
    n_rows = len(keys)
    normal = _normal_quantiles(2 * n_rows)
    scores = np.empty(keys.shape)
    for column, values in enumerate(keys.T):
        ordered = np.sort(values)
        twice_rank = ordered.searchsorted(values) + ordered.searchsorted(values, "right")
        scores[:, column] = normal[twice_rank - 1]
    scores -= scores.mean(axis=0)
    scores /= np.sqrt((scores**2).sum(axis=0)).clip(1e-9)
    variances, axes = np.linalg.eigh(scores.T @ scores)
    return as_float32(axes * np.sqrt(variances.clip(0)))[:, -MOST_FACTORS:].copy()


def _normal_quantiles(parts: int) -> Floats:
    """The points that cut a standard normal into equally likely parts, by Tukey's approximation."""
    shares = np.arange(1, parts) / parts
    return 4.91 * (shares**0.14 - (1 - shares) ** 0.14)
