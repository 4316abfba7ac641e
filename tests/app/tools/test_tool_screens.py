"""Sensor repair, the projections and the odds calculator, each to its download and back."""

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from polars.testing import assert_frame_equal

import burnish

CODE, HOLIDAY = 50, 200
N_POINTS = (
    "document.querySelector('.series-chart').data.find(t => t.name == 'as recorded').x.length"
)


@pytest.fixture
def sales(tmp_path):
    """Two shops' daily sales, one under the other: a code in one, and a holiday in both."""
    random = np.random.default_rng(0)
    season = 1000 + 200 * np.sin(np.arange(600) / 40)
    north, south = ((season + random.normal(0, 20, 600)).round() for _ in range(2))
    north[HOLIDAY] += 500
    south[HOLIDAY] += 500
    north[CODE] = -9999
    log = {
        "day": np.tile(np.datetime64("2022-01-01") + np.arange(600), 2),
        "shop": np.repeat(["north", "south"], 600),
        "sold": np.append(north, south),
    }
    pl.DataFrame(log).write_csv(path := tmp_path / "sales.csv")
    return path


def test_faults_are_decided_on_the_chart(tab, sales, reproduce):
    page = tab.page
    tab.start(sales)
    tab.go("Sensor repair")
    tab.click("Look for faults")
    tab.click('Treat each "shop" as a sensor')
    expect(page.locator(".series-chart .legend")).to_contain_text("sold of south")

    area = page.locator(".series-chart .nsewdrag").first.bounding_box()
    page.mouse.move(area["x"] + 5, area["y"] + 200)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] / 4, area["y"] + 200, steps=4)
    page.mouse.up()
    page.wait_for_function(f"{N_POINTS} < 200")

    expect(page.locator(".fault")).to_contain_text("2022-07-20")
    tab.click("Mend it")
    expect(page.locator(".fault .mend")).to_have_attribute("aria-pressed", "true")
    page.locator(".series-chart .scatterlayer path.point").first.click(force=True)
    expect(page.locator(".fault[aria-current=true]")).to_contain_text("code, 1 reading")
    tab.click("Keep it")
    expect(page.locator(".fault .keep")).to_have_attribute("aria-pressed", "true")

    page.reload()
    expect(page.locator(".fault .mend")).to_have_attribute("aria-pressed", "true")
    repaired = pl.read_csv(tab.download_from_menu("The repaired log, as CSV"))
    assert (repaired["sold"] != repaired["sold_repaired"]).arg_true().to_list() == [HOLIDAY]
    for folder in reproduce(tab):
        assert_frame_equal(pl.read_csv(folder / "repaired.csv"), repaired)


def test_projections_follow_their_choices(tab, tmp_path, reproduce):
    random = np.random.default_rng(0)
    kinds = np.repeat([0, 1, 2], 30)
    sizes = {name: (kinds * 3 + random.normal(0, 1, 90)).round(2) for name in ("a", "b", "c")}
    flowers = pl.DataFrame({"kind": np.array(["rose", "lily", "iris"])[kinds], **sizes})
    flowers.write_csv(tmp_path / "flowers.csv")
    tab.start(tmp_path / "flowers.csv")
    tab.go("PCA and LDA")
    report = tab.page.frame_locator("iframe").locator("body")
    expect(report).to_contain_text("Principal components")
    tab.click("LDA")
    tab.choose("Classes to tell apart", "a")
    expect(tab.page.get_by_role("alert")).to_contain_text("they are not classes")
    tab.choose("Classes to tell apart", "kind")
    expect(report).to_contain_text("Linear discriminants")
    scores = burnish.read(tab.download_from_menu("Each row's scores"))
    assert_frame_equal(scores, burnish.lda(flowers, "kind").scores)
    for folder in reproduce(tab):
        assert_frame_equal(burnish.read(folder / "lda.xlsx"), scores)


def test_odds_need_no_project(tab):
    page, answer = tab.page, tab.page.locator(".odds-answer")
    tab.go("Odds")
    page.get_by_label("Each outcome's odds").fill("1.9 1.9")
    expect(answer).to_contain_text("5.26%")
    page.get_by_label("Each outcome's odds").fill("1.9 soon")
    expect(page.get_by_role("alert")).to_contain_text("soon")
    tab.click("Probabilities to odds")
    page.get_by_label("Each outcome's probability").fill("80%, 20%")
    expect(answer).to_contain_text("4.7619")


def test_odds_of_a_market_and_of_a_table_are_reproduced(tab, tmp_path, reproduce):
    page = tab.page
    (tmp_path / "games.csv").write_text("game,home,away,won\nfirst,1/2,3/2,H\nsecond,5/2,1/4,A\n")
    tab.start(tmp_path / "games.csv")
    tab.go("Odds")
    tab.click("A bookmaker's profit")
    expect(page.locator(".odds-answer")).to_contain_text("Worst case")
    tab.go("Reproduce")
    expect(page.locator(".commands")).to_contain_text("odds book 2.10 3.40 3.60 --stakes")

    tab.go("Odds")
    tab.click("Every row of the table")
    tab.choose("How the odds are written", "Fractional odds (5/2)")
    tab.choose("Columns of odds, one for each outcome", "home")
    page.get_by_role("option", name="away").click()
    page.keyboard.press("Escape")
    tab.choose("Column of what happened, to compare the methods", "won")
    tab.choose("What each column of odds stands for, in the same order", "H")
    page.get_by_role("option", name="A", exact=True).click()
    page.keyboard.press("Escape")
    expect(page.locator(".odds-answer")).to_contain_text("Log loss")
    table = burnish.read(tab.download_from_menu("The table with its probabilities"))
    assert table["probability_home"][0] == pytest.approx(0.625)
    for folder in reproduce(tab):
        assert_frame_equal(burnish.read(folder / "odds.xlsx"), table)
