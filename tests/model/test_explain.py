import datetime as dt
import logging
import math
import zipfile
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import burnish
from burnish.files.source import Source
from burnish.model.explain.effects import cells_at, column_effect
from burnish.model.explain.explainer import Fit
from burnish.model.explain.tree_shap import Boxes
from burnish.model.explain.wording import effects_of, facts_of, fit_warnings
from burnish.trees.tree import TrainingSet, TreeParams, draw_seeds

GOLDEN = Path(__file__).parent / "golden"
QUICK = {"trials": 1, "models": "linear"}
FILLERS = [
    "red",
    "blue",
    "green",
    "small",
    "large",
    "near",
    "far",
    "old",
    "new",
    "plain",
    "bright",
    "dark",
]


def shops(seed, n_rows=500):
    """Sales rise by 2 for each m², by 40 in York, and by 60 with the word "corner"."""
    rng = np.random.default_rng(seed)
    area, town = rng.uniform(20, 120, n_rows).round(2), rng.choice(["York", "Bath"], n_rows)
    is_corner = rng.random(n_rows) < 0.3
    words = [" ".join(rng.choice(FILLERS, 4)) + " corner" * int(each) for each in is_corner]
    days = rng.integers(0, 600, n_rows).tolist()
    return pl.DataFrame(
        {
            "area": [f"{each} m²" for each in area],
            "town": town,
            "remark": words,
            "opened": [dt.date(2022, 1, 1) + dt.timedelta(each) for each in days],
            "sales": 2 * area + 40 * (town == "York") + 60 * is_corner + rng.normal(0, 2, n_rows),
        }
    )


@pytest.fixture(scope="module")
def model():
    return burnish.fit(shops(0), "sales", keep=["area", "remark"], **QUICK)


@pytest.fixture(scope="module")
def grades():
    grade = np.array(list("CBA"))[np.digitize(shops(0)["sales"], [150, 210])]
    return burnish.fit(shops(0).select("area", "town", grade=grade), "grade", keep="area", **QUICK)


def test_the_trees_shapley_values_are_those_of_the_definition():
    rng, owners = np.random.default_rng(0), np.int32([0, 0, 1, 2, 3])
    inputs = np.float32(rng.normal(size=(400, 5)))
    target = inputs[:, 0] * inputs[:, 2] + inputs[:, 1] * inputs[:, 3] * inputs[:, 4]
    inputs[rng.random(inputs.shape) < 0.1] = np.nan
    training = TrainingSet.of(inputs, target, 0, 1)
    trees = training.grow(np.ones((1, 400)), TreeParams(depth=6), draw_seeds(rng, 1))
    forest, background, row = training.forest([trees]), inputs[:5], inputs[9]
    places = np.array(list(product(range(5), repeat=4)))[:, owners]
    mixtures = np.take_along_axis(background, places, axis=0)

    def worth(known):
        return forest.predict(np.where(np.isin(owners, known), row, mixtures)).mean()

    expected = [
        sum(
            (worth([*known, column]) - worth(known)) / (4 * math.comb(3, size))
            for size in range(4)
            for known in combinations(set(range(4)) - {column}, size)
        )
        for column in range(4)
    ]
    boxes = Boxes.of(forest, owners, owners.max() + 1, background)
    assert boxes.shapley_values(row[None], np.zeros(1, int))[0] == pytest.approx(expected, abs=1e-4)
    assert boxes.mean + forest.base == pytest.approx(worth([]), abs=1e-5)


def test_each_column_gets_what_it_truly_adds(model):
    rows = shops(1, 200)
    reasons = model.explain(rows)
    shares = reasons.contributions
    assert reasons.base + shares.to_numpy().sum(axis=1) == pytest.approx(model.predict(rows))
    truths = {
        "area": 2 * pl.col("area").str.strip_suffix(" m²").cast(float),
        "town": 40 * (pl.col("town") == "York").cast(float),
        "remark": 60 * pl.col("remark").str.contains("corner").cast(float),
        "opened": 0 * pl.col("sales"),
    }
    for name, added in truths.items():
        truth = rows.select(added).to_series() - shops(0).select(added.mean()).item()
        assert (shares[name] - truth).abs().mean() < 3, name
    assert reasons.fidelity > 0.98
    assert reasons.warnings == ()


