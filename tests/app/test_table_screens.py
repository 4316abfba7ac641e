"""Each of the table's screens, used in Chromium."""

import re

import polars as pl
import pytest
import xlsxwriter
from playwright.sync_api import expect

import burnish
from burnish.app.store.project import Project
from burnish.app.store.workspace import ProjectWorkspace
from burnish.app.transfer import MOST_BYTES

TAG = "<img src=x onerror=window.ran=1>"
TOWNS = ["Leeds", "Leeds", "LEEDS", "York", "York", "Leeds"]
PEOPLE = """name,street,phone
Margaret Okafor,12 Mill Lane,0113 496 0721
Tom Whitfield,4 Abbey Road,0117 496 0333
Margret Okafor,12 Mill Ln,01134960721
"""


@pytest.fixture
def file(tmp_path):
    def written(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return written


@pytest.fixture
def towns(file):
    lines = (f"{town},{10 * number}\n" for number, town in enumerate(TOWNS, 1))
    return file("towns.csv", "town,sales\n" + "".join(lines))


@pytest.fixture
def reproduces(reproduce):
    """Whether the Reproduce screen's commands and its Python each write this table."""

    def check(tab, name, table):
        return all(burnish.read(folder / name).equals(table) for folder in reproduce(tab))

    return check


def reject(tab, value):
    tab.page.locator(".group", has_text=value).get_by_role("button", name="Reject").click()


def type_over(tab, row, column, text):
    tab.cell(row, column).dblclick()
    tab.cell(row, column).locator("input").fill(text)
    tab.page.keyboard.press("Enter")


def test_the_example_shows_what_was_set_aside_and_then_what_changed(tab):
    tab.start()
    expect(tab.cell(0, 0)).to_contain_class("set-aside")
    expect(tab.cell(2, 0)).to_contain_class("header-row")
    tab.page.get_by_role("checkbox", name="Show only the rows set aside").click()
    expect(tab.cell(1, 0)).to_contain_text("Areas are as the sellers gave them")

    tab.click("See the clean table")
    expect(tab.cell(0, 1)).to_contain_class("changed")
    tab.cell(0, 1).click()
    expect(tab.page.get_by_role("status")).to_contain_text(re.compile("B4.*Was: Harburside"))
    tab.page.get_by_role("tab", name="Column").click()
    expect(tab.page.locator(".bar", has_text="Riverside")).to_be_visible()

    tab.page.locator(".ag-body-vertical-scroll-viewport").evaluate("bar => bar.scrollTop = 1e6")
    expect(tab.cell(1199, 0)).to_have_text("F-01200")
    heading = tab.page.locator('.ag-header-cell[col-id="0"]')
    heading.locator(".ag-header-cell-filter-button").click()
    tab.page.get_by_label("Search the values").fill("f-0011")
    expect(tab.page.get_by_text("10 shown")).to_be_visible()
    expect(tab.page.locator(".ticks label")).to_have_count(11)
    tab.page.get_by_role("checkbox", name="F-00119").click()
    expect(tab.page.get_by_text("9 shown")).to_be_visible()
    tab.page.keyboard.press("Escape")
    heading.get_by_text("Listing").click()
    heading.get_by_text("Listing").click()
    expect(tab.cell(0, 0)).to_have_text("F-00118")
    tab.click("Show all rows")
    expect(tab.cell(0, 0)).to_have_text("F-01200")


def test_the_sheet_the_header_and_a_type_can_be_changed(tab, tmp_path, reproduces):
    with xlsxwriter.Workbook(path := tmp_path / "two sheets.xlsx") as book:
        for name, start in [("May", 1), ("六月", 7)]:
            sheet = book.add_worksheet(name)
            for row, cells in enumerate([["item", "code"], ["bolt", start], ["nut", start + 1]]):
                sheet.write_row(row, 0, cells)
    tab.start(path)
    expect(tab.page.locator(".remark")).to_contain_text('also has "六月"')
    tab.page.get_by_role("tab", name="六月").click()
    expect(tab.cell(1, 1)).to_have_text("7")
    tab.choose("Header row", "No header")
    expect(tab.page.get_by_text("3 rows × 2 columns")).to_be_visible()
    tab.page.keyboard.press("Control+z")
    expect(tab.page.get_by_text("2 rows × 2 columns")).to_be_visible()
    tab.choose("code", "Text")
    expect(tab.page.get_by_role("button", name="Redo")).to_be_disabled()
    assert reproduces(
        tab, "clean.xlsx", pl.DataFrame({"item": ["bolt", "nut"], "code": ["7", "8"]})
    )

    worked_on = Project(tab.folder)
    tab.go("Sheet as saved")
    tab.page.get_by_role("tab", name="May").click()
    tab.click("In a new project")
    expect(tab.cell(1, 1)).to_have_text("1")
    assert worked_on.settings.options == {"sheet": "六月", "types": {"code": "text"}}


def test_an_ambiguous_file_asks_with_its_cells_in_view(tab, file):
    tab.start(file("dates.csv", "who,when\nZoë,03/04/2024\nAnn,07/09/2024\n", "cp1252"))
    expect(tab.page.get_by_role("heading", name="Does the day or the month")).to_be_visible()
    expect(tab.cell(1, 1)).to_contain_class("suggested")
    assert "--" not in tab.page.inner_text(".screen")
    tab.choose("Encoding", "Cyrillic")
    expect(tab.cell(1, 0)).to_have_text("Zoл")
    tab.click("The month comes first")
    tab.click("See the clean table")
    expect(tab.cell(0, 1)).to_have_text("2024-03-04")


def test_decisions_and_corrections_are_undone_downloaded_and_reproduced(tab, towns, reproduces):
    tab.start(towns)
    tab.go("Clean")
    expect(tab.cell(2, 0)).to_have_text("Leeds")
    reject(tab, "LEEDS")
    expect(tab.cell(2, 0)).to_have_text("LEEDS")
    type_over(tab, 3, 0, "=Hull")
    expect(tab.cell(3, 0)).to_contain_class("changed")
    type_over(tab, 0, 1, "many")
    expect(tab.page.get_by_role("alert")).to_contain_text("many")
    expect(tab.cell(0, 1)).to_have_text("10")
    type_over(tab, 0, 1, "15")
    expect(tab.cell(0, 1)).to_contain_class("changed")
    tab.click("Undo")
    expect(tab.cell(0, 1)).to_have_text("10")

    tab.go("Download")
    table = burnish.read(tab.download("Excel"))
    assert table["town"].to_list() == [*TOWNS[:3], "=Hull", *TOWNS[4:]]
    assert "correction" in tab.download("Ledger").read_text("utf-8-sig")
    assert reproduces(tab, "clean.xlsx", table)


def test_next_months_file_is_cleaned_by_the_same_recipe(tab, towns, file):
    june = file("june.csv", "town,sales\nLEEDS,1\nYork,2\n")
    tab.start(towns)
    tab.go("Download")
    recipe = tab.download("Recipe")
    tab.drop(june)
    tab.click("See the clean table")
    expect(tab.cell(0, 0)).to_have_text("Leeds")
    tab.go("Projects")
    tab.start(june, recipe)
    tab.click("See the clean table")
    expect(tab.cell(0, 0)).to_have_text("Leeds")


def test_files_are_stacked_and_unpivoted(tab, file, reproduces):
    header = "shop,2024-01,2024-02,2024-03\n"
    files = (
        file("north.csv", header + "a,1,2,3\nb,4,5,9\n"),
        file("south.csv", header + "c,7,8,6\n"),
    )
    tab.start(files[0])
    tab.go("Stack, reshape")
    tab.drop(files[1])
    expect(tab.cell(2, 0)).to_have_text("south.csv")
    tab.page.get_by_role("switch", name="Unpivot periods").click()
    expect(tab.page.get_by_text("9 rows × 4 columns")).to_be_visible()
    assert reproduces(tab, "clean.xlsx", burnish.clean(files, unpivot=True).table)


@pytest.mark.parametrize("leeds", ["leeds", "Leedds"])
def test_a_second_table_is_joined(tab, towns, file, reproduces, leeds):
    tab.start(towns)
    tab.go("Join")
    tab.drop(file("regions.csv", f"place,region\n{leeds},West\nYork,North\n"))
    if leeds == "leeds":
        tab.click("Join on town")
    else:
        for label, key in [("Key in this table", "town"), ("Key in the second table", "place")]:
            tab.choose(label, key)
            tab.page.keyboard.press("Escape")
        tab.page.get_by_role("checkbox", name="The key may be spelt differently").click()
        tab.click("Join on these")
        expect(tab.page.locator(".report")).to_contain_text("Leedds")
    table = burnish.read(tab.download("Excel"))
    assert table["region"][3] == "North"
    assert reproduces(tab, "joined.xlsx", table)
    tab.go("Join")
    tab.click("Continue with this table")
    expect(tab.page.locator(".project-name")).to_have_text("towns, joined")
    expect(tab.page.locator(".column-heading", has_text="region")).to_be_visible()


def test_duplicates_are_reviewed_side_by_side(tab, file, reproduces):
    tab.start(file("people.csv", PEOPLE))
    tab.go("Duplicates")
    tab.click("Find duplicates")
    expect(tab.page.locator(".records .differs").first).to_have_text(
        re.compile("Margaret.*Margret")
    )
    assert burnish.read(tab.download("CSV"))["rows"].to_list() == [2, 1]
    tab.click("Different")
    expect(tab.page.get_by_text("3 rows become 3")).to_be_visible()
    tab.page.reload()
    assert reproduces(tab, "duplicates.merged.xlsx", burnish.read(tab.download("Excel")))


def test_a_project_survives_a_second_tab_a_reload_and_a_killed_server(
    open_tab, start_server, towns, tmp_path
):
    with start_server(tmp_path / "own") as server:
        first, second = open_tab(server), open_tab(server)
        first.start(towns)
        first.go("Clean")
        second.page.goto(first.page.url)
        expect(second.cell(2, 0)).to_have_text("Leeds")
        reject(first, "LEEDS")
        expect(second.cell(2, 0)).to_have_text("LEEDS")
        first.page.reload()
        expect(first.cell(2, 0)).to_have_text("LEEDS")
        server.process.kill()
        expect(first.page.locator("#popup")).to_have_attribute("aria-hidden", "false")
        expect(first.page.locator("#popup")).to_contain_text("Your work is saved")
    with start_server(tmp_path / "own") as server:
        tab = open_tab(server)
        tab.page.get_by_role("link", name="towns").click()
        expect(tab.cell(2, 0)).to_have_text("LEEDS")
        tab.click("Undo")
        expect(tab.cell(2, 0)).to_have_text("Leeds")


def test_the_keyboard_alone_corrects_a_cell_and_decides_a_group(tab, towns):
    tab.start(towns)
    keys = tab.page.keyboard
    tab.page.get_by_role("link", name="Clean", exact=True).press("Enter")
    expect(tab.cell(2, 0)).to_contain_class("changed")
    expect(tab.page.locator(".screen")).to_be_focused()
    for key in ("Tab", "Tab", "ArrowDown", "F2", "End", "!", "Enter"):
        keys.press(key, delay=50)
    expect(tab.page.locator(".group", has_text="Leeds!")).to_be_visible()
    for _ in range(12):
        keys.press("Tab")
        if tab.page.evaluate("document.activeElement.textContent.trim()") == "Reject":
            break
    keys.press("Enter")
    expect(tab.cell(2, 0)).to_have_text("LEEDS")

    tab.cell(3, 0).click()
    keys.press("Control+c")
    tab.cell(5, 0).click()
    keys.press("Control+v")
    expect(tab.cell(5, 0)).to_have_text("York")


def test_users_text_stays_text(tab, file):
    rows = "".join(f"{cell},{n}\n" for n, cell in enumerate([TAG] * 4 + [TAG.upper(), "{{1+1}}"]))
    tab.start(file("销售 <b>`$x`.csv", f"{TAG},n\n{rows}"))
    tab.go("Clean")
    expect(tab.cell(5, 0)).to_have_text("{{1+1}}")
    tab.page.locator(".ag-cell.changed").first.hover()
    expect(tab.page.locator(".ag-tooltip")).to_contain_text(TAG, ignore_case=True)
    tab.page.get_by_role("tab", name="Column").click()
    expect(tab.page.locator(".bar").first).to_contain_text(TAG, ignore_case=True)
    tab.page.locator(".ag-header-cell-filter-button").first.click()
    expect(tab.page.locator(".ticks")).to_contain_text(TAG, ignore_case=True)
    assert tab.page.locator("img").count() == 0
    tab.go("Download")
    assert tab.download("CSV").name == "销售 _b___x.clean.csv"
    tab.go("Stack, reshape")
    tab.choose("Column", TAG)
    tab.page.get_by_label("New name").fill("$(id)")
    tab.click("Rename")
    expect(tab.page.locator(".column-heading").first).to_contain_text("$(id)")
    tab.go("Reproduce")
    expect(tab.page.locator(".commands")).to_contain_text(f"--rename '{TAG}=$(id)'")
    assert tab.page.evaluate("window.ran") is None


def test_a_file_that_is_too_large_is_refused_before_it_is_sent(tab):
    drop = """(zone, size) => {
      const file = Object.defineProperty(new File(["a"], "huge.csv"), "size", { value: size });
      zone.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer: { files: [file] } }));
    }"""
    tab.page.locator(".drop-zone").evaluate(drop, MOST_BYTES + 1)
    expect(tab.page.get_by_role("alert")).to_have_text("A file may be at most 500 MB.")


def test_long_work_shows_progress_leaves_the_page_free_and_can_be_cancelled(tab, towns):
    project = ProjectWorkspace(tab.server.folder).create([towns])
    hold = project.folder / "files/towns.csv.hold"
    hold.touch()
    tab.page.goto(f"{tab.server.address}/p/{project.key}/clean")
    expect(tab.page.get_by_role("status")).to_contain_text("Reading the table")
    tab.go("Odds")
    expect(tab.page.locator(".odds-answer")).to_contain_text("Overround")
    tab.go("Clean")
    tab.click("Cancel")
    expect(tab.page.get_by_role("heading", name="Cancelled")).to_be_visible()
    hold.unlink()
    tab.click("Try again")
    expect(tab.cell(2, 0)).to_have_text("Leeds")


@pytest.mark.parametrize("path", ["../../private.csv", "{}/private.csv"])
def test_a_project_from_elsewhere_cannot_show_a_file_outside_its_folder(tab, towns, path):
    outside = tab.server.folder.parent
    (outside / "private.csv").write_text("town,salary\nLeeds,1\nYork,2\n")
    project = ProjectWorkspace(tab.server.folder).create([towns])
    project.keep("join", file=path.format(outside), options={}, is_fuzzy=False)
    tab.page.goto(f"{tab.server.address}/p/{project.key}/join")
    expect(tab.page.get_by_role("alert")).to_contain_text("outside its folder")
    assert "salary" not in tab.page.content()


def test_a_file_with_no_table_says_so_and_can_be_discarded(tab, file):
    tab.start(file("letter.pdf", "%PDF-1.4"))
    expect(tab.page.locator(".screen")).to_contain_text("letter.pdf is not a valid table")
    tab.go("Projects")
    tab.page.locator(".project", has_text="letter").get_by_label("Move to the trash").click()
    expect(tab.page.locator(".project", has_text="letter")).to_have_count(0)


def test_each_browser_chooses_its_language_for_pages_and_jobs(tab, file):
    tab.click("中文")
    expect(tab.page.locator("html")).to_have_attribute("lang", "zh-CN")
    tab.page.wait_for_function("window.did_handshake")
    tab.page.locator(".home .line > .q-btn").first.click()
    expect(tab.page.locator(".project-name")).to_have_text("二手房")
    tab.page.locator(".brand").click()
    tab.drop(file("empty.csv", "a,b\n"))
    expect(tab.page.locator(".question .aside")).to_contain_text(re.compile("empty.csv.*[一-龥]"))
