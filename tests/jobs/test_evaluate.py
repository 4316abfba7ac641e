import json

import numpy as np
import polars as pl
import pytest

import burnish

QUICK = {"trials": 1, "models": "linear"}


def wards(seed, n_wards=30):
    rng, ward = np.random.default_rng(seed), np.arange(n_wards * 20) // 20
    x = rng.normal(size=len(ward))
    y = x + rng.normal(size=n_wards)[ward] + rng.normal(0, 0.1, len(ward))
    return pl.DataFrame({"ward": ward + 100 * seed, "x": x, "y": y})


def test_a_saved_model_remembers_that_the_rows_of_a_group_are_alike(tmp_path):
    burnish.fit(wards(0), "y", group="ward", **QUICK).save(saved := tmp_path / "m.burnish")
    grouped, apart = (burnish.evaluate(saved, rows) for rows in (wards(1), wards(1).drop("ward")))
    assert grouped.score.value - grouped.score.low > 3 * (apart.score.value - apart.score.low)
    assert "interval may be too narrow" in apart.notes[0]


@pytest.mark.parametrize("cuts", [[1], [-0.5, 0.5]], ids=["binary", "multiclass"])
@pytest.mark.parametrize("metric", ["f1", "auc", "balanced_accuracy"])
def test_one_row_with_a_new_label_barely_moves_the_score(metric, cuts):
    table = wards(0).select("x", y=np.array(["a", "b", "c"])[np.digitize(wards(0)["y"], cuts)])
    model = burnish.fit(table, "y", metric=metric, **QUICK)
    odd = pl.concat([table, pl.DataFrame({"x": [0.0], "y": ["other"]})])
    before, after = (burnish.evaluate(model, rows) for rows in (table, odd))
    assert after.score.value == pytest.approx(before.score.value, abs=0.005)
    assert 'no class "other"' in after.notes[0]


def test_another_spelling_of_a_class_is_that_class():
    table = wards(0).select(
        "x", y=pl.when(pl.col("y") > 0).then(pl.lit("Yes")).otherwise(pl.lit("No"))
    )
    model = burnish.fit(table, "y", **QUICK)
    respelt = table.with_columns(pl.col("y").replace({"Yes": "Y", "No": "no"}))
    assert burnish.evaluate(model, respelt).score == burnish.evaluate(model, table).score


def test_groups_are_scored_by_a_column_that_the_model_does_not_read(tmp_path):
    model, rows = burnish.fit(wards(0).drop("ward"), "y", **QUICK), wards(1)
    is_male = np.arange(rows.height) % 2 == 0
    gender = np.where(is_male, "Male", "Female")
    gender[0] = "MALE"
    rows = rows.with_columns(Gender=gender, y=pl.col("y") + 4 * is_male)
    evaluation = burnish.evaluate(model, rows, by="gender")
    female, male = evaluation.groups.to_dicts()
    assert (male["group"], male["rows"], male["clearly_worse"]) == ("Gender is Male", 300, True)
    assert male["score"] == pytest.approx(burnish.evaluate(model, rows.filter(is_male)).score.value)
    assert female["low"] < female["score"] < female["high"] < male["low"]
    assert not female["clearly_worse"]
    with pytest.raises(burnish.BurnishError, match='Did you mean "Gender"'):
        burnish.evaluate(model, rows, by="Gendr")


def test_two_models_are_compared_whatever_their_classes_are_called(cli, tmp_path):
    def labelled(seed, yes, no):
        return wards(seed).with_columns(y=np.where(wards(seed)["y"] > 0, yes, no))

    burnish.fit(labelled(0, "Yes", "No").drop("ward"), "y", **QUICK).save(
        new := tmp_path / "new.burnish"
    )
    respelt = burnish.fit(labelled(0, "是", "否").drop("ward"), "y", **QUICK)
    blind = burnish.fit(labelled(0, "Yes", "No").drop("x"), "y", keep="ward", **QUICK)
    blind.save(old := tmp_path / "old.burnish")
    labelled(1, "Yes", "No").write_csv(rows := tmp_path / "rows.csv")
    assert burnish.evaluate(new, rows, against=respelt).comparison.difference == pytest.approx(
        0, abs=0.01
    )
    done = cli("evaluate", new, rows, "--against", old, "--json", "--out", tmp_path / "e.html")
    assert json.loads(done.out)["comparison"]["verdict"] == "better"
    assert cli("evaluate", new, rows, "--against", old, "--out", old).code == 2
    with pytest.raises(burnish.BurnishError, match="cannot be compared"):
        burnish.evaluate(new, rows, against=burnish.fit(wards(0), "y", **QUICK))


def test_the_rows_of_training_are_said_to_flatter(tmp_path):
    wards(0).write_csv(rows := tmp_path / "rows.csv")
    [opening] = burnish.evaluate(burnish.fit(rows, "y", **QUICK), rows).page().sections[0].blocks
    assert "flatters" in str(opening.items[1])
