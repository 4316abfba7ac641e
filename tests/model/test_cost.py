import numpy as np

from burnish.model.cost import chain_cost
from burnish.model.steps import Kernel, Layer, Probabilities, Trees
from burnish.trees.forest import Forest, Nodes

STUMP = Nodes([0, 0, 0], [0.5, 0, 0], [1, -1, -1], [2, -1, -1], [1, 1, 1], [0.0, 1.0, 2.0])


def test_a_larger_member_costs_more():
    def kernel(centres):
        return Kernel(np.ones(9), np.ones((centres, 9)), np.ones((centres, 1)), np.ones(1))

    def trees(count):
        return Trees(Forest.from_nodes([STUMP] * count, 9, 0.0))

    linear = Layer(np.ones((9, 1)), np.ones(1))
    chains = [linear], [linear, Probabilities()], [trees(200)], [trees(900)], [kernel(2000)]
    costs = [chain_cost(chain) for chain in chains]
    assert costs == sorted(set(costs))
