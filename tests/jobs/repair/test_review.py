"""A repair is reviewed as a cleaning is, and says what it did."""

import json

import numpy as np
import openpyxl
import polars as pl
import pytest

import burnish
from burnish import BurnishError
from burnish.report.page import Chart

SURE, FIRST, SECOND = 50, 200, 400


@pytest.fixture
def log(tmp_path):
    """Two shops' daily sales: a code in one, and two holidays in both."""
    random = np.random.default_rng(0)
    season = 1000 + 200 * np.sin(np.arange(600) / 40)
    shops = {name: (season + random.normal(0, 20, 600)).round() for name in ("north", "south")}
    for sales in shops.values():
        sales[[FIRST, SECOND]] += 500
    shops["north"][SURE] = -9999
    days = np.datetime64("2022-01-01") + np.arange(600)
    pl.DataFrame({"day": days, **shops}).write_csv(path := tmp_path / "sales.csv")
    return path


def changed(result):
    table = result.table
    rows = table["north"].ne_missing(table["north_repaired"]).arg_true().to_list()
    facts = result.summary()["series"][0]
    assert facts["mended"] + facts["left_missing"] == len(rows)
    assert facts["sum"]["after"] == pytest.approx(table["north_repaired"].sum())
    assert result.changes.filter("applied", column="north")["row"].to_list() == rows
    return rows


def test_accept_takes_everything_a_kind_or_one_event(log):
    result = burnish.repair_table(log)
    assert changed(result) == [SURE]
    assert changed(burnish.repair_table(log, accept=True)) == [SURE, FIRST, SECOND]
    assert changed(burnish.repair_table(log, accept="spike")) == [SURE, FIRST, SECOND]
    event = result.groups.filter(cell=f"B{SECOND + 2}")["id"].item()
    one = burnish.repair_table(log, accept=[event])
    assert changed(one) == [SURE, SECOND]
    assert one.faults.filter(column="north")["action"].to_list() == ["mended", "flagged", "mended"]


def test_a_reviewed_ledger_refuses_takes_retypes_and_adds_cells(log):
    lines = burnish.repair_table(log, "north").changes
    before = str(burnish.read(log)["north"][7])
    added = lines[0].with_columns(cell=pl.lit("B9"), before=pl.lit(before), after=None)
    edited = lines.with_columns(
        applied=pl.Series([False, True, True]), after=lines["after"].clone().scatter(2, "1,234.5")
    )
    result = burnish.repair_table(log, "north", review=pl.concat([edited, added]))
    assert changed(result) == [7, FIRST, SECOND]
    assert result.table["north_repaired"][[7, SURE, SECOND]].to_list() == [None, -9999, 1234.5]


def test_accepting_reaches_the_right_sensor_of_a_grouped_log(log):
    long = burnish.read(log).unpivot(index="day").sort("day", maintain_order=True)
    event = burnish.repair_table(long, group="variable").groups["id"][-1]
    result = burnish.repair_table(long, group="variable", accept=event)
    assert [series["mended"] for series in result.summary()["series"]] == [1, 1]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_files_of_a_repair_review_it_unchanged_and_are_not_overwritten(cli, log, suffix):
    out, again = log.with_name(f"out.{suffix}"), log.with_name("again.csv")
    cli("repair", log, "--out", out, "--accept")
    review = out if suffix == "xlsx" else out.with_suffix(".changes.csv")
    facts = json.loads(cli("repair", log, "--out", again, "--review", review, "--json").out)
    assert [series["mended"] for series in facts["series"]] == [3, 2]
    assert cli("repair", log, "--out", review, "--review", review).code == 2


def test_several_files_are_one_log_and_their_workbook_reviews_them(cli, log):
    whole, halves = burnish.read(log), [log.with_name(f"{half}.csv") for half in "ab"]
    whole[:300].write_csv(halves[0])
    whole[300:].write_csv(halves[1])
    result = burnish.repair_table(halves, accept=True)
    assert result.table.drop("file").equals(burnish.repair_table(log, accept=True).table)
    assert result.changes.filter(row=SECOND, column="north")["file", "cell"].row(0) == (
        "b.csv",
        "B102",
    )
    book, out = result.save(log.with_name("out.xlsx"))[0], log.with_name("again.parquet")
    assert cli("repair", *halves, "--review", book, "--out", out).code == 0
    assert pl.read_parquet(out).equals(result.table)


