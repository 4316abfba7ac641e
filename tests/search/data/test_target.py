import numpy as np
import polars as pl
import pytest

from burnish.files.raw import RawTable
from burnish.search.data.target import read_target
from burnish.search.options import SearchOptions


def target_of(cells, name="y", **options):
    cells = pl.Series(name, cells)
    return read_target(cells, RawTable(cells.to_frame(), "table"), SearchOptions(**options))


@pytest.mark.parametrize(
    ("cells", "classes", "rows"),
    [
        (["是", "否", None, "否", "是"] * 10, ("否", "是"), 40),
        (["5A", "4A", "\\N", "None", "4A"] * 10, ("4A", "5A", "None"), 40),
        (["yes", "no"] * 20 + ["#DIV/0!", "#REF!"] * 3, ("no", "yes"), 40),
        (["Yes", "Yes", "yes", "Y", "No", "No", "FALSE"] * 10, ("No", "Yes"), 70),
        (["Gold", "Gold", "GOLD", "Silver", "Ｓilver", "Silver"] * 5, ("Gold", "Silver"), 30),
        (["AA", "Aa", "Aa", "aa"] * 10, ("AA", "Aa", "aa"), 40),
        (["Yes", "No"] * 50 + ["see note"], ("No", "Yes"), 100),
        ([0, 1] * 50 + [9], (0, 1), 100),
        (["a", "b"] * 10 + ["c"], ("a", "b", "c"), 21),
        (["x", None, None] * 10, ("(blank)", "x"), 30),
        ([1, None, None] * 10, ("(blank)", "1"), 30),
        ([1, 2, 3, 2, 1] * 10, (1, 2, 3), 50),
        ([0, 1, 2, 3, 4] * 10, (0, 1, 2, 3, 4), 50),
        (np.repeat([1, 2, 3, 4, 5], [70, 15, 60, 9, 40]), (1, 2, 3, 4, 5), 194),
    ],
)
def test_classes_are_counted_as_a_person_would(cells, classes, rows):
    target = target_of(cells)
    assert (target.spec.classes, len(target.rows)) == (classes, rows)


def test_every_label_is_a_class_on_request():
    assert len(target_of(["Yes", "No"] * 50 + ["Maybe"], task="multiclass").spec.classes) == 3


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        ([f"{k},25,000" for k in range(1, 31)] + ["Ask For Price"] * 20, 125_000),
        ([f"{k}k-{k + 5}k" for k in range(5, 25)], 7500),
        (np.repeat([0, 1, 2, 3, 4], [60, 25, 10, 3, 2]), 0),
        (np.repeat([3, 4, 5, 6, 7, 8], [2, 9, 68, 63, 20, 2]), 3),
    ],
)
def test_amounts_counts_and_ratings_are_numbers(cells, first):
    target = target_of(cells)
    assert (target.spec.task, target.y[0]) == ("regression", first)


@pytest.mark.parametrize(
    ("shift", "bounded"),
    [(0, [0, 5]), (-3, [-5, 5]), (-9.5, [-5, 0]), (7, [3, 5]), (-99, [-40, -40])],
)
def test_predictions_keep_the_targets_sign_and_its_distance_from_zero(shift, bounded):
    spec = target_of(np.arange(20) / 2 + shift).spec
    standardised = (np.array([-5.0, 5.0]) - spec.centre) / spec.spread
    assert spec.restore(standardised) == pytest.approx(bounded)


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [(1, 0, 1), (1, 2, 2), ("Yes", "No", "Yes"), ("ok", "fraud", "fraud"), ("x", None, "x")],
)
def test_the_positive_class_says_yes_or_is_the_rarer(common, rare, positive):
    spec = target_of([common, common, rare] * 10).spec
    assert spec.classes[spec.positive] == positive


@pytest.mark.parametrize(
    ("name", "is_count"),
    [
        *(
            (name, True)
            for name in ("Quantity", "order_qty", "NumOfKids", "StarRating", "购买数量")
        ),
        *((name, False) for name in ("Country", "account", "digit", "cluster_num", "类别")),
    ],
)
def test_a_header_can_say_that_evenly_spread_numbers_are_counts(name, is_count):
    target = target_of(np.arange(100) % 10 + 1, name)
    assert target.spec.task == ("regression" if is_count else "multiclass")
