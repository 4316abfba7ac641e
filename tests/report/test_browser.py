"""Every command's report, opened in a real browser, from a table full of hostile text."""

import os
import shutil

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import burnish
from burnish.report.page import Chart, Page, Section, Table, shown
from burnish.report.render import write_page

CHROMIUM = shutil.which("chromium")
TAG = "<script>window.ran=1</script>"
LINK = '<a href="#x">甲</a><img src=x onerror="window.ran=1">'
CHINESE = "温度"
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--enable-unsafe-swiftshader",
]
CHARTED = ("run", "classes", "evaluate", "pca", "lda", "repair", "odds")
REPORTS = (*CHARTED, "clean")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    rng, folder, rows = np.random.default_rng(0), tmp_path_factory.mktemp("reports"), 400
    warmth, kind = (
        np.sin(np.arange(rows) / 20) + rng.normal(0, 0.02, rows),
        rng.integers(0, 3, rows),
    )
    other = rng.normal(kind, 1)
    warmth[100] = 50
    labels = np.array([TAG, LINK, "乙类"], object)[kind]
    labels[np.flatnonzero(kind == 0)[0]] = TAG.upper()
    table = pl.DataFrame(
        {
            CHINESE: warmth,
            TAG: other,
            "kind": labels.tolist(),
            "y": warmth.clip(max=1) + other + rng.normal(0, 0.3, rows),
        }
    )
    table.write_csv(file := folder / "<script>window.ran=1<b>.csv")
    prices = 0.95 / rng.dirichlet([8, 6], rows)
    season = pl.DataFrame(
        {CHINESE: prices[:, 0], TAG: prices[:, 1], "won": rng.choice([CHINESE, TAG], rows)}
    )
    season.write_csv(matches := folder / f"<script>{CHINESE}.csv")
    run = burnish.run(file, "y", folder / "out", trials=1, models="forest")
    results = {
        "run": run,
        "classes": burnish.fit(file, "kind", trials=1, models="forest"),
        "evaluate": burnish.evaluate(
            burnish.fit(matches, "won", trials=1, models="linear"), matches
        ),
        "clean": burnish.clean(file),
        "pca": burnish.pca(file, color="kind"),
        "lda": burnish.lda(file, "kind"),
        "repair": burnish.repair_table(file, [CHINESE, TAG]),
        "odds": burnish.implied_table(
            matches, [CHINESE, TAG], result="won", outcomes=[CHINESE, TAG]
        ),
    }
    for name, result in results.items():
        result.report(folder / f"{name}.html")
    return folder, results


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_draws_offline_and_users_text_stays_text(browser, reports, name):
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request", lambda asked: asked.url.startswith(("http", "ws")) and faults.append(asked.url)
    )
    page.goto((reports[0] / f"{name}.html").as_uri())
    page.wait_for_function(
        "[...document.querySelectorAll('.chart')].every(c => c.querySelector('.main-svg'))"
    )

    drawn = page.evaluate(
        "[...document.querySelectorAll('.chart')].map(c => !!c.querySelector('.trace, .hm image, "
        "canvas'))"
    )
    assert all(drawn)
    assert bool(drawn) == (name in CHARTED)
    text = page.inner_text("body")
    assert CHINESE in text
    assert "<script>" in text
    assert page.evaluate("window.ran") is None
    assert page.locator("main a[href='#x'], main a[*|href='#x'], img[src=x], header b").count() == 0

    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")
    assert page.pdf().startswith(b"%PDF")
    assert faults == []
    page.close()


def test_a_chart_shows_chinese_and_markup_as_written(browser, reports):
    page = browser.new_page()
    page.goto((reports[0] / "classes.html").as_uri())
    assert {CHINESE, TAG, "3. 乙类"} <= set(page.locator(".chart .ytick text").all_text_contents())
    page.close()


@pytest.mark.parametrize("name", REPORTS)
def test_a_notebook_gets_a_short_summary_with_no_script(reports, name):
    html = reports[1][name]._repr_html_()
    assert 50 < len(html) < 20_000
    assert "<script" not in html


def test_figures_are_shown_to_four_digits():
    assert list(map(shown, [0.123456, 1234567.8, 12345, None, float("nan"), True])) == [
        "0.1235",
        "1,234,568",
        "12,345",
        "",
        "",
        "yes",
    ]


def opened(browser, tmp_path, *blocks):
    write_page(lambda: Page("", "", [Section("", blocks)]), path := tmp_path / "page.html")
    page = browser.new_page()
    page.goto(path.as_uri())
    return page


def test_a_long_table_is_paged_and_searched(browser, tmp_path):
    rows = [(f"item {number}", "甲" if number % 100 else "乙") for number in range(866)]
    page = opened(browser, tmp_path, Table(("name", "kind"), rows))
    names = page.locator("tbody tr:visible td:first-child")
    assert names.all_inner_texts() == [f"item {number}" for number in range(15)]
    page.get_by_text("Next").click()
    assert names.first.inner_text() == "item 15"
    assert page.locator(".paging span").inner_text() == "16–30 of 866"
    page.get_by_placeholder("Search").fill("乙")
    assert names.all_inner_texts() == [f"item {number}" for number in range(0, 866, 100)]
    assert page.get_by_text("Next").is_disabled()
    page.get_by_placeholder("Search").fill("")
    page.emulate_media(media="print")
    assert names.count() == 866
    page.close()


def test_a_long_name_does_not_push_a_table_off_the_page(browser, tmp_path):
    page = opened(browser, tmp_path, Table(("x" * 300, "count"), [("y" * 300, 1)]))
    assert page.eval_on_selector(".scroll", "box => box.scrollWidth <= box.clientWidth")
    page.close()


def test_a_chinese_chart_counts_in_ten_thousands_but_keeps_its_labels(browser, tmp_path):
    with burnish.speaking_in("zh"):
        page = opened(browser, tmp_path, Chart([{"type": "bar", "x": ["5k"], "y": [4_000_000]}]))
    page.locator(".ytick text", has_text="200万").wait_for()
    assert page.locator(".xtick text").all_text_contents() == ["5k"]
    page.close()