def test_a_row_has_the_same_reasons_alone_and_after_saving(model, tmp_path):
    rows = shops(1, 30)
    model.save(tmp_path / "m.burnish")
    alone = burnish.load(tmp_path / "m.burnish").explain(rows.row(7, named=True))
    together = model.explain(rows).contributions.row(7)
    assert alone.contributions.row(0) == pytest.approx(together, rel=1e-3, abs=1e-3)


def test_a_value_far_beyond_the_background_is_its_own_reason(model):
    row = shops(1, 1).with_columns(area=pl.lit("160 m²"))
    ordinary = row.with_columns(area=pl.lit("110 m²"))
    far, near = (model.explain(each).contributions for each in (row, ordinary))
    rise = model.predict(row)[0] - model.predict(ordinary)[0]
    assert far["area"][0] - near["area"][0] == pytest.approx(rise, rel=0.15)


def test_of_many_classes_the_predicted_one_is_explained_unless_another_is_named(grades):
    rows = shops(1, 50)
    chances, reasons = grades.predict_proba(rows), grades.explain(rows)
    assert reasons.of.tolist() == grades.predict(rows).tolist()
    assert reasons.prediction == pytest.approx(chances.max(axis=1))
    named = grades.explain(rows, of="b")
    assert named.base + named.contributions.to_numpy().sum(axis=1) == pytest.approx(chances[:, 1])
    with pytest.raises(burnish.BurnishError, match='no class "Z"'):
        grades.explain(rows, of="Z")


def test_pandas_comes_back_with_its_index(model):
    rows = pd.DataFrame(shops(1, 3).to_dicts(), index=[7, 8, 9])
    reasons = model.explain(rows)
    assert reasons.contributions.index.tolist() == reasons.words(1).index.tolist() == [7, 8, 9]


def test_reasons_are_plain_words_with_cells_as_typed(model):
    row = {"area": "119.5 m²", "town": "YORK", "remark": None, "opened": "2022-05-01"}
    first, *others = model.explain(row).words(3).row(0)[:3]
    assert first.startswith("area is 119.5 m² (+")
    assert sorted(each.partition(" (")[0] for each in others) == ["remark is blank", "town is York"]
    assert effects_of([0.213, -0.011], True) == ["+21 points", "-1.1 points"]
    assert effects_of([12_345.6, -0.04567], False) == ["+12,300", "-0.0457"]
    assert facts_of(pl.Series("x", ["a\n" * 50]))[0] == "x is " + "a " * 19 + "a…"


def test_a_model_that_the_trees_cannot_follow_is_said_to_fit_poorly(model, monkeypatch, caplog):
    monkeypatch.setattr("burnish.model.explain.surrogate.N_TREES", 1)
    with caplog.at_level(logging.WARNING):
        reasons = model.with_background(shops(2, 100)).explain(shops(1, 100))
    assert "fit this model poorly" in caplog.text
    assert reasons.base + reasons.contributions.sum_horizontal().to_numpy() == pytest.approx(
        reasons.prediction
    )
    assert "2 rows are rough" in str(*fit_warnings(Fit(5, 2, 1, 1, 1)))


