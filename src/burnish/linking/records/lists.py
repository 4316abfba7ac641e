"""A table that stacks several lists, and the variants that stand side by side within one of them.

Such a table's duplicates differ in any way, since each list has its own wording. That is no excuse
for two rows of one list, so they are judged by themselves, and no third row may join them.
"""

import numpy as np

from burnish.linking.records.compare import (
    ADDED,
    CONFLICT,
    EXTRA,
    REPLACED,
    SHARED,
    SIMILAR,
    VARIANT,
)
from burnish.linking.records.differences import Differences, Flags, Rows
from burnish.linking.records.linkage import Doubles, entities_of
from burnish.linking.records.roles import FREE_TEXT, Role
from burnish.linking.records.scores import SURE
from burnish.linking.records.variants import FEWEST_PAIRS, is_two_lists

MOST_LISTS = 12  # a column with more values describes the rows
SELDOM_WITHIN = 0.5  # of what chance would give: a list repeats a few of its own rows
OWN_WORDING = 0.75  # of the pairs have unlike descriptions, where neither list copies the other
MOSTLY_PAIRS = 0.75  # of the entities with several rows, where two lists each name a thing once


def joining_variants(pairs: Differences, scores: Doubles, files: Rows | None) -> Rows:
    """The sure pairs that would make one entity of variants in one list, at once or by a chain.

    `pairs` are all that lie within an entity. `files` numbers each row's file, if that is known.
    """
    ends = np.column_stack([pairs.left, pairs.right])
    entities = entities_of(pairs.table.height, pairs.left, pairs.right)
    apart = ends[_variants_within_lists(pairs, entities, files)]
    links = np.flatnonzero((scores >= SURE) & np.isin(entities[pairs.left], entities[apart]))
    return np.asarray(links[_bridges(ends[links], scores[links], apart)])


def _variants_within_lists(pairs: Differences, entities: Rows, files: Rows | None) -> Flags:
    """Which merged pairs are variants in one list, by the best sign there is of a row's list."""
    lists = _marked_lists(pairs, files)
    is_within, is_variant = np.zeros((2, len(pairs.left)), bool)
    if lists is not None:
        is_within = lists[pairs.left] == lists[pairs.right]
    elif _is_two_unmarked_lists(pairs, sizes := np.bincount(entities)):
        is_within = _share_a_description(pairs)
        # An entity of over two rows has several from one list, though nothing says which.
        is_variant = _look_like_variants(pairs) & (sizes[entities[pairs.left]] > 2)
    if is_within.any():
        is_variant[is_within] |= _variants_in_one_list(pairs[is_within])
    return np.asarray(is_variant)


def _marked_lists(pairs: Differences, files: Rows | None) -> Rows | None:
    """Each row's list, if its file or a column of few values names it."""
    if files is not None and _parts_the_wordings(pairs, files):
        return files
    if np.count_nonzero(pairs.is_reworded) < FEWEST_PAIRS:
        return None
    for column in np.flatnonzero(pairs.columns(Role.PLAIN, Role.IMPLIED)).tolist():
        cells = pairs.folded[:, column]
        if cells.has_nulls() or cells.n_unique() > MOST_LISTS:
            continue
        lists = cells.rank("dense").to_numpy().astype(np.int64)
        if _parts_the_wordings(pairs, lists):
            return lists
    return None


def _parts_the_wordings(pairs: Differences, lists: Rows) -> bool:
    """Whether reworded pairs seldom lie within one of these lists, unlike in a year's months."""
    by_chance = np.square(np.bincount(lists) / len(lists)).sum()
    weights = pairs.weights * pairs.is_reworded
    within = weights @ (lists[pairs.left] == lists[pairs.right])
    return bool(within <= SELDOM_WITHIN * by_chance * weights.sum())


def _is_two_unmarked_lists(pairs: Differences, sizes: Rows) -> bool:
    """Whether many rows have a partner in other words, and mostly only one."""
    are_pairs = np.count_nonzero(sizes == 2) >= MOSTLY_PAIRS * np.count_nonzero(sizes > 1)
    return bool(are_pairs and is_two_lists(pairs, pairs.table.height))


def _share_a_description(pairs: Differences) -> Flags:
    """The pairs whose descriptions are nearly copies, where each list writes its own."""
    columns = np.flatnonzero(pairs.columns(Role.PROSE))
    prose = pairs.evidence[:, columns].astype(int)
    is_copy = prose[..., SHARED] > SIMILAR * (prose[..., CONFLICT] + prose[..., EXTRA])
    is_copy &= ~(pairs.is_blank[pairs.left] | pairs.is_blank[pairs.right])[:, columns]
    is_own_wording = np.average(~is_copy, axis=0, weights=pairs.weights) >= OWN_WORDING
    return np.asarray(is_copy[:, is_own_wording].any(axis=1))


def _look_like_variants(pairs: Differences) -> Flags:
    """The pairs with other codes, or with other titles and no sign of a second writing."""
    has_other_title = (pairs.marks[:, pairs.columns(Role.TITLE)] >= ADDED).any(axis=1)
    return np.asarray(pairs.has_other_code | (has_other_title & ~pairs.is_reworded))


def _variants_in_one_list(pairs: Differences) -> Flags:
    """The pairs whose names differ, unless that is how these lists write their own repeats."""
    is_worded = pairs.columns(*FREE_TEXT)
    is_coded = pairs.columns(Role.VERSION, Role.MODEL)
    is_meant = pairs.meant((pairs.marks >= ADDED) & (is_worded | is_coded))
    is_template = pairs.evidence[:, : pairs.table.width, VARIANT] > 0
    is_meant |= is_template & pairs.columns(Role.TITLE) & ~pairs.is_rewritten[:, None]
    is_meant[np.ix_(pairs.is_respelt, is_worded)] = False
    is_meant |= (pairs.marks >= REPLACED) & is_coded
    return np.asarray(is_meant.any(axis=1) | pairs.has_other_code)


def _bridges(links: Rows, strengths: Doubles, apart: Rows) -> Flags:
    """The links to give up so that no chain of the rest joins a pair that must stay `apart`.

    This is Kruskal's algorithm with cannot-link constraints. Pairs of rows have shape (pairs, 2).
    """
    members = {row: {row} for row in np.union1d(links, apart).tolist()}
    barred: dict[int, set[int]] = {row: set() for row in members}
    for left, right in apart.tolist():
        barred[left].add(right)
        barred[right].add(left)
    is_bridge = np.zeros(len(links), bool)
    for at in np.argsort(-strengths, kind="stable"):
        smaller, larger = sorted((members[row] for row in links[at].tolist()), key=len)
        if smaller is larger:
            continue
        is_bridge[at] = any(not barred[row].isdisjoint(larger) for row in smaller)
        if not is_bridge[at]:
            larger |= smaller
            members.update(dict.fromkeys(smaller, larger))
    return is_bridge
