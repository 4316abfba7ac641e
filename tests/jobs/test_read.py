import logging
import subprocess
import sys

import burnish


def test_notes_go_to_the_log(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("Orders\nItem,Weight\nbolt,5 kg\n")
    with caplog.at_level(logging.INFO, "burnish"):
        assert burnish.read(tmp_path / "a.csv").rows() == [("bolt", 5)]
    assert "Set aside row 1" in caplog.text
    assert "amounts in kg" in caplog.text


def test_reading_and_writing_import_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_text("城市;重量\n成都;1,5 kg\n", "utf-8")
    script = (
        "import sys, burnish; burnish.write(burnish.read('a.csv'), 'a.xlsx');"
        "burnish.read('a.xlsx'); print({'numba', 'scipy', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"set()", done.stderr
