from datetime import date

import numpy as np
import polars as pl
import pytest

import burnish
from burnish.folds import shuffled_folds
from burnish.search.structure.refit import mean_over_repeats
from burnish.search.structure.suspects import suspect_structures

QUICK = {"trials": 1, "models": "forest"}
PEOPLE, VISITS = 100, 4
WHO = np.arange(PEOPLE * VISITS) // VISITS


def visits(jitter=0.01):
    """A label of pure noise, which each patient keeps from visit to visit."""
    rng = np.random.default_rng(0)
    body = rng.normal(size=(PEOPLE, 4))[WHO] + rng.normal(0, jitter, (len(WHO), 4))
    return pl.DataFrame(body).with_columns(y=rng.integers(0, 2, PEOPLE)[WHO])


def suspects(table):
    targets = table.select("y").to_numpy().astype(np.float32)
    found = suspect_structures(table.drop("y"), targets)
    return [(each.split.kind, *each.split.columns) for each in found]


def weekly_sales(stores=25, weeks=160):
    rng = np.random.default_rng(0)
    week, store = np.indices((weeks, stores)).reshape(2, -1)
    season = rng.normal(0, 30, (52, stores))[week % 52, store]
    return pl.DataFrame(
        {
            "week": np.datetime64("2020-01-06") + 7 * week,
            "store": [f"S{number}" for number in store],
            "y": 100 * store + season + rng.normal(0, 1, len(week)),
        }
    )


@pytest.mark.parametrize(
    ("cells", "found"),
    [
        (np.random.default_rng(1).permutation(PEOPLE)[WHO] + 500, ("group", "a")),
        ([chr(0x4E00 + who) * 3 for who in WHO], ("group", "a")),
        ([f"rec_{who}_{row % VISITS}" for row, who in enumerate(WHO)], ("near copies",)),
    ],
    ids=["numbers", "names", "numbered recordings"],
)
def test_entities_are_found_whatever_their_column_is_called(cells, found):
    assert suspects(visits(jitter=5).with_columns(a=pl.Series(cells))) == [found]


def test_near_copies_are_found_by_distance_or_by_the_attributes_that_they_share():
    assert suspects(visits()) == [("near copies",)]
    rng = np.random.default_rng(1)
    fixed = {name: rng.integers(0, 40, PEOPLE)[WHO] for name in ("age", "height", "ward")}
    assert suspects(visits(jitter=5).with_columns(**fixed)) == [("near copies",)]


def test_categories_and_measures_that_repeat_are_no_entities():
    rng = np.random.default_rng(0)
    city, street = rng.integers(0, 25, 2000), rng.zipf(1.3, 2000) % 500
    area = rng.integers(30, 300, 2000)
    y = city % 5 + street % 3 + area / 50 + rng.normal(size=2000)
    table = pl.DataFrame({"city": city, "street": street, "area": area, "y": y})
    assert suspects(table.cast({"city": pl.String, "street": pl.String})) == []


def test_the_stores_of_a_panel_are_not_expected_to_be_new():
    assert suspects(weekly_sales(weeks=20)) == [("order_by", "week")]


def test_the_score_is_on_new_patients_and_the_other_stands_beside_it():
    table = visits().with_columns(patient=np.random.default_rng(1).permutation(PEOPLE)[WHO])
    model = burnish.fit(table, "y", **QUICK)
    assert model.score.value < 0.65
    assert model.summary()["shuffled_score"]["value"] > 0.95
    assert model.group == "patient"
    assert "On further rows of a known one" in model._repr_html_()


