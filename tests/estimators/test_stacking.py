import numpy as np
import pytest
from sklearn import ensemble
from sklearn.datasets import load_iris, make_friedman1
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import burnish

X, Y = load_iris(return_X_y=True)
VOTERS = [("lda", burnish.LDA()), ("ridge", RidgeClassifier()), ("gone", "drop")]
TABLE, NUMBERS = make_friedman1(200, random_state=0)


@pytest.mark.parametrize("y", [Y, np.where(Y == 1, "b", "a")])
@pytest.mark.parametrize("options", [{}, {"stack_method": "predict"}, {"passthrough": True}])
def test_the_classifier_gives_the_answers_of_scikit_learn(y, options):
    own, peer = (
        home.StackingClassifier(VOTERS, **options).fit(X - X.mean(axis=0), y)
        for home in (burnish, ensemble)
    )
    assert np.allclose(own.predict_proba(X), peer.predict_proba(X), atol=1e-4)
    assert own.get_feature_names_out().tolist() == peer.get_feature_names_out().tolist()


def test_the_regressor_gives_the_answers_of_scikit_learn():
    members = [("ridge", Ridge()), ("near", KNeighborsRegressor())]
    own, peer = (
        home.StackingRegressor(members).fit(TABLE, NUMBERS) for home in (burnish, ensemble)
    )
    assert np.allclose(own.predict(TABLE), peer.predict(TABLE))


@pytest.mark.parametrize("cv", [None, TimeSeriesSplit(3)])
def test_a_member_that_only_memorises_earns_no_weight(cv):
    noise = np.random.default_rng(0).normal(size=200)
    model = burnish.StackingRegressor([("near", KNeighborsRegressor(1))], cv=cv).fit(TABLE, noise)
    assert abs(model.final_estimator_.coef_[0]) < 0.25


def test_a_fold_may_lack_a_class():
    members = [("near", KNeighborsClassifier()), ("ridge", RidgeClassifier())]
    assert burnish.StackingClassifier(members, cv=KFold(3)).fit(X, Y).transform(X).shape == (150, 6)


def test_fitted_members_are_used_as_they_are():
    ridge = Ridge().fit(TABLE, NUMBERS)
    model = burnish.StackingRegressor([("ridge", ridge)], cv="prefit").fit(TABLE, NUMBERS)
    assert model.named_estimators_.ridge is ridge


def test_members_are_set_by_name():
    model = burnish.StackingRegressor([("a", Ridge()), ("b", Ridge())])
    model.set_params(a__alpha=3, b=KNeighborsRegressor(), b__n_neighbors=2)
    assert (model.get_params()["a__alpha"], model.estimators[1][1].n_neighbors) == (3, 2)


@pytest.mark.parametrize(
    "members", [[], [Ridge()], [("a", Ridge())] * 2, [("cv", Ridge())], [("a", 3)], VOTERS[:1]]
)
def test_bad_members_are_refused(members):
    with pytest.raises(burnish.BurnishError):
        burnish.StackingRegressor(members).fit(TABLE, NUMBERS)


def test_a_stack_is_the_same_on_any_number_of_threads():
    rows = np.random.default_rng(0).normal(size=(1100, 20))
    labels = rows[:, 0] > rows[:, 1] ** 2
    members = [
        ("lda", burnish.LDA()),
        ("forest", burnish.RandomForestClassifier(5, random_state=0)),
    ]
    one, three = (burnish.StackingClassifier(members, n_jobs=n).fit(rows, labels) for n in (1, 3))
    assert np.allclose(one.predict_proba(rows), three.predict_proba(rows))
