import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from burnish.folds import later_folds, out_of_fold, shuffled_folds

NUMBERS = st.lists(st.integers(0, 30), min_size=2, max_size=80).filter(lambda v: len(set(v)) > 1)


@given(NUMBERS, st.integers(2, 8))
def test_every_row_is_tested_once_and_no_group_is_split(groups, count):
    groups = np.array(groups)
    folds = shuffled_folds(groups, count, seed=0)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(groups)))
    assert all(
        len(fold.test) and not set(groups[fold.train]) & set(groups[fold.test]) for fold in folds
    )


@given(NUMBERS, st.integers(1, 5))
def test_later_folds_learn_only_from_the_past(ranks, count):
    ranks = np.array(ranks)
    folds = later_folds(ranks, count)
    assert folds
    assert all(ranks[fold.train].max() < ranks[fold.test].min() for fold in folds)


def test_a_rare_class_is_spread_over_the_folds():
    strata = np.int64(np.arange(100) < 5)
    assert [strata[fold.test].sum() for fold in shuffled_folds(np.arange(100), 5, 0, strata)] == [
        1
    ] * 5


def test_each_row_is_answered_by_the_fit_that_lacked_it():
    values, folds = np.float64([1, 2, 4]), shuffled_folds(np.arange(3), 3, seed=0)
    answers = out_of_fold(lambda fold: np.full(len(fold.test), values[fold.train].sum()), folds, 3)
    assert answers.tolist() == [6, 5, 3]
