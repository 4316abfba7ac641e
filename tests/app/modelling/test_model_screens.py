"""A model is found from a raw file and the user's decisions, and used on a row and on a file."""

import json
import re

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from polars.testing import assert_frame_equal

import burnish
from burnish.app.store import edits
from burnish.app.store.project import Project
from burnish.app.store.record import Decision
from burnish.app.store.workspace import ProjectWorkspace

PLANS = ["Basic", "Premium", "BASIC"]


def write_customers(path, rows, seed):
    """Fees such as 1.250 read two ways, and "BASIC" is a plan of its own, unlike "Basic"."""
    random = np.random.default_rng(seed)
    plans = random.choice(PLANS, rows, p=[0.5, 0.35, 0.15])
    fees = random.integers(1001, 3000, rows)
    leaves = (plans == "BASIC") | (fees + random.normal(0, 150, rows) > 2500)
    table = {
        "Plan": plans,
        "Fee": [f"{fee // 1000}.{fee % 1000:03}" for fee in fees],
        "<b>Calls</b>": random.integers(0, 5, rows),
        "Refund": np.where(leaves, random.integers(0, 3, rows), 0),
        "Left": np.where(leaves, "yes", "no"),
    }
    pl.DataFrame(table).write_csv(path, separator=";")
    return path


def new_project(folder, file):
    """A project whose user has named the decimal mark, and has kept "BASIC" apart."""
    project = ProjectWorkspace(folder).create([file])
    project.change(edits.set_options(decimal=","))
    group = project.cleaned().groups.filter(before="BASIC")["id"].item()
    project.change(edits.decide({group: Decision("Plan", applied=False, status="changed")}))
    return project


def visit(tab, project, slug):
    tab.page.goto(f"{tab.server.address}/p/{project.key}/{slug}")
    tab.page.wait_for_function("window.did_handshake")


def report(tab):
    return tab.page.frame_locator("iframe").locator("body")


def start_search(tab, project, effort):
    visit(tab, project, "model")
    tab.choose("Column to predict", "Left")
    expect(tab.page.get_by_text('One of "no", "yes". 240 rows')).to_be_visible()
    tab.choose("Columns unknown when predicting", "Refund")
    tab.page.keyboard.press("Escape")
    tab.click(effort)
    tab.click("Start the search")


@pytest.fixture
def customers(tmp_path):
    return write_customers(tmp_path / "customers.csv", 240, seed=0)


def test_a_model_learns_the_decisions_and_predicts_a_row_and_a_raw_file(
    tab, customers, tmp_path, reproduce
):
    page, project = tab.page, new_project(tab.server.folder, customers)
    visit(tab, project, "predict")
    expect(page.get_by_text("There is no model yet")).to_be_visible()
    start_search(tab, project, "A quick look")
    expect(report(tab)).to_contain_text("How good is it?")
    model = burnish.load(tab.download_from_menu("The model"))
    assert sorted(model.columns) == ["<b>Calls</b>", "Fee", "Plan"]

    tab.click("Try one row")
    page.get_by_label("Fee", exact=True).fill("1200")
    tab.choose("Plan", "Basic")
    expect(page.locator(".reasons")).to_contain_text("Fee: 1200")
    expect(page.locator(".reasons")).to_contain_text("<b>Calls</b>: ")
    expect(page.locator(".prediction")).to_have_text("no")
    tab.choose("Plan", "BASIC")
    expect(page.locator(".prediction")).to_have_text("yes")
    expect(page.locator(".reasons .bar-label").first).to_have_text("Plan: BASIC")
    page.reload()
    expect(page.locator(".prediction")).to_have_text("yes")

    tab.go("Predict a file")
    tab.drop(write_customers(tmp_path / "next.csv", 60, seed=1))
    expect(page.get_by_text("This file has the true answers too")).to_be_visible()
    everyone = pl.read_csv(tab.download_from_menu("Predictions, as CSV"))
    assert everyone["Fee"].min() > 1000
    assert (everyone["prediction"] == everyone["Left"]).mean() > 0.85
    assert everyone["reason_1"].null_count() == 0

    page.get_by_text("List only the rows to act on").click()
    page.get_by_label("Cost of acting on a row").fill("40")
    page.get_by_label("Gain for each one that you catch").fill("100")
    n_worth_it = (everyone["probability_yes"] > 0.4).sum()
    expect(page.locator(".summary")).to_contain_text(f"Act on {n_worth_it} rows")
    calls = burnish.read(tab.download_from_menu("Predictions, for Excel"))
    assert calls.height == n_worth_it
    assert calls["probability_yes"].is_sorted(descending=True)

    for folder in reproduce(tab):
        again = burnish.load(folder / "run/model.burnish")
        assert np.array_equal(again.predict_proba(customers), model.predict_proba(customers))
        assert_frame_equal(burnish.read(folder / "predictions.xlsx"), calls)
        assert pl.read_csv(folder / "row.csv").select("Plan", "prediction").row(0) == (
            "BASIC",
            "yes",
        )

    tab.go("Predict a file")
    (tmp_path / "other.csv").write_text("Plan,Colour\nBasic,red\n")
    expect(page.locator(".summary")).to_be_visible()
    tab.drop(tmp_path / "other.csv")
    expect(page.get_by_role("alert")).to_contain_text('"Fee"')

    project.undo()
    expect(page.get_by_text("The table has changed since")).to_be_visible()


