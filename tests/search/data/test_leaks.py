import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_iris, make_regression

from burnish.features.extraction import learn_extraction
from burnish.search.data.leaks import find_leaks

ROWS = 600
RNG = np.random.default_rng(0)
X, NOISE, CHANCE = RNG.normal(size=(ROWS, 3)), RNG.normal(size=ROWS), RNG.random(ROWS)
AMOUNT = np.exp(5 + X[:, 0] + NOISE).round(2)
LEFT = np.int64(X[:, 0] + NOISE > 1)


def search_for_leaks(y, others=X, **columns):
    added = (pl.Series(name, cells, nan_to_null=True) for name, cells in columns.items())
    table = pl.DataFrame(others).with_columns(added)
    extraction = learn_extraction(table)
    classes, labels = np.unique(y, return_inverse=True) if y.dtype.kind == "i" else ((), y)
    matrix, groups = extraction(table).matrix, np.arange(len(y))
    return find_leaks(table, extraction, matrix, labels, groups, tuple(classes))


def leaks(y, others=X, **columns):
    return sorted(search_for_leaks(y, others, **columns).columns)


@pytest.mark.parametrize(
    "leak",
    [
        (1.2 * AMOUNT).round(2),
        np.log(AMOUNT),
        (-AMOUNT).round(),
        np.where(CHANCE < 0.02, 0, 1.2 * AMOUNT),
        np.where(CHANCE < 0.7, np.nan, 1.2 * AMOUNT),
    ],
    ids=["tax", "log", "rounded", "a few zeros", "mostly blank"],
)
def test_any_steady_function_of_a_numeric_target_leaks(leak):
    assert leaks(AMOUNT, leak=leak) == ["leak"]


def test_last_years_figure_stays_and_is_pointed_out():
    found = search_for_leaks(AMOUNT, last_year=AMOUNT * np.exp(0.03 * X[:, 1]))
    assert (found.columns, found.near) == ({}, ["last_year"])


def test_the_parts_of_a_sum_or_a_difference_leak_together():
    part = (CHANCE * AMOUNT).round(2)
    assert leaks(AMOUNT, a=part, b=np.where(X[:, 1] > 2.3, np.nan, AMOUNT - part)) == ["a", "b"]
    cost = 5000 * CHANCE
    assert leaks(AMOUNT, cost=cost, revenue=cost + AMOUNT) == ["cost", "revenue"]


def test_of_a_product_only_the_derived_factor_leaks():
    area = (30 + 100 * CHANCE).round()
    price = (area * AMOUNT).round(-1) + 1000
    found = search_for_leaks(price, area=area, unit_price=(price / area).round(2)).columns
    assert {name: why.partners for name, why in found.items()} == {"unit_price": ("area",)}


@pytest.mark.parametrize(
    "leak",
    [
        5 - LEFT,
        LEFT * (1 + CHANCE),
        np.where(LEFT, CHANCE, np.nan),
        np.where(LEFT & (CHANCE > 0.3), X[:, 1], np.nan),
    ],
    ids=["relabelled", "a refund", "filled in afterwards", "often filled in afterwards"],
)
def test_a_column_known_only_after_the_class_leaks(leak):
    assert leaks(LEFT, leak=leak) == ["leak"]


def test_gaps_that_are_merely_commoner_in_one_class_are_no_leak():
    assert leaks(LEFT, cabin=np.where(CHANCE < 0.2 + 0.6 * LEFT, X[:, 1], np.nan)) == []


def test_easy_problems_keep_their_columns():
    flowers, species = load_iris(return_X_y=True)
    assert leaks(species, flowers) == []
    assert leaks(np.int64(species == 0), flowers) == []
    assert leaks(species, flowers, code=species) == ["code"]
    assert leaks(3 * X[:, 0] + 0.1 * NOISE) == []
    assert leaks(X.sum(axis=1)) == []
    matrix, y = make_regression(200, 8, n_informative=3, random_state=0)
    assert leaks(y, matrix) == []


@pytest.mark.parametrize("kind", [float, int], ids=["a number", "classes"])
def test_every_column_that_completes_a_formula_is_left_out(kind):
    quantity, price = np.ceil(10 * CHANCE), (50 + 9 * X[:, 0]).round(1)
    net = quantity * price
    columns = {"price": price, "total": (1.05 * net).round(4), "tax": (0.05 * net).round(4)}
    assert leaks(quantity.astype(kind), X[:, 1:], **columns) == ["tax", "total"]