def test_patients_numbered_by_their_diagnosis_do_not_lift_the_score():
    table = visits().with_columns(patient_id=WHO, y=WHO // 10 % 2)
    assert burnish.fit(table, "y", **QUICK).score.value < 0.7


def test_group_chooses_the_strict_score_and_keep_the_plain_one():
    table = visits(jitter=5).with_columns(patient=pl.Series([f"P{who}" for who in WHO]))
    grouped = burnish.fit(table, "y", group="patient", **QUICK)
    assert grouped.score.value < 0.65
    assert grouped.summary()["shuffled_score"] is None
    assert "patient" in grouped.left_out
    assert burnish.fit(table, "y", keep="patient", **QUICK).score.value > 0.8


def test_rows_in_time_are_scored_on_later_ones_and_order_by_learns_the_latest():
    days = pl.date_range(date(2020, 1, 1), date(2021, 2, 1), eager=True)
    walk = np.random.default_rng(0).normal(size=len(days)).cumsum()
    walk[-40:] += 60
    table = pl.DataFrame({"day": days, "y": walk}).sample(fraction=1, shuffle=True, seed=0)
    found, told = (burnish.fit(table, "y", order_by=order, **QUICK) for order in (None, "day"))
    assert found.score.value > 3 * found.summary()["shuffled_score"]["value"]
    assert found.score.value == pytest.approx(told.score.value, rel=0.2)
    assert told.predict(table.sort("day")[-5:]).mean() > walk[:-40].max()


def test_a_date_that_says_nothing_leaves_the_score_alone():
    rng = np.random.default_rng(0)
    x, listed = rng.normal(size=400), np.datetime64("2021-01-01") + rng.integers(0, 700, 400)
    table = pl.DataFrame({"listed": listed, "x": x, "y": x + rng.normal(size=400)})
    assert burnish.fit(table, "y", **QUICK).summary()["validation"]["kind"] == "rows"


def test_a_forecast_is_set_against_each_series_own_past():
    def baseline(table):
        summary = burnish.fit(table, "y", order_by="week", trials=1, models="linear").summary()
        return summary["baseline_kind"], summary["baseline"]

    seasonal = weekly_sales(stores=5)
    assert baseline(seasonal) == ("same season", pytest.approx(2**0.5, rel=0.15))
    trend = seasonal.with_columns(y=pl.int_range(pl.len()) // 5 + 1000.0 * pl.col("store").rank())
    # Each of the four stretches is 20 weeks long, and is forecast from the week before it.
    assert baseline(trend) == ("last value", pytest.approx(np.mean(np.arange(1, 21) ** 2) ** 0.5))


def patients(ids):
    """Age tells the label in part, and each patient's other visits tell it wholly."""
    rng = np.random.default_rng(0)
    age = rng.normal(size=PEOPLE)
    ill = age + rng.normal(0, 0.7, PEOPLE) > 0
    ages = age[WHO] + rng.normal(0, 0.05, len(WHO))
    return pl.DataFrame({"who": ids, "age": ages, "y": ill[WHO]})


SPELT = ["".join(name) for name in np.random.default_rng(2).choice(list("abdeiklmor"), (150, 8))]


@pytest.mark.parametrize(
    "ids",
    [np.random.default_rng(1).permutation(150) + 500, np.array(SPELT)],
    ids=["number", "name"],
)
def test_a_new_patient_is_judged_by_the_other_columns_and_not_by_their_name(ids):
    model = burnish.fit(patients(ids[WHO]), "y", trials=1, models="linear")
    strangers = pl.DataFrame({"who": ids[PEOPLE:], "age": 0.5})
    assert np.ptp(model.predict_proba(strangers)[:, 1]) < 1e-6
    by_age = model.predict_proba(strangers[:2].with_columns(age=np.array([-1.5, 1.5])))[:, 1]
    assert by_age[0] < 0.3 < 0.7 < by_age[1]


def test_a_name_that_says_something_of_a_new_entity_keeps_its_words():
    names = np.array([f"{('Audi', 'Fiat')[k % 2]} {name}" for k, name in enumerate(SPELT)])
    own = np.random.default_rng(0).normal(size=PEOPLE) + 4 * (np.arange(PEOPLE) % 2)
    cars = visits(jitter=5).with_columns(car=names[WHO], y=own[WHO] + np.sin(np.arange(400)) / 9)
    model = burnish.fit(cars, "y", trials=1, models="linear")
    assert model.findings.validation.columns == ("car",)
    audi, fiat = model.predict(cars[[0, 0]].with_columns(car=names[PEOPLE : PEOPLE + 2]))
    assert fiat - audi > 2


def test_the_offsets_of_folds_do_not_disturb_a_mean_over_repeats():
    truth, groups = np.linspace(-1, 1, 60), np.arange(60)
    folds = [fold for seed in range(3) for fold in shuffled_folds(groups, 5, seed)]
    offsets = np.random.default_rng(0).normal(0, 3, len(folds))
    predicted = np.concatenate([truth[f.test] + o for f, o in zip(folds, offsets, strict=True)])
    means = mean_over_repeats(predicted[:, None], folds)[:, 0]
    assert np.ptp(means - truth) < 0.02
