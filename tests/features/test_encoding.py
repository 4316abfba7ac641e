from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from burnish.features.crosses import Crosses, learn_crosses
from burnish.features.encoding import inner_folds, learn_encoding
from burnish.features.matrix import Features
from burnish.features.ridge import _solve
from burnish.features.scaling import learn_scaling

ROWS = 2000


def encode(codes, labels, size):
    features = Features(np.float32(codes[:, None]))
    inner = inner_folds(np.arange(len(codes)), 0)
    return learn_encoding(features, np.int32([size]), np.float32(labels[:, None]), inner)


def test_a_row_never_sees_its_own_label():
    rng = np.random.default_rng(0)
    codes, labels = rng.integers(0, 800, ROWS), rng.normal(size=ROWS)
    encoding, train = encode(codes, labels, 800)
    assert all(abs(np.corrcoef(column, labels)[0, 1]) < 0.08 for column in train.T)
    as_if_new = encoding(Features(np.float32(codes[:, None])))
    assert np.corrcoef(as_if_new[:, 1], labels)[0, 1] > 0.4


def test_a_level_is_encoded_by_its_mean_and_a_stranger_by_the_overall_one():
    codes = np.arange(ROWS) % 2
    encoding, _ = encode(codes, 4.0 * codes, 3)
    encoded = encoding(Features(np.float32([[0], [1], [2]])))
    assert encoded[:, 1] == pytest.approx([-2, 2, 0], abs=0.01)


def test_the_ridge_solver_agrees_with_scikit_learn():
    from scipy.sparse import random_array

    rng = np.random.default_rng(0)
    sparse = random_array((200, 30), density=0.1, rng=rng, format="csr", dtype=np.float32)
    dense, wanted = np.float32(rng.normal(size=(200, 3))), np.float32(rng.normal(size=(200, 1)))
    used = np.arange(200) % 5 > 0
    peer = Ridge(2, fit_intercept=False).fit(
        np.hstack([sparse.toarray(), dense])[used], wanted[used]
    )
    ours = _solve(sparse, dense, wanted, used[:, None], np.float32(2))
    assert ours.ravel() == pytest.approx(peer.coef_.ravel(), abs=1e-4)


def test_a_category_never_reaches_a_linear_model_as_a_number():
    matrix = np.float32([[0, 1], [1, np.nan], [2, 3], [0, 5]])
    scaled = learn_scaling(matrix, np.int32([3, 0]), unskew=False)(matrix)
    assert scaled[:, 0] == pytest.approx([-1.2247, 0, 0, 1.2247], abs=1e-4)
    assert scaled[:, 1:].tolist() == [[0, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1], [0, 1, 0, 0]]


def test_an_absurd_new_value_is_pulled_in():
    matrix = np.float32(np.arange(10)[:, None])
    assert learn_scaling(matrix, np.int32([0]))(np.float32([[1e20]]))[0, 0] < 4


def test_the_ratio_that_matters_is_found_and_applies_to_new_rows():
    rng = np.random.default_rng(0)
    matrix = np.float32(rng.uniform(1, 9, (ROWS, 4)))
    signal = matrix[:, :1] / matrix[:, 2:3]

    def rank(proposed, rows):
        return np.array(
            [np.corrcoef(column, signal[rows, 0])[0, 1] > 0.999 for column in proposed.T], float
        )

    inner = inner_folds(np.arange(ROWS), 0)
    crosses, _ = learn_crosses(matrix, np.zeros(4, np.int32), np.ones(4), signal, inner, rank)
    np.testing.assert_equal(crosses(np.float32([[6, 1, 2, 1], [6, 1, 0, 1]]))[:, 4], [3, np.nan])


def test_a_pair_never_sees_its_own_rows_label():
    rng = np.random.default_rng(0)
    matrix = np.float32(rng.integers(0, 18, (ROWS, 2)))
    labels = np.float32(rng.normal(size=(ROWS, 1)))
    inner = inner_folds(np.arange(ROWS), 0)
    crosses, train = learn_crosses(
        matrix, np.int32([18, 18]), np.ones(2), labels, inner, lambda m, _: np.ones(m.shape[1])
    )
    known = ~np.isnan(train[:, 0])
    assert abs(np.corrcoef(train[known, 0], labels[known, 0])[0, 1]) < 0.08
    assert np.corrcoef(crosses.added(matrix)[known, 0], labels[known, 0])[0, 1] > 0.25


def test_a_rare_level_is_shrunk_more_than_a_common_one():
    rng = np.random.default_rng(0)
    codes = np.r_[rng.integers(0, 10, ROWS), 10]
    labels = np.r_[codes[:-1] / 10 + rng.normal(0, 1, ROWS), 5]
    means = encode(codes, labels, 11)[0].means[:, 0]
    assert means[9] == pytest.approx(labels[codes == 9].mean() - labels.mean(), rel=0.1)
    assert 0 < means[10] < 1


def test_a_group_stays_in_one_inner_fold():
    folds = inner_folds(np.arange(300) // 3, 0).reshape(-1, 3)
    assert (folds == folds[:, :1]).all()
    assert np.bincount(folds[:, 0]).tolist() == [20] * 5


def test_no_cross_keeps_a_statistic_of_one_or_two_rows():
    rng = np.random.default_rng(0)
    keys = np.r_[rng.integers(0, 4, 200), 7, 8, 8]
    matrix = np.float32(np.column_stack([keys, keys % 2, rng.normal(size=len(keys))]))
    inner = inner_folds(np.arange(len(keys)), 0)
    crosses, _ = learn_crosses(
        matrix,
        np.int32([9, 2, 0]),
        np.ones(3),
        matrix[:, 2:],
        inner,
        lambda m, _: np.ones(m.shape[1]),
    )
    looked_up = crosses.added(matrix).T[len(crosses.arithmetic) :]
    by_key = [
        own for own, lookup in zip(looked_up, crosses.lookups, strict=True) if 0 in lookup.columns
    ]
    assert np.isnan(by_key).sum(axis=1).tolist() == [3, 3, 3]


@pytest.mark.parametrize(
    "damage",
    [
        {"numbers": np.int32([-1, 1])},
        {"numbers": np.int32([0, 2])},
        {"std": np.float32([1])},
        {"ramp_columns": np.int32([0, 0, 1, 2])},
    ],
    ids=str,
)
def test_a_damaged_scaling_never_reads_outside_its_arrays(damage):
    matrix = np.float32(np.random.default_rng(0).normal(size=(50, 2)))
    scaling = learn_scaling(matrix, np.int32([0, 0]), n_knots=2)
    with pytest.raises(ValueError, match=r"scaling|ramp"):
        replace(scaling, **damage)(matrix)


@pytest.mark.parametrize("arithmetic", [[[0, 0, 2]], [[0, -1, 0]], [[0, 0]]])
def test_a_damaged_cross_never_reads_outside_its_matrix(arithmetic):
    with pytest.raises(ValueError, match="names a column"):
        Crosses(np.int32(arithmetic), ())(np.ones((3, 2), np.float32))
