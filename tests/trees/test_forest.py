import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from burnish.errors import BurnishError
from burnish.trees.forest import Forest, Nodes

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(1300, 4)).astype(np.float32)
Y = np.column_stack([X[:, 0] * X[:, 1], X[:, 2], X[:, 3] ** 2, X[:, 0], X[:, 1]])
X[RANDOM.random(X.shape) < 0.15] = np.nan


def nodes(fitted):
    tree = fitted.tree_
    return Nodes(
        tree.feature,
        tree.threshold,
        tree.children_left,
        tree.children_right,
        tree.missing_go_to_left,
        tree.value[:, :, 0],
    )


def peers(targets):
    return [DecisionTreeRegressor(max_depth=6, random_state=0).fit(X, y) for y in targets]


FOREST = Forest.from_nodes([nodes(tree) for tree in peers(Y.T[:3])], 4, [0.0, 1.0], [0, 1, 0])


def test_trees_from_elsewhere_add_to_their_own_outputs():
    first, second, third = (tree.predict(X) for tree in peers(Y.T[:3]))
    assert np.allclose(FOREST.predict(X), np.column_stack([first + third, 1 + second]), atol=1e-6)


def test_a_leaf_may_hold_a_vector():
    (tree,) = peers([Y])
    forest = Forest.from_nodes([nodes(tree)], 4, np.zeros(5))
    assert np.allclose(forest.predict(X), tree.predict(X), atol=1e-6)


def test_a_tree_may_be_a_single_leaf():
    forest = Forest.from_nodes([Nodes([0], [0.0], [-1], [-1], [True], [2.5])] * 2, 4, 1.0)
    assert forest.predict(X[:3]).tolist() == [[6.0]] * 3


def test_a_threshold_just_under_a_float32_sends_it_right():
    stump = Nodes([0] * 3, [1 - 1e-12, 0, 0], [1, -1, -1], [2, -1, -1], [1] * 3, [0, 10.0, 20.0])
    assert Forest.from_nodes([stump], 1, 0.0).predict(np.ones((1, 1))).item() == 20


def test_every_kind_of_matrix_and_count_of_threads_gives_the_same_answers():
    many = np.tile(X, (40, 1))
    expected = FOREST.predict(many, 1)
    for table in (many.astype(np.float64), np.asfortranarray(many), sparse.csc_array(many)):
        assert np.array_equal(FOREST.predict(table, 3), expected)
    assert np.array_equal(FOREST.predict(X[5:6]), expected[5:6])
    assert FOREST.predict(X[:0]).shape == (0, 2)


def test_a_matrix_of_the_wrong_width_is_refused():
    with pytest.raises(BurnishError, match="need 4 columns"):
        FOREST.predict(X[:, :3])


def test_saved_arrays_give_the_same_forest():
    assert np.array_equal(Forest.from_arrays(FOREST.arrays(), 4).predict(X), FOREST.predict(X))


@pytest.mark.parametrize(
    ("name", "place", "value", "fault"),
    [
        ("children", (3, 0), 3, "leads nowhere"),
        ("children", (0, 1), 10_000, "leads nowhere"),
        ("children", (0, 1), -10_000, "leads nowhere"),
        ("tests", 0, 8, "no column"),
        ("trees", (0, 0), 1, "sizes"),
        ("trees", (0, 2), 2, "no output"),
        ("leaves", (0, 0), np.nan, "out of range"),
        ("divisor", 0, 0, "out of range"),
    ],
)
def test_damage_is_named(name, place, value, fault):
    arrays = {key: array.copy() for key, array in FOREST.arrays().items()}
    arrays[name][place] = value
    with pytest.raises(BurnishError, match=fault):
        Forest.from_arrays(arrays, 4)


@pytest.mark.parametrize("name", list(FOREST.arrays()))
def test_an_array_that_is_cut_short_or_retyped_is_refused(name):
    whole = FOREST.arrays()
    for damaged in (whole[name][:-1], whole[name].astype(np.float16), whole[name][None]):
        with pytest.raises(BurnishError):
            Forest.from_arrays(whole | {name: damaged}, 4)


@given(st.sampled_from(["trees", "tests", "children"]), st.integers(0), st.integers(-80, 80))
def test_any_changed_index_is_refused_or_still_walks_to_a_leaf(name, place, value):
    arrays = {key: array.copy() for key, array in FOREST.arrays().items()}
    arrays[name].flat[place % arrays[name].size] = value
    try:
        forest = Forest.from_arrays(arrays, 4)
    except BurnishError:
        return
    assert np.abs(forest.predict(X)).max() <= 1 + 3 * np.abs(FOREST.leaves).max()
