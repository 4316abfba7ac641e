import numpy as np
import pytest
from scipy import sparse

from burnish.errors import BurnishError
from burnish.trees.binner import GAP, MOST_RANKS, bin_columns


def test_ranks_follow_the_values_and_gaps_stand_apart():
    column = np.array([[3.0], [-np.inf], [np.nan], [-0.0], [0.0], [-2.0], [np.inf]])
    binned = bin_columns(column)
    assert binned.ranks[0].tolist() == [3, 0, GAP, 2, 2, 1, 4]
    assert binned.edges[0, :4].tolist() == [-np.inf, -1, 1.5, 3]


def test_too_many_values_share_ranks_that_the_edges_still_part():
    column = np.random.default_rng(0).normal(size=100_000).astype(np.float32)
    binned = bin_columns(column[:, None])
    assert binned.ranks.max() == MOST_RANKS - 1
    assert np.array_equal(np.searchsorted(binned.edges[0, :-1], column), binned.ranks[0])


def test_a_value_beyond_float32_is_refused():
    with pytest.raises(BurnishError, match="too large"):
        bin_columns(np.array([[1e300], [2e300]]))


def test_a_vast_sparse_matrix_is_refused_at_once():
    with pytest.raises(BurnishError, match="too many"):
        bin_columns(sparse.coo_array((100_000, 100_000)))
