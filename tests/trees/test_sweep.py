import numpy as np
import pytest

from burnish.trees import sweep
from burnish.trees.forest import Forest, Nodes

CELLS = np.float32([-np.inf, -1, 0, 0.5, 1, 2, np.inf, np.nan])


def random_tree(rng, splits):
    left, right = np.full((2, 2 * splits + 1), -1)
    ends = [0]
    for split in range(splits):
        parent = ends.pop(rng.integers(len(ends)))
        left[parent], right[parent] = children = 2 * split + 1, 2 * split + 2
        ends += children
    order = np.argsort(np.where(left < 0, len(left), left))  # parents before their children
    place = np.argsort(order)
    links = (np.where(side < 0, -1, place[side])[order] for side in (left, right))
    size = len(left)
    values = rng.choice([0, 1e-44, -1.5, 2.25, 7], size)  # zero and a subnormal look like links
    return Nodes(
        rng.integers(4, size=size),
        rng.choice(CELLS[:-1], size),
        *links,
        rng.integers(2, size=size),
        values,
    )


@pytest.mark.parametrize("outputs", [1, 3])
def test_a_batch_that_is_swept_equals_its_rows_that_are_walked(outputs):
    rng = np.random.default_rng(0)
    trees = [random_tree(rng, splits) for splits in [0, 1, 2, 5, 30, 70, 0] * 6]
    forest = Forest.from_nodes(trees, 4, np.arange(outputs), np.arange(len(trees)) % outputs)
    X = rng.choice(CELLS, (sweep.LEAST_ROWS + 37, 4))
    assert forest.is_swept
    alone = np.vstack([forest.predict(row[None]) for row in X])
    assert forest.predict(X, 1) == pytest.approx(alone, abs=1e-30)
