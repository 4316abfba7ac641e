import pickle
import warnings

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import burnish

ENSEMBLES = [
    getattr(burnish, name)(n_estimators=10)
    for name in burnish.__all__
    if name.startswith(("AdaBoost", "Bagging", "RandomForest"))
]
ESTIMATORS = [
    *ENSEMBLES,
    burnish.PCA(),
    burnish.LDA(),
    burnish.OneHotEncoder(),
    burnish.StackingClassifier([("linear", RidgeClassifier())], cv=2, n_jobs=1),
    burnish.StackingRegressor([("linear", Ridge())], cv=2, n_jobs=1),
]
# A weight of two and a repeated row give different random samples and different folds.
EXCUSED = "check_sample_weight_equivalence"
X, Y = load_iris(return_X_y=True)


def name_of(estimator):
    return type(estimator).__name__


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=name_of)
def test_it_keeps_the_contract_of_scikit_learn(estimator):
    with warnings.catch_warnings(action="ignore"):
        results = check_estimator(estimator, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not {check: why for check, why in failed.items() if not check.startswith(EXCUSED)}


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=name_of)
def test_a_frame_gives_what_an_array_does_and_its_columns_are_checked(estimator, frame):
    table = frame(dict(zip("abcd", X.T, strict=True)))
    seeded = {"random_state": 0} if "random_state" in estimator.get_params() else {}
    plain, named = (clone(estimator).set_params(**seeded).fit(data, Y) for data in (X, table))
    named = pickle.loads(pickle.dumps(named))
    method = "predict" if hasattr(plain, "predict") else "transform"
    assert abs(getattr(plain, method)(X) - getattr(named, method)(table)).max() < 1e-9
    with pytest.raises(ValueError, match="same order"):
        getattr(named, method)(table[list("dcba")])


@pytest.mark.parametrize("container", ["pandas", "polars"])
def test_they_work_in_a_pipeline_under_a_grid_search(container):
    steps = burnish.OneHotEncoder(handle_unknown="ignore"), burnish.PCA(), burnish.LDA()
    pipeline = make_pipeline(*steps, burnish.RandomForestClassifier(20, random_state=0))
    search = GridSearchCV(pipeline.set_output(transform=container), {"pca__n_components": [2, 6]})
    search.fit(np.round(X), Y)
    assert search.best_score_ > 0.85
    assert list(search.best_estimator_[:-1].transform(np.round(X)).columns) == ["lda0", "lda1"]
