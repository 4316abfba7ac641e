import copy

import numpy as np

from burnish.features.crosses import ADD, MULTIPLY, Crosses
from burnish.features.encoding import Encoding
from burnish.features.matrix import Features
from burnish.model.ensemble import FoldModel
from burnish.model.steps import Layer


def test_members_share_a_first_step_only_if_it_is_equal(monkeypatch):
    calls, call = [], Crosses.__call__
    monkeypatch.setattr(Crosses, "__call__", lambda *given: calls.append(1) or call(*given))
    sums, products = (Crosses(np.int32([[operation, 0, 1]]), ()) for operation in (ADD, MULTIPLY))
    last, doubled = (Layer(np.float32([[0], [0], [k]]), np.float32([0])) for k in (1, 2))
    none = Encoding(np.int32([]), np.int32([]), np.empty((0, 1), np.float32), None)
    fold = FoldModel(none, ((sums, last), (products, last), (copy.deepcopy(sums), doubled)))
    assert fold(Features(np.float32([[3, 4]]))).ravel().tolist() == [7, 12, 14]
    assert len(calls) == 2