def edited_workbook(log, cells, **options):
    """The workbook of a repair, with these cells typed in its sheet Data."""
    path = burnish.repair_table(log, **options).save(log.with_name("out.xlsx"))[0]
    book = openpyxl.load_workbook(path)
    for cell, value in cells.items():
        book["Data"][cell] = value
    book.save(path)
    return path


def test_a_reading_typed_in_the_workbook_is_taken_and_lasts_another_round(log):
    cells = {f"C{SURE + 2}": 1190, f"C{FIRST + 2}": 810.5, "B9": 1001, "C10": None}
    result = burnish.repair_table(log, review=edited_workbook(log, cells))
    assert changed(result) == [7, 8, SURE, FIRST]
    assert result.table["north_repaired"][changed(result)].to_list() == [1001, None, 1190, 810.5]
    assert result.table["north"].equals(burnish.read(log)["north"])
    assert set(result.changes.filter("applied")["rule"]) == {"correction"}
    again = burnish.repair_table(log, review=result.save(log.with_name("again.xlsx"))[0])
    assert again.table.equals(result.table)


def test_a_typed_reading_leaves_what_was_accepted_and_may_carry_its_unit(log):
    burnish.read(log).with_columns(north=pl.format("{} kg", "north")).write_csv(log)
    book = edited_workbook(log, {"C9": "1.5 kg"}, accept=True)
    result = burnish.repair_table(log, review=book)
    assert changed(result) == [7, SURE, FIRST, SECOND]
    assert result.table["north_repaired"][7] == 1.5


@pytest.mark.parametrize(
    ("cell", "remedy"), [("A9", "Correct it there"), ("D9", "made from"), ("C9", "not a number")]
)
def test_an_edit_that_a_repair_cannot_take_is_refused(log, cell, remedy):
    with pytest.raises(BurnishError, match=remedy):
        burnish.repair_table(log, review=edited_workbook(log, {cell: "high"}))


def test_a_review_that_cannot_be_followed_is_refused(log, snapshot):
    lines = burnish.repair_table(log).changes
    said = []
    for options in (
        {"review": lines.with_columns(after=pl.lit("high"))},
        {"review": lines, "columns": "north"},
        {"accept": "spikes"},
    ):
        with pytest.raises(BurnishError) as refusal:
            burnish.repair_table(log, **options)
        said.append(str(refusal.value))
    assert said == snapshot


def test_what_the_command_says(cli, log, snapshot, monkeypatch):
    monkeypatch.chdir(log.parent)
    monkeypatch.setenv("COLUMNS", "100")
    printed = cli("repair", log.name, "--out", "out.csv").out
    assert [line.rstrip() for line in printed.splitlines() if line.strip()] == snapshot
    printed = cli("repair", log.name, "--out", "out.csv", "--json").out
    assert json.loads(printed, parse_float=lambda text: float(f"{float(text):.3g}")) == snapshot


def test_a_doubtful_event_is_charted_beside_its_neighbour(log):
    page = burnish.repair_table(log, "north").page()
    _, first, second = (block for block in page.sections[1].blocks if isinstance(block, Chart))
    for chart in (first, second):
        own, neighbour, _ = chart.traces
        assert (own["name"], neighbour["name"]) == ("north", "south")
        assert own["y"].argmax() == neighbour["y"].argmax() == 40


def test_a_repair_reports_its_progress_and_can_be_cancelled(log):
    stages = []

    def cancel_once_read(progress):
        stages.append(progress.stage)
        if len(stages) == 2:
            control.cancel()

    control = burnish.Control(cancel_once_read)
    with pytest.raises(burnish.Cancelled):
        burnish.repair_table(log, control=control)
    assert stages == ["reading", "cleaning"]
