"""From scored pairs to entities: the links that a user decides, and one merged row for each."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from burnish.cells.text import is_marker, stripped
from burnish.linking.records.linkage import entities_of
from burnish.linking.records.resolve import Pairs
from burnish.linking.records.scores import SURE

Rows = NDArray[np.int64]


def links_within(n_rows: int, pairs: Pairs) -> pl.DataFrame:
    """The fewest pairs that hold the rest together, as `row`, `partner` and `pair`.

    They are a maximum spanning forest, so sure pairs join whatever they can. Each tree hangs from
    its first row, and every other row has one link, which can be taken or refused alone.
    """
    shape = n_rows + 1, n_rows + 1
    costs = sparse.coo_array((2 - pairs.scores, (pairs.left, pairs.right)), shape=shape)
    forest = csgraph.minimum_spanning_tree(costs).tocoo()
    roots = np.unique(entities_of(n_rows, forest.row, forest.col), return_index=True)[1]
    ends = np.r_[forest.row, roots], np.r_[forest.col, np.full(len(roots), n_rows)]
    hung = sparse.coo_array((np.ones(len(ends[0])), ends), shape=shape)
    parents = csgraph.breadth_first_order(hung, n_rows, directed=False)[1][:n_rows]
    rows = np.flatnonzero(parents != n_rows)
    links = pl.DataFrame({"row": rows, "partner": parents[rows].astype(np.int64)})
    links = links.with_columns(
        left=pl.min_horizontal("row", "partner"), right=pl.max_horizontal("row", "partner")
    )
    numbered = pl.DataFrame({"left": pairs.left, "right": pairs.right}).with_row_index("pair")
    return links.join(numbered, on=["left", "right"], maintain_order="left").drop("left", "right")


def links_across(pairs: Pairs) -> pl.DataFrame:
    """Each left row's best pair, in the same form."""
    links = pl.DataFrame({"row": pairs.left, "partner": pairs.right, "score": pairs.scores})
    ranked = links.with_row_index("pair").sort("row", -pl.col("score"), "partner")
    return ranked.unique("row", keep="first", maintain_order=True).drop("score")


def sure_entities(n_rows: int, links: pl.DataFrame, pairs: Pairs) -> Rows:
    """The entities that the sure links alone make."""
    sure = links.filter(pairs.scores[links["pair"].to_numpy()] >= SURE)
    return entities_of(n_rows, sure["row"].to_numpy(), sure["partner"].to_numpy())


def merged_rows(table: pl.DataFrame, entities: Rows) -> pl.DataFrame:
    """A row for each entity, with the commonest value of each column, and blanks filled.

    A tie goes to the fullest row, and then to the first, so that an address stays in one piece.
    """
    chosen = np.unique(entities, return_index=True)[1]
    rows = np.flatnonzero(np.bincount(entities)[entities] > 1)
    repeated = table[rows]
    filled = [_is_filled(cells) for cells in repeated]
    ranks = pl.DataFrame({"row": rows, "entity": entities[rows], "fullness": sum(filled)})
    columns = []
    for cells, values, is_filled in zip(table, repeated, filled, strict=True):
        votes = ranks.with_columns(value=values).filter(is_filled)
        votes = votes.with_columns(votes=pl.len().over("entity", "value"))
        winners = votes.sort("votes", "fullness", descending=True, maintain_order=True)
        winners = winners.unique("entity", keep="first")
        sources = chosen.copy()
        sources[winners["entity"].to_numpy()] = winners["row"].to_numpy()
        columns.append(cells.gather(sources))
    return pl.DataFrame(columns)


def _is_filled(cells: pl.Series) -> NDArray[np.bool_]:
    if cells.dtype != pl.String:
        return cells.is_not_null().to_numpy()
    text = stripped(cells)
    return (text.is_not_null() & ~is_marker(text)).to_numpy()
