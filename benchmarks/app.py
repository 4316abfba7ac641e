"""The browser app as its user waits for it, in headless Chromium on the same machine.

Each figure runs from the user's act until the page shows its result.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from playwright.sync_api import Page, sync_playwright

REPEATS = 9
GRID = ".grid[data-rows]"
# Runs an act in the page, and gives the milliseconds until a frame in which a test holds.
TIMED = """async ([act, test]) => {
  const start = performance.now();
  eval(act);
  do await new Promise(requestAnimationFrame); while (!eval(test));
  return performance.now() - start;
}"""


def orders(rows: int, path: Path) -> Path:
    """Ten columns of orders, with towns in several spellings."""
    rng = np.random.default_rng(0)
    towns = np.array(["Leeds", "York", "Bristol", "Cardiff", "上海", "北京"], object)
    town = rng.choice(towns, rows)
    town[rng.random(rows) < 0.01] = "LEEDS"
    town[rng.random(rows) < 0.001] = "Bristl"
    days = np.datetime64("2024-01-01") + rng.integers(0, 700, rows)
    table = {
        "Order": [f"A-{number:07}" for number in range(rows)],
        "Town": town.tolist(),
        "Date": pl.Series(days).dt.strftime("%d/%m/%Y"),
        "Product": rng.choice(["bolt", "nut", "washer", "bracket", "hinge"], rows),
        "Channel": rng.choice(["shop", "web", "phone"], rows),
        "Count": rng.integers(1, 50, rows),
        "Price": [f"${price:,.2f}" for price in rng.uniform(5, 3000, rows)],
        "Weight": rng.uniform(0.1, 40, rows).round(2),
        "Discount": rng.choice([0, 0.05, 0.1], rows),
        "Paid": rng.choice(["yes", "no"], rows),
    }
    pl.DataFrame(table).write_csv(path)
    return path


@contextmanager
def first_page(page: Page, folder: Path) -> Iterator[float]:
    """Start the app. Gives the seconds until its first page takes a file."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "burnish", "app", folder, "--no-browser", "--lang", "en"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
            page.wait_for_selector(".drop-zone")
            yield time.perf_counter() - start
        finally:
            server.terminate()


def seconds(page: Page, act: Callable[[int], tuple[str, str]], repeats: int = REPEATS) -> float:
    """The median time of an act. Given the repeat's number, `act` gives it and its test."""
    times = []
    for repeat in range(repeats):
        page.wait_for_timeout(300)
        times.append(page.evaluate(TIMED, act(repeat)) / 1000)
    return median(times)


def use(page: Page, file: Path, rows: int) -> Iterator[tuple[str, float]]:
    """Drop a file, and work on it."""
    page.wait_for_timeout(2000)  # a user takes longer than this to find a file
    start = time.perf_counter()
    page.locator(".drop-zone input").set_input_files(file)
    page.wait_for_selector(GRID)
    yield "from the drop to the sheet on screen", time.perf_counter() - start
    page.get_by_role("button", name="See the clean table").click()
    page.wait_for_selector(f'{GRID}[data-rows="{rows}"] .number')
    yield "from the drop to the clean table on screen", time.perf_counter() - start

    def scroll(repeat: int) -> tuple[str, str]:
        bar = "document.querySelector('.ag-body-vertical-scroll-viewport')"
        first = "document.querySelector('.ag-row [col-id=\"0\"]')?.textContent"
        act = f"window.before = {first}; {bar}.scrollTop = {bar}.scrollHeight * {repeat + 1} / 10"
        return act, f"({first} || before) !== before"

    yield "a jump of the scroll bar", seconds(page, scroll)

    page.get_by_role("tab", name="Changed").click()
    page.locator(".group", has_text="LEEDS").locator(".about").click()

    def decide(repeat: int) -> tuple[str, str]:
        choice, text = ("yes", "Leeds") if repeat % 2 else ("no", "LEEDS")
        act = f"document.querySelector('.group.chosen .{choice}').click()"
        return act, f"document.querySelector('.ag-row [col-id=\"1\"]')?.textContent === '{text}'"

    yield "a group's decision, until its cells change", seconds(page, decide)
    page.get_by_role("button", name="Show all rows").click()

    def sort(_: int) -> tuple[str, str]:
        top = 'document.querySelector(\'.ag-row[row-index="0"] [col-id="7"]\')?.textContent'
        heading = "document.querySelector('.ag-header-cell[col-id=\"7\"] .ag-header-cell-label')"
        return f"window.before = {top}; {heading}.click()", f"({top} || before) !== before"

    yield "a sort", seconds(page, sort, repeats=2)


def main() -> None:
    """Print a Markdown table of the sizes whose names hold all the words on the command line."""
    print("| App | Seconds |\n|---|--:|")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for rows in (1_000, 100_000, 1_000_000):
            name = f"app, {rows:,} rows"
            if not all(word in name for word in sys.argv[1:]):
                continue
            file = orders(rows, Path(scratch, f"{rows}.csv"))
            page = browser.new_page(viewport={"width": 1600, "height": 900})
            page.set_default_timeout(300_000)
            with first_page(page, Path(scratch, "projects")) as started:
                print(f"| From the command to the first page | {started:.2f} |", flush=True)
                for what, taken in use(page, file, rows):
                    print(f"| {rows:,} rows: {what} | {taken:.2f} |", flush=True)
            page.close()


if __name__ == "__main__":
    main()
