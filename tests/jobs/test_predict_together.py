import numpy as np
import polars as pl
import pytest

import burnish
from burnish.errors import BurnishError
from burnish.jobs.predict.options import PredictOptions
from burnish.jobs.predict.together import predict_together
from burnish.model.model import Model
from burnish.model.options import Stakes

ROW = {"area": "80.5", "plot": "1,234.5", "day": "3/14/2024", "zip": "00501", "town": "York"}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    area, plot = rng.uniform(1, 2000, (2, 300)).round(1)
    month, day = rng.integers(1, 13, 300), rng.integers(1, 29, 300)
    code, town = rng.choice(["00501", "02134", "90210"], 300), rng.choice(["York", "Bath"], 300)
    price = area + plot + 200 * month + 900 * (code == "00501") + 500 * (town == "York")
    columns = {
        "area": [f"{each:,}" for each in area],
        "plot": [f"{each:,}" for each in plot],
        "day": [f"{m}/{d}/2024" for m, d in zip(month, day, strict=True)],
        "zip": code,
        "town": town,
    }
    return pl.DataFrame(columns | {"price": price + rng.normal(0, 400, 300)})


@pytest.fixture(scope="module")
def model(table):
    return burnish.fit(table, "price", trials=1, models=["linear"], keep=list(ROW))


def together(model, callers):
    return predict_together(model, callers, PredictOptions(), Stakes())


def alone(model, rows):
    return list(map(pytest.approx, burnish.predict(model, rows).table.drop(*rows[0]).to_dicts()))


@pytest.mark.parametrize(
    "odd",
    [
        {"area": "2,5", "plot": "1.234"},
        {"day": "25/3/2024"},
        {"day": 45000},
        {"zip": 501},
        {"area": "many"},
        {"area": 1e12},
        {"area": None},
        {"town": "Leeds"},
    ],
    ids=str,
)
@pytest.mark.parametrize("others", [1, 40])
def test_each_caller_is_answered_as_if_alone(model, odd, others):
    usual = [ROW, ROW | {"plot": "1,234", "day": "3/4/2024"}]
    *first, last = together(model, [usual] * others + [[ROW | odd]])
    assert first == [alone(model, usual)] * others
    assert last == alone(model, [ROW | odd])


def test_unreadable_and_drifted_cells_cost_no_further_call(model, monkeypatch):
    calls, predict_raw = [], Model.predict_raw
    monkeypatch.setattr(Model, "predict_raw", lambda *a: calls.append(1) or predict_raw(*a))
    rows = [ROW, ROW | {"area": "many"}, ROW | {"area": 1e12}]
    answers = together(model, [[{k.upper(): v for k, v in row.items()}] for row in rows * 9])
    assert len(calls) == 1
    assert [answer.get("drift") for [answer] in answers[:3]] == [None, "area", "area"]


def test_one_callers_error_is_its_own(model):
    good, bad = together(model, [[ROW], [ROW, 7]])
    assert good == alone(model, [ROW])
    assert isinstance(bad, BurnishError)


def test_no_cell_is_filled_down_from_another_caller(table):
    model = burnish.fit(table, "price", trials=1, models=["linear"], fill_down=["town"])
    blank = [ROW | {"town": None}]
    assert together(model, [[ROW], blank])[1] == alone(model, blank)
