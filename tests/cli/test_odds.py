import json

import polars as pl
import pytest


def test_price_prints_fair_and_offered_odds(cli):
    printed = cli("odds", "price", 0.8, "20%", "--margin", "5%").out
    assert all(figure in printed for figure in ("1.25", "1.1905", "4.7619", "5.00%", "4.76%"))


def test_an_outcome_that_is_not_offered_is_null_with_a_reason(cli):
    facts = json.loads(cli("odds", "price", 0.99, 0.01, "--json").out)
    assert facts["odds"][0] is None
    assert "near-certain" in facts["reason"]


def test_negative_american_odds_are_not_options(cli):
    facts = json.loads(cli("odds", "implied", -400, "+400", "--format", "american", "--json").out)
    assert facts["probability"] == pytest.approx([0.8, 0.2])


def test_book_gives_the_profit_on_each_outcome(cli):
    facts = json.loads(cli("odds", "book", 1.25, 5, "--stakes", "300,700", "--json").out)
    assert facts["profit"] == [625, -2500]


def test_a_file_gets_a_table_and_with_results_a_report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame({"h": [1.25, 2], "a": [5, 2], "won": ["H", "A"]}, strict=False).write_csv("s.csv")
    run = cli(
        "odds", "implied", "s.csv", "--columns", "h,a", "--result", "won", "--outcomes", "H,A"
    )
    assert run.code == 0
    assert pl.read_csv("s.implied.csv")["probability_h"].to_list() == pytest.approx([0.8, 0.5])
    assert "Calibration" in (tmp_path / "s.implied.report.html").read_text("utf-8")
    assert (
        "never overwrites"
        in cli("odds", "implied", "s.csv", "--columns", "h,a", "--out", "s.csv").err
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["implied", "season.csv"], "--columns"),
        (["implied", 2, 2, "--metod", "shin"], "no option --metod"),
        (["price", 0.5, 0.5, "--margin", "5"], "5% is 0.05"),
    ],
)
def test_a_mistake_is_a_message(cli, arguments, message):
    run = cli("odds", *arguments)
    assert run.code == 2
    assert message in run.err
