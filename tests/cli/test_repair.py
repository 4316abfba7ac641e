import json

import numpy as np
import polars as pl
import pytest

import burnish


@pytest.fixture
def log(tmp_path):
    values = np.sin(np.arange(400) / 20).round(3) + 5
    values[50] = -9999
    pl.DataFrame({"t": range(400), "<script>x</script>": values}).write_csv(tmp_path / "log.csv")
    return tmp_path / "log.csv"


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_repair_writes_a_table_a_ledger_and_a_report(cli, log, suffix):
    out = log.with_name(f"mended.{suffix}")
    facts = json.loads(cli("repair", log, "--out", out, "--json").out)
    assert facts["series"][0]["faults"] == {"code": 1}
    assert burnish.read(out)[50, 2] == pytest.approx(5 + np.sin(2.5), abs=0.01)
    assert pl.read_csv(facts["written"][1])["cell"].to_list() == ["B52"]
    assert "<script>x" not in log.with_name("mended.report.html").read_text("utf-8")


def test_the_summary_says_which_fill_won(cli, log):
    assert "interpolation" in cli("repair", log, "--out", log.with_name("out.csv")).out


def test_the_input_is_never_overwritten(cli, log):
    before = log.read_bytes()
    run = cli("repair", log, "--out", log)
    assert (run.code, log.read_bytes()) == (2, before)
    assert "never overwrites" in run.err
