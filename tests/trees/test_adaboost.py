import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import AdaBoostClassifier

from burnish.errors import BurnishError
from burnish.trees.adaboost import fit_adaboost

X, Y = make_friedman1(500, random_state=0)


def test_the_answer_is_the_weighted_median_of_the_trees():
    boosted = fit_adaboost(X, Y, trees=15)
    answers = np.hstack([boosted.members.tree(n).predict(X) for n in range(15)])
    weights = np.broadcast_to(boosted.weights, answers.shape)
    medians = np.quantile(answers, 0.5, axis=1, weights=weights, method="inverted_cdf")
    assert np.allclose(boosted.median(X), medians)
    assert np.allclose(boosted.forest.predict(X)[:, 0], np.average(answers, 1, weights))


@pytest.mark.parametrize("classes", [2, 3])
def test_stumps_on_many_distinct_values_are_the_exact_ones(classes):
    table, y = make_friedman1(1500, noise=2, random_state=0)
    y = y.argsort().argsort() * classes // len(y)
    peer = AdaBoostClassifier(n_estimators=20, random_state=0).fit(table, y)
    assert np.allclose(
        fit_adaboost(table, y, classes=classes, trees=20).errors, peer.estimator_errors_
    )


def test_boosting_stops_at_a_perfect_tree():
    assert fit_adaboost(X, X[:, 3] > 0.4, classes=2).errors.tolist() == [0]
    assert fit_adaboost(X, np.full(len(X), 0.1)).errors.tolist() == [0]


def test_boosting_stops_at_the_deadline():
    assert len(fit_adaboost(X, Y, deadline=0).forest) == 1


def test_a_huge_rate_does_not_overflow():
    for classes, y in ((2, Y > 14), (0, Y)):
        boosted = fit_adaboost(X, y, classes=classes, rate=1e4)
        assert np.isfinite(boosted.forest.predict(X)).all()


def test_a_first_tree_that_is_no_better_than_chance_is_refused():
    with pytest.raises(BurnishError, match="worse than random"):
        fit_adaboost(np.zeros((4, 1)), [0, 1, 0, 1], classes=2)
