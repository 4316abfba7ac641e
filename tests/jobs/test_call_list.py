import io
import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import burnish
from burnish.jobs.predict import batches

EXAMPLES = Path(__file__).parents[2] / "examples"
CUSTOMERS = EXAMPLES / "customers.csv"
GOLDEN = Path(__file__).parents[1] / "model" / "golden"


@pytest.fixture(scope="module")
def model():
    return burnish.fit(EXAMPLES / "churn.csv", "Churn", trials=1, models="linear")


def test_a_row_is_acted_on_when_its_expected_gain_covers_the_cost(model):
    result = burnish.predict(model, CUSTOMERS, gain=200, cost=30)
    table = result.table
    expected = 200 * table["probability_Yes"] - 30
    assert table["expected_gain"].to_list() == pytest.approx(expected.to_list())
    assert table["act"].to_list() == (table["probability_Yes"] > 0.15).to_list()
    assert result.plan.expected_gain == pytest.approx(expected.clip(0).sum())
    staying = burnish.predict(model, CUSTOMERS, gain=1, of="no").table
    assert staying["expected_gain"].to_list() == pytest.approx(table["probability_No"].to_list())


def test_a_call_list_has_the_best_rows_with_their_own_reasons(model):
    rows = pd.read_csv(CUSTOMERS).set_index("Customer")
    everyone = burnish.predict(model, rows, reasons=2).table
    listed = burnish.predict(model, rows, reasons=2, top=7).table
    best = everyone.sort_values("probability_Yes", ascending=False).head(7)
    assert listed["reason_1"].to_dict() == best["reason_1"].to_dict()
    assert listed["rank"].to_dict() == dict(zip(best.index, range(1, 8), strict=True))
    assert listed["reason_1"].str.fullmatch(r".+ is .+ \(\+\d+ points\)").all()


def test_a_large_file_in_batches_gives_the_same_list(model, tmp_path, monkeypatch):
    options = {"reasons": 2, "gain": 200, "cost": 30, "top": 20}
    whole = burnish.predict(model, CUSTOMERS, **options).table
    monkeypatch.setattr(batches, "LARGE_BYTES", 1000)
    monkeypatch.setattr(batches, "BATCH_BYTES", 20_000)
    streamed = burnish.predict(model, CUSTOMERS, tmp_path / "list.csv", **options).table
    assert streamed.select("Customer", "reason_1").equals(whole.select("Customer", "reason_1"))


def test_standard_output_gets_the_table_and_nothing_else(model, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m.burnish")
    done = cli("predict", "m.burnish", CUSTOMERS, "--top", 3, "--out", "-", "--json")
    assert done.out.startswith("Customer,")
    assert pl.read_csv(io.StringIO(done.out))["rank"].to_list() == [1, 2, 3]
    assert json.loads(done.err)["rows_listed"] == 3
    assert not Path("-").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cost": 5}, "needs gain="),
        ({"gain": float("nan")}, "above zero"),
        ({"gain": 5, "cost": -1}, "zero or more"),
        ({"top": 0}, "1 or more"),
        ({"reasons": 2.5}, "whole number"),
        ({"reasons": 1, "of": "Maybe"}, 'no class "Maybe"'),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(model, options, cause):
    with pytest.raises(burnish.BurnishError, match=cause):
        burnish.predict(model, CUSTOMERS, **options)


def test_many_classes_are_ranked_only_by_a_named_one():
    old, rows = burnish.load(GOLDEN / "heating.burnish"), GOLDEN / "rows.csv"
    with pytest.raises(burnish.BurnishError, match="Give of= one of"):
        burnish.predict(old, rows, top=2)
    chances = burnish.predict(old, rows, top=2, of=old.classes[1]).table[
        f"probability_{old.classes[1]}"
    ]
    assert chances[0] == pytest.approx(old.predict_proba(rows)[:, 1].max())


def test_a_model_of_format_1_takes_a_background_that_is_never_overwritten(tmp_path):
    rows = pl.concat([pl.read_csv(GOLDEN / "rows.csv", infer_schema=False)] * 3)
    rows.write_csv(background := tmp_path / "all.csv")
    old = GOLDEN / "price.burnish"
    alone = burnish.predict(old, rows[0], reasons=1, background=background)
    with background.open("rb") as file:  # which can be read only once
        together = burnish.predict(old, file, reasons=1)
    assert alone.table["reason_1"][0] == together.table["reason_1"][0]
    assert any("compare it with the others" in note for note in together.notes)
    with pytest.raises(burnish.BurnishError):
        burnish.predict(old, rows, background, reasons=1, background=background)


def test_reasons_are_in_the_callers_language_though_a_worker_words_them(model):
    with burnish.speaking_in("zh"):
        listed = burnish.predict(model, CUSTOMERS, reasons=1).table["reason_1"]
        direct = model.explain(CUSTOMERS).words(1)["reason_1"]
    assert listed.equals(direct)
    assert not listed.str.contains("points").any()
