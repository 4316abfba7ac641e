import datetime as dt

import numpy as np
import polars as pl
import pytest

import burnish
from burnish.messages import Face, speaking_to
from burnish.model.charts import short_names
from burnish.model.options import Stakes
from burnish.model.sections.values import group_words
from burnish.report.page import Chart, Table
from burnish.schema.column_type import ColumnType
from burnish.scoring.subgroups import Subgroup

QUICK = {"trials": 1, "models": "linear"}


def sections(page):
    return {str(section.heading): section.blocks for section in page.sections}


@pytest.fixture(scope="module")
def churn():
    """In the west, leaving is a coin toss."""
    rng = np.random.default_rng(0)
    calls, region = rng.integers(0, 9, 900), rng.choice(["east", "south", "west"], 900)
    left = np.where(region == "west", rng.random(900) < 0.4, calls + rng.normal(0, 0.5, 900) > 6)
    bill = rng.uniform(20, 90, 900).round(1)
    return pl.DataFrame(
        {"calls": calls, "region": region, "bill": bill, "left": np.where(left, "Yes", "No")}
    )


@pytest.fixture(scope="module")
def model(churn, tmp_path_factory):
    burnish.fit(churn, "left", **QUICK).save(path := tmp_path_factory.mktemp("m") / "m.burnish")
    return burnish.load(path)


def test_the_report_opens_with_three_sentences_that_name_no_option(model):
    with speaking_to(Face.PAGE):
        [bullets] = model.page().sections[0].blocks
        quality, drivers, weakness = map(str, bullets.items)
    assert "times as many as picking at random" in quality
    assert drivers.startswith('It relies most on "calls"')
    assert weakness.startswith("It errs more where region is west")


def test_a_saved_model_shows_profit_from_its_held_out_rows(model, churn, tmp_path):
    text, chart, *_ = sections(model.page(Stakes(gain=100, cost=40)))["Which rows to act on"]
    everyone = 100 * (churn["left"] == "Yes").sum() - 40 * 900
    assert chart.traces[0]["y"][-1] == everyone
    assert chart.traces[2]["y"][0] > everyone + 5000
    assert f"against {everyone:,} for acting on them all" in str(text.text)
    model.report(tmp_path / "r.html", gain=100, cost=40)
    assert "At a gain of 100 and a cost of 40" in (tmp_path / "r.html").read_text("utf-8")


def test_a_model_explains_made_up_rows_and_a_run_its_own(model, churn, tmp_path):
    assert "made up" in str(sections(model.page())["A few rows explained"][0].text)
    run = burnish.run(churn, "left", out=tmp_path, **QUICK)
    [table] = [b for b in sections(run.page())["A few rows explained"] if isinstance(b, Table)]
    number, chance, *_ = table.rows[0]
    assert chance == f"{run.model.predict_proba(churn[int(number) - 2])[0, 1]:.1%}"


def test_long_class_labels_leave_the_confusion_matrix_its_room(churn):
    labels = {"Yes": "已经离开并且不再使用本公司任何服务的客户" * 2, "No": "stayed " * 20}
    model = burnish.fit(churn.with_columns(pl.col("left").replace(labels)), "left", **QUICK)
    blocks = sections(model.page())["Where it errs"]
    cells = next(block for block in blocks if isinstance(block, Chart)).traces[0]
    assert cells["x"] == ["1", "2"]
    assert cells["y"] == ["1. stayed stayed stayed st…", "2. 已经离开并且不再使用本…"]
    assert short_names(["a" * 30, "a" * 31]) == [f"{n}. {'a' * 23}…" for n in (1, 2)]


@pytest.mark.parametrize(
    ("group", "unit", "words"),
    [
        (Subgroup("x", "band", low=0.05, high=0.125), "%", "x is at least 5% and under 12.5%"),
        (Subgroup("x", "band", high=-20.0), "$", "x is under -$20"),
        (Subgroup("x", "band", low="2024-01-05"), "", "x is 2024-01-05 or later"),
        (Subgroup("x", "value", 3.0), "kg", "x is 3 kg"),
    ],
)
def test_a_group_is_named_in_its_own_units(group, unit, words):
    assert str(group_words(group, {"x": ColumnType("number", unit)})) == words


def odd_columns(n_rows):
    rng = np.random.default_rng(0)
    steps = rng.integers(0, 1000, n_rows).tolist()
    return {
        "truth": [None if step % 7 == 0 else step > 500 for step in steps],
        "time": [dt.time(step // 50, step % 50) for step in steps],
        "moment": pl.Series(
            [dt.datetime(2024, 1, 1) + dt.timedelta(hours=step) for step in steps]
        ).dt.replace_time_zone("UTC"),
        "stamp": [1.7e9 + step for step in steps],
        "mostly blank": [step if step > 800 else None for step in steps],
        "noted": [f"{step} kg" if step > 100 else "to be weighed" for step in steps],
        "tiny": [step * 1e-12 for step in steps],
    }, np.array(steps) + rng.normal(0, 150, n_rows)


@pytest.mark.parametrize("n_rows", [14, 300])
@pytest.mark.parametrize("name", odd_columns(1)[0])
def test_any_kind_of_column_alone_is_explained_and_reported(name, n_rows, tmp_path):
    columns, target = odd_columns(n_rows)
    table = pl.DataFrame({"x": columns[name], "y": target})
    run = burnish.run(table, "y", out=tmp_path, keep="x", gain=1, cost=500, **QUICK)
    reasons = run.model.explain(table)
    assert reasons.base + reasons.contributions["x"].to_numpy() == pytest.approx(reasons.prediction)
    assert "A few rows explained" in sections(run.model.page())
    evaluation = burnish.evaluate(run.model, table, by="x")
    assert evaluation.groups["rows"].sum() == n_rows
    evaluation.report(tmp_path / "e.html")