def test_a_search_outlives_its_page_and_can_be_stopped(tab, customers):
    page, project = tab.page, new_project(tab.server.folder, customers)
    start_search(tab, project, "30 minutes")
    expect(page.locator(".best-score")).to_have_text(re.compile(r"\d"))
    page.reload()
    expect(page.locator(".score-chart .point").first).to_be_attached()
    tab.click("Stop, and keep the best so far")
    expect(report(tab)).to_contain_text("Predicting Left")

    tab.go("Find a model")
    tab.click("Start the search")
    tab.click("Cancel the search")
    expect(page.get_by_text('This project has a model of "Left"')).to_be_visible()
    assert [path.name for path in project.folder.glob("models/*.burnish")] == ["model-1.burnish"]


def test_a_killed_server_leaves_the_project_whole(open_tab, start_server, customers, tmp_path):
    with start_server(tmp_path / "projects") as server:
        tab, project = open_tab(server), new_project(server.folder, customers)
        start_search(tab, project, "30 minutes")
        expect(tab.page.locator(".best-score")).to_be_visible()
        server.process.kill()
        server.process.wait()
        tab.page.close()
    assert json.loads((project.folder / "project.json").read_text())["format"] == 1
    assert Project(project.folder).cleaned().table.height == 240
    with start_server(tmp_path / "projects") as server:
        tab = open_tab(server)
        visit(tab, project, "model")
        expect(tab.page.get_by_text("The app was closed during the last search")).to_be_visible()
        expect(tab.page.locator(".q-chip")).to_contain_text("Refund")


def test_the_answers_about_new_rows_decide_the_validation(tab, tmp_path):
    random = np.random.default_rng(0)
    visits = {
        "Day": np.datetime64("2024-01-01") + np.arange(120),
        "Patient ID": [f"P{number // 3}" for number in range(120)],
        "Dose": (dose := random.integers(1, 50, 120)),
        "Level": 2 * dose + random.normal(0, 1, 120).round(1),
    }
    pl.DataFrame(visits).write_csv(tmp_path / "visits.csv")
    page, project = tab.page, ProjectWorkspace(tab.server.folder).create([tmp_path / "visits.csv"])
    visit(tab, project, "model")
    tab.choose("Column to predict", "Day")
    expect(page.get_by_role("alert")).to_contain_text("the target holds dates")
    tab.choose("Column to predict", "Level")
    expect(page.get_by_text("An amount, typically")).to_be_visible()
    page.get_by_text("They come later in time").click()
    page.get_by_text("They are about other people").click()
    tab.click("A quick look")
    tab.click("Start the search")
    model = burnish.load(tab.download_from_menu("The model"))
    assert (model.order_by, model.group) == ("Day", "Patient ID")
    tab.click("Try one row")
    page.get_by_label("Dose", exact=True).fill("30")
    expect(page.locator(".prediction")).to_have_text(re.compile(r"^(5[7-9]|6[0-2])\b"))
    page.get_by_label("Dose", exact=True).fill("30000")
    expect(page.locator(".answer .note")).to_contain_text("Dose")
