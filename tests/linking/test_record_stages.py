from datetime import date
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import linkage

from burnish.linking.records import compare as kinds
from burnish.linking.records.candidates import candidate_pairs
from burnish.linking.records.linkage import average_linkage, entity_chances, joining_nodes
from burnish.linking.records.odds import merge_chances
from burnish.linking.records.roles import Role, roles_of
from burnish.linking.records.tokens import tokenize


def evidence(first, second):
    records = tokenize(pl.DataFrame({"a": [first, second, *"uvwxyz"]}))
    return kinds.compare(records, np.int32([0]), np.int32([1]))[0][0, 0].astype(int)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("margaret okafor", "okafor margret"),
        ("hartley street", "hartleystreet"),
        ("m kearns", "michael kearns"),
        ("george", "geo4ge"),
        ("张伟", "张玮"),
        ("建国路88号", "朝阳区建国路88号"),
    ],
)
def test_another_way_to_write_a_cell_is_mostly_shared(first, second):
    found = evidence(first, second)
    assert found[kinds.SHARED] > 3 * found[kinds.CONFLICT]
    assert not found[[kinds.OTHER_WORD, kinds.OTHER_NUMBER, kinds.VARIANT]].any()


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("constance sage", "frederick sage", kinds.OTHER_WORD),
        ("8 bay road block 8", "8 bay road block 6", kinds.OTHER_NUMBER),
        ("48.53", "48.54", kinds.OTHER_NUMBER),
        ("slim case for laptop pink", "slim case for laptop clear", kinds.VARIANT),
        ("mill lane", "mill lane leeds", kinds.EXTRA),
    ],
)
def test_each_kind_of_difference_is_told(first, second, kind):
    assert evidence(first, second)[kind] > 0


def test_words_that_moved_to_another_column_are_shared():
    records = tokenize(pl.DataFrame({"a": ["jack", "brown"], "b": ["brown", "jack"]}))
    found = kinds.compare(records, np.int32([0]), np.int32([1]))[0][0]
    assert (found[:, kinds.SHARED] > 5 * found[:, kinds.CONFLICT].astype(int)).all()


def test_blocking_finds_partners_that_share_only_common_words():
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 20, (5000, 6))
    again = cells[:200].copy()
    again[np.arange(200), rng.integers(0, 6, 200)] = 0
    table = pl.DataFrame(np.r_[cells, again] + 100 * np.arange(6)).cast(pl.String)
    left, right = candidate_pairs(tokenize(table), None)
    assert np.sum(right - left == 5000) >= 195


def test_on_a_full_graph_the_linkage_is_scipy_s():
    distances = np.random.default_rng(0).random(12 * 11 // 2)
    left, right = np.int32(list(combinations(range(12), 2))).T
    tree = average_linkage(12, left, right, -distances, least=-9)
    assert np.sort(-tree.height[12:]) == pytest.approx(linkage(distances, "average")[:, 2])


def test_a_cluster_s_chance_is_its_share_of_the_odds_of_every_cut():
    left, right = np.int32([0, 0, 1]), np.int32([1, 2, 2])
    tree = average_linkage(4, left, right, np.array([2.0, 1.0, 1.0]), least=0)
    # The cuts: 0|1|2 has odds 1, 01|2 has 3, and 012 has 4.
    exactly, within = entity_chances(tree, np.log([1, 1, 1, 1, 3, 4]))
    assert exactly == pytest.approx(np.array([1, 1, 4, 8, 3, 4]) / 8)
    assert within[4:] == pytest.approx([7 / 8, 4 / 8])
    assert joining_nodes(tree, np.int32([0, 1, 2]), np.int32([1, 2, 3])).tolist() == [4, 5, -1]


@pytest.mark.parametrize(("n_relatives", "n_weak_merged"), [(0, 100), (2000, 0)])
def test_weak_pairs_merge_only_as_the_tail_of_the_duplicates(n_relatives, n_weak_merged):
    duplicates = np.random.default_rng(0).normal(0.8, 0.5, 3000).clip(-0.2)
    similarity = np.r_[np.full(100, -0.55), duplicates, np.linspace(-0.9, -0.3, n_relatives)]
    left = 2 * np.arange(len(similarity), dtype=np.int32)
    tree = average_linkage(4 * len(left), left, left + 1, similarity, least=-1)
    chances = merge_chances(tree)[joining_nodes(tree, left, left + 1)]
    assert (chances[:100] > 0.5).sum() == n_weak_merged


def test_roles_come_from_names_and_cells():
    rows = range(60)
    table = pl.DataFrame({
        "Ref": [f"C{n:03}" for n in rows],
        "Surname": [f"name{n % 7}x" for n in rows],
        "Born": [date(1990, 1, 1 + n % 28) for n in rows],
        "Joined": [date(2024, 1, 1 + n % 27) for n in rows],
        "Home address": [f"{n % 31} Mill Lane" for n in rows],
        "Team": [n % 4 for n in rows],
        "League": [n % 2 for n in rows],
    })  # fmt: skip
    assert list(roles_of(table).values()) == [
        Role.SERIAL,
        Role.IDENTIFYING,
        Role.PLAIN,
        Role.CHANGING,
        Role.HOME,
        Role.PLAIN,
        Role.IMPLIED,
    ]
    assert roles_of(table.select("Team", "Joined"))["Joined"] == Role.MEASURE
