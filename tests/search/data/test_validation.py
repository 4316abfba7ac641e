import numpy as np
import pytest

from burnish import BurnishError
from burnish.search.data.validation import plan_validation

ROWS = np.arange(600)


def forward(groups):
    return plan_validation(groups, ROWS, 0 * ROWS, n_classes=0, n_fitted=4, seed=0)


def test_the_final_fit_of_an_ordered_table_has_the_latest_rows():
    assert forward(ROWS).final.train.tolist() == ROWS.tolist()


def test_a_later_row_of_a_known_group_is_not_scored():
    groups = np.where(ROWS % 2, ROWS, 0)
    assert (forward(groups).oof_rows % 2 == 1).all()
    with pytest.raises(BurnishError, match="Too few later rows"):
        forward(ROWS % 10)


@pytest.mark.parametrize(("n_rows", "n_folds"), [(3000, 2), (30_000, 1)])
def test_only_a_large_table_makes_do_with_one_fold(n_rows, n_folds):
    rows = np.arange(n_rows)
    validation = plan_validation(rows, None, rows % 2, n_classes=2, n_fitted=1, seed=0)
    assert len(validation.folds) == n_folds
