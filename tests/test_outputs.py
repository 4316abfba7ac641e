import errno
import subprocess
import sys

import pytest

from burnish import BurnishError
from burnish.errors import require_known
from burnish.outputs import check_folder, protect_inputs, replacing


def test_a_full_disk_leaves_the_earlier_output_whole(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises(BurnishError, match="No space left"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("out.csv", "earlier")
    ]


def test_a_kill_while_writing_leaves_the_earlier_output_whole(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    script = (
        "import os, sys\nfrom burnish.outputs import replacing\n"
        "with replacing(sys.argv[1]) as draft:\n draft.write_text('half'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "earlier"


def test_an_input_is_protected_under_any_of_its_names(tmp_path):
    (tmp_path / "in.csv").write_text("a")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    with pytest.raises(BurnishError, match="never overwrites"):
        protect_inputs([tmp_path / "link.csv"], [None, str(tmp_path / "in.csv")])


def test_a_folder_that_cannot_be_written_is_refused_before_the_work(tmp_path, monkeypatch):
    (tmp_path / "file").write_text("a")
    with pytest.raises(BurnishError, match="is a file"):
        check_folder(tmp_path / "file" / "out")
    monkeypatch.setattr("os.access", lambda *_: False)  # permissions do not bind root
    with pytest.raises(BurnishError, match="read-only"):
        check_folder(tmp_path / "out")


def test_an_unknown_name_points_to_the_nearest():
    with pytest.raises(BurnishError) as refusal:
        require_known("prise", ["Name", "Price"], "column", "cars.xlsx")
    assert str(refusal.value) == 'cars.xlsx: there is no column "prise". Did you mean "Price"?'
