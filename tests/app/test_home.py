from pathlib import Path

from playwright.sync_api import expect

from burnish.app.screens.home import EXAMPLE


def test_the_example_opens(tab):
    tab.start()
    tab.go("Clean")
    expect(tab.cell(0, 0)).not_to_be_empty()
    assert (tab.folder / "files" / "flats.xlsx").read_bytes() == EXAMPLE.read_bytes()


def test_the_packaged_example_is_the_manuals():
    assert EXAMPLE.read_bytes() == (Path(__file__).parents[2] / "examples/flats.xlsx").read_bytes()


def test_a_dropped_file_opens(tab, tmp_path):
    (file := tmp_path / "销售 <b>.csv").write_text("town,n\nLeeds,1\nYork,2\n")
    tab.start(file)
    tab.go("Clean")
    expect(tab.cell(1, 0)).to_have_text("York")
