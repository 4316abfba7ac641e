import numpy as np
import pytest
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from burnish.errors import BurnishError
from burnish.projection.lda import fit_lda


def classes(rows, columns, count=4):
    random = np.random.default_rng(0)
    y = np.arange(rows) % count
    X = random.normal(size=(rows, columns)) + random.normal(0, 0.4, (count, columns))[y]
    return X * random.uniform(0.5, 2, columns), y


def probabilities(found, X):
    weights, offsets = found.linear()
    return softmax((X - found.centre) @ weights.T + offsets, axis=1)


@pytest.mark.parametrize("shrinkage", [None, 0.3, "auto"])
@pytest.mark.parametrize("shape", [(301, 8), (41, 90), (900, 5, 100)])
def test_probabilities_are_the_textbook_ones_at_any_offset(shape, shrinkage):
    X, y = classes(*shape)
    peer = LinearDiscriminantAnalysis("lsqr" if shrinkage else "svd", shrinkage).fit(X, y)
    for table in (X, X + 1e8):
        found = probabilities(fit_lda(table, y, shrinkage=shrinkage), table)
        assert np.allclose(found, peer.predict_proba(X), atol=1e-5)


def test_scores_have_unit_variance_within_classes_and_their_ratio_between():
    X, y = classes(400, 6)
    found = fit_lda(X, y)
    scores = found.transform(X)
    means = np.array([scores[y == label].mean(axis=0) for label in range(4)])
    assert np.allclose(np.cov((scores - means[y]).T, bias=True), np.eye(3))
    assert np.allclose(means.var(axis=0), found.ratios)


def test_collinear_and_constant_columns_change_nothing():
    X, y = classes(200, 5)
    padded = np.column_stack([X, X[:, 0] - 2 * X[:, 1], np.full(200, 0.1)])
    assert np.allclose(probabilities(fit_lda(padded, y), padded), probabilities(fit_lda(X, y), X))


def test_priors_move_the_odds():
    X, y = classes(200, 5, 2)
    even, leaning = (probabilities(fit_lda(X, y, priors=p), X) for p in ([1, 1], [0.1, 0.9]))
    assert np.allclose(leaning[:, 1] / leaning[:, 0], 9 * even[:, 1] / even[:, 0])
    with pytest.raises(BurnishError, match="2 non-negative"):
        fit_lda(X, y, priors=[0.2, 0.3, 0.5])


def test_a_class_with_no_rows_gets_no_probability():
    X, y = classes(200, 5, 2)
    found = probabilities(fit_lda(X, 2 * y, classes=4), X)
    assert np.allclose(found[:, ::2], probabilities(fit_lda(X, y), X))