def test_a_model_of_format_1_is_explained_against_rows_that_are_given(tmp_path):
    old = burnish.load(GOLDEN / "price.burnish")
    rows = pl.concat([pl.read_csv(GOLDEN / "rows.csv", infer_schema=False)] * 3)
    with pytest.raises(burnish.BurnishError, match="background="):
        old.explain(rows[0])
    against_each_other = old.explain(rows)
    assert "compare it with the others" in str(against_each_other.warnings[0])
    old.with_background(rows).save(tmp_path / "m.burnish")
    for reasons in (
        old.explain(rows[0], background=rows),
        burnish.load(tmp_path / "m.burnish").explain(rows[0]),
    ):
        assert reasons.contributions.row(0) == pytest.approx(
            against_each_other.contributions.row(0), rel=1e-3
        )


def test_the_background_holds_no_value_that_only_one_row_has(model):
    table = model.recipe.apply(model.load_rows(Source(shops(0)))).table
    points = model.explainer.space.points(table)
    for coordinate in np.setdiff1d(range(points.shape[1]), model.explainer.space.categories):
        values, counts = np.unique(points[:, coordinate], return_counts=True)
        if (values != values.round()).any():  # a mean of whole numbers is often one of them
            kept = np.isin(values[counts == 1], model.background.quantiles[:, coordinate])
            assert kept.sum() <= 0.02 * len(values)
            assert values[-1] not in model.background.quantiles[:, coordinate] or counts[-1] > 1


def test_the_background_keeps_how_columns_move_together():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    table = pl.DataFrame({"a": x, "b": -x + rng.normal(0, 0.3, 400), "y": x + rng.normal(size=400)})
    background = burnish.fit(table, "y", **QUICK).background
    assert np.corrcoef(background.lifelike(2000, rng).T)[0, 1] < -0.9
    assert abs(np.corrcoef(background.independent(2000, rng).T)[0, 1]) < 0.1


def test_a_background_that_is_not_the_models_is_refused(model, tmp_path):
    model.save(path := tmp_path / "m.burnish")
    with zipfile.ZipFile(path) as saved:
        members = {name: saved.read(name) for name in saved.namelist()}
    swapped = (
        members["model.json"].replace(b'"quantiles"', b"@").replace(b'"loadings"', b'"quantiles"')
    )
    with zipfile.ZipFile(path, "w") as altered:
        for name, content in (
            members | {"model.json": swapped.replace(b"@", b'"loadings"')}
        ).items():
            altered.writestr(name, content)
    with pytest.raises(burnish.BurnishError, match="background does not fit"):
        burnish.load(path)


def test_an_effect_is_in_the_columns_own_units(model):
    space, place = model.explainer.space, model.columns.index
    area = column_effect(space, model.background, place("area"))
    assert np.polyfit(area.cells, area.predictions[:, 0], 1)[0] == pytest.approx(2, rel=0.1)
    town = column_effect(space, model.background, place("town"))
    heights = dict(zip(town.cells, town.predictions[:, 0], strict=True))
    assert heights["York"] - heights["Bath"] == pytest.approx(40, rel=0.1)
    assert column_effect(space, model.background, place("remark")) is None
    days = cells_at(space, model.background.quantiles, place("opened"))
    assert dt.date(2022, 1, 1) <= days.min() < days.max() <= dt.date(2023, 9, 1)


def test_a_wide_tables_reasons_go_to_the_few_columns_that_matter(monkeypatch):
    monkeypatch.setattr("burnish.model.explain.surrogate.MOST_INPUTS", 3)
    rng = np.random.default_rng(0)
    table = pl.DataFrame(rng.normal(size=(600, 12)).round(2), [f"x{k}" for k in range(12)])
    rows = table.with_columns(y=3 * pl.col("x2") + 2 * pl.col("x5") ** 2)
    model = burnish.fit(rows, "y", trials=1, models="lightgbm")
    reasons = model.explain(table)
    sizes = reasons.contributions.select(pl.all().abs().mean()).row(0, named=True)
    assert set(sorted(sizes, key=sizes.get)[-2:]) == {"x2", "x5"}
    assert reasons.fidelity > 0.9
    totals = reasons.base + reasons.contributions.to_numpy().sum(axis=1)
    assert totals == pytest.approx(reasons.prediction)
