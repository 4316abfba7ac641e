"""Average-linkage clustering of a sparse graph, and the chance that each cluster is one entity."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

Ints = NDArray[np.int32]
Doubles = NDArray[np.float64]

MARGIN = 0.5  # pairs further below the least similarity count only as their rows' weakest


@dataclass(frozen=True)
class Dendrogram:
    """A forest. The first nodes are the rows, and each round of merges adds a span of nodes."""

    children: Ints  # (nodes, 2); -1 for a row
    height: Doubles  # the mean similarity across a node's two children
    outside: Doubles  # the same between a node and the nearest cluster outside it
    size: Ints
    rounds: list[slice]

    @property
    def n_rows(self) -> int:
        return self.rounds[0].start if self.rounds else len(self.size)


def average_linkage(
    n_rows: int,
    left: Ints,
    right: Ints,
    similarity: Doubles,
    least: float,
    sides: NDArray[np.bool_] | None = None,
) -> Dendrogram:
    """Merge clusters that are each other's nearest, round by round, down to `least`.

    A pair that was never compared is taken to be as alike as its rows' weakest partners. With
    `sides`, only pairs across them count.
    """
    children = np.full((2 * n_rows, 2), -1, np.int32)
    height, outside = np.zeros(2 * n_rows), np.full(2 * n_rows, -np.inf)
    size, on_right = np.ones(2 * n_rows, np.int32), np.zeros(2 * n_rows, np.int32)
    on_right[:n_rows] = 0 if sides is None else sides
    floors = np.full(2 * n_rows, np.inf)  # summed over each node's rows
    np.minimum.at(floors, left, similarity)
    np.minimum.at(floors, right, similarity)
    floors = np.maximum(floors, least - MARGIN)
    near = similarity > least - MARGIN
    left, right, total, count = left[near], right[near], similarity[near], np.ones(near.sum())
    rounds, n_nodes = [], n_rows
    while len(left):
        possible = size[left] * size[right].astype(float)
        if sides is not None:
            possible = on_right[left] * (size[right] - on_right[right]).astype(float)
            possible += on_right[right] * (size[left] - on_right[left]).astype(float)
        floor = np.minimum(floors[left] / size[left], floors[right] / size[right])
        mean = (total + (possible - count) * floor) / possible
        chosen, best = _mutual_best(left, right, mean, n_nodes)
        chosen = chosen[mean[chosen] >= least]

        is_done = best < least
        outside[:n_nodes][is_done] = np.maximum(outside[:n_nodes], best)[is_done]
        if not len(chosen):
            break
        new = slice(n_nodes, n_nodes + len(chosen))
        a, b = left[chosen], right[chosen]
        children[new] = np.column_stack([a, b])
        height[new] = outside[a] = outside[b] = mean[chosen]
        for summed in (size, on_right, floors):
            summed[new] = summed[a] + summed[b]
        rounds.append(new)
        n_nodes = new.stop

        renamed = np.arange(n_nodes, dtype=np.int32)
        renamed[a] = renamed[b] = renamed[new]
        kept = ~(is_done[left] & is_done[right]) & (renamed[left] != renamed[right])
        sums = total[kept] + 1j * count[kept]
        left, right, total, count = _summed(
            renamed[left[kept]], renamed[right[kept]], sums, n_nodes
        )
    nodes = slice(n_nodes)
    return Dendrogram(children[nodes], height[nodes], outside[nodes], size[nodes], rounds)


def _mutual_best(
    left: Ints, right: Ints, mean: Doubles, n_nodes: int
) -> tuple[NDArray[np.intp], Doubles]:
    """The edges that are the best of both their ends, and each node's best similarity."""
    best = np.full(n_nodes, -np.inf)
    np.maximum.at(best, left, mean)
    np.maximum.at(best, right, mean)
    tied = np.flatnonzero((mean == best[left]) & (mean == best[right]))
    # Ties are broken in a shuffled order, since in order a chain would merge one link a round.
    priority = np.random.default_rng(0).permutation(len(tied))
    first = np.full(n_nodes, -1)
    np.maximum.at(first, left[tied], priority)
    np.maximum.at(first, right[tied], priority)
    return tied[(first[left[tied]] == priority) & (first[right[tied]] == priority)], best


def _summed(
    a: Ints, b: Ints, sums: NDArray[np.complex128], n_nodes: int
) -> tuple[Ints, Ints, Doubles, Doubles]:
    """Add up parallel edges. A sum's real part is their similarity, and the other their count."""
    ends = np.minimum(a, b), np.maximum(a, b)
    edges = sparse.csr_array((sums, ends), shape=(n_nodes, n_nodes)).tocoo()
    return edges.row, edges.col, edges.data.real, edges.data.imag


def entity_chances(tree: Dendrogram, log_odds: Doubles) -> tuple[Doubles, Doubles]:
    """The chance that each node is exactly one entity, and that it lies within one.

    A way to cut the forest is as likely as the product of its clusters' odds. Sum-product over the
    forest gives the marginals.
    """
    evidence = log_odds.copy()  # over every way to cut the node's subtree
    for nodes in tree.rounds:
        evidence[nodes] = np.logaddexp(log_odds[nodes], evidence[tree.children[nodes]].sum(axis=1))
    whole = np.exp(log_odds - evidence)
    above = np.zeros(len(whole))  # that an ancestor is the entity
    for nodes in reversed(tree.rounds):
        above[tree.children[nodes]] = (above[nodes] + (1 - above[nodes]) * whole[nodes])[:, None]
    exactly = (1 - above) * whole
    return exactly, above + exactly


def joining_nodes(tree: Dendrogram, left: Ints, right: Ints) -> Ints:
    """The lowest node that holds both rows of each pair, or -1."""
    parents = np.full(len(tree.size), -1, np.int32)
    inner = np.arange(tree.n_rows, len(tree.size), dtype=np.int32)
    parents[tree.children[inner]] = inner[:, None]
    joining = np.full(len(left), -1, np.int32)
    pairs = np.arange(len(left))
    while len(pairs):  # a parent comes after its children, so the lower node climbs
        left, right = parents[np.minimum(left, right)], np.maximum(left, right)
        met = left == right
        joining[pairs[met]] = left[met]
        climbing = ~met & (left >= 0)
        pairs, left, right = pairs[climbing], left[climbing], right[climbing]
    return joining


def entities_of(
    n_rows: int, left: NDArray[np.integer], right: NDArray[np.integer]
) -> NDArray[np.int64]:
    """Each row's connected component, numbered from 0 in order of first appearance."""
    graph = sparse.coo_array((np.ones(len(left), np.bool_), (left, right)), shape=(n_rows, n_rows))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1], np.int64)
