import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from burnish import Cleaner

TRAIN = {"wood": ["Oak", "OAK", "Elm"] * 4, "size": ["1 kg", "2 kg", None, "500 g"] * 3}


@parametrize_with_checks([Cleaner()])
def test_it_keeps_the_contract_of_scikit_learn(estimator, check):
    check(estimator)


def test_new_rows_are_cleaned_as_the_fitted_ones_were(frame):
    cleaner = Cleaner(fill=True, one_hot=["wood"]).fit(frame(TRAIN))
    new = cleaner.transform(frame({"size": ["250 g", None], "wood": ["oak", "Yew"]}))
    assert isinstance(new, frame)
    assert list(new.columns) == list(cleaner.get_feature_names_out())
    np.testing.assert_array_equal(new.to_numpy(), [[0, 1, 0.25], [0, 0, 1]])


def test_it_leads_a_pipeline_and_keeps_the_index():
    table = pd.DataFrame(TRAIN, index=range(100, 112))
    y = (table["wood"] == "Elm") * 3.0
    pipeline = make_pipeline(Cleaner(fill=True, one_hot=["wood"]), LinearRegression()).fit(table, y)
    np.testing.assert_allclose(pipeline.predict(table), y, atol=1e-9)
    assert pipeline[0].transform(table).index.equals(table.index)
