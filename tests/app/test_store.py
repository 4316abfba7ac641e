import ast
import json
import shlex
import shutil
from datetime import date
from operator import attrgetter
from pathlib import Path

import pytest

import burnish
from burnish import BurnishError, Control
from burnish.app.store import edits, record
from burnish.app.store.record import Correction, Decision, JobStep
from burnish.app.store.spelling import as_commands, as_python
from burnish.app.store.workspace import ProjectWorkspace

GOLDEN = Path(__file__).parent / "golden"
TOWNS = "town,n\nLeeds,1\nLeeds,2\nLEEDS,3\nYork,4\n"
YORK = Correction("A5", "town", "York", "Hull", file="towns.csv")


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "towns.csv").write_text(TOWNS)
    return ProjectWorkspace(tmp_path / "projects")


@pytest.fixture
def project(workspace, tmp_path):
    return workspace.create([tmp_path / "towns.csv"])


def towns(project):
    return project.cleaned().table["town"].to_list()


def test_changes_and_their_undoing_outlive_the_server(workspace, project):
    project.change(edits.correct(YORK))
    again = ProjectWorkspace(workspace.folder).open(project.key)
    assert towns(again)[-1] == "Hull"
    again.undo()
    assert towns(project)[-1] == "York"  # the first reads what the second saved
    project.redo()
    assert towns(again)[-1] == "Hull"


def test_projects_and_files_of_one_name_never_replace_each_other(workspace, project, tmp_path):
    other = workspace.create([tmp_path / "towns.csv"] * 2)
    assert other.folder != project.folder
    assert other.settings.files == ("files/towns.csv", "files/towns-2.csv")
    assert other.name == "towns and 1 more"


def test_a_correction_stays_with_its_file_when_another_is_stacked(workspace, project, tmp_path):
    project.change(edits.correct(YORK))
    project.change(edits.add_files([workspace.copy_in(tmp_path / "towns.csv", project.folder)]))
    assert towns(project)[3::4] == ["Hull", "York"]
    project.change(edits.remove_file("files/towns.csv"))
    assert towns(project)[3] == "York"


def test_decisions_on_groups_that_are_gone_do_not_stop_the_cleaning(project):
    project.change(edits.decide({"gaaaaaaaa": Decision("town", False, "changed")}))
    assert towns(project)[2] == "Leeds"
    assert "review" not in project.keywords()


def test_an_edit_that_makes_no_table_is_not_saved(project):
    with pytest.raises(BurnishError, match="periods"):
        project.change_if_sound(edits.set_options(unpivot=True), Control())
    assert (project.settings.options, project.record.past) == ({}, ())


def test_another_header_drops_what_was_said_of_the_old_columns(project):
    project.change(edits.add_option("types", {"n": "text"}))
    project.change(edits.correct(YORK))
    project.change(edits.set_options(header_row=0))
    assert (project.settings.options, project.settings.corrections) == ({"header_row": 0}, ())


def test_a_discarded_project_can_be_moved_back(workspace, project):
    place = workspace.discard(project.key)
    assert workspace.project_keys() == []
    place.rename(project.folder)
    assert towns(workspace.open(project.key))[0] == "Leeds"


def rewrite(project, **fields):
    path = project.folder / "project.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
    return path


def test_an_earlier_format_is_migrated(project, monkeypatch):
    monkeypatch.setitem(record.MIGRATIONS, 0, lambda plain: plain | {"name": plain["title"]})
    assert record.read_record(rewrite(project, format=0, title="Old")).name == "Old"


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"format": 99}, "newer burnish"),
        ({"settings": 3}, "damaged"),
        ({"settings": {"files": []}}, "damaged"),
        ({"settings": {"files": ["../../towns.csv"]}}, "damaged"),
        ({"settings": {"files": ["files/towns.csv"], "recipe": "/recipe.json"}}, "damaged"),
        ({"settings": {"files": ["files/towns.csv"], "options": {"review": "/a"}}}, "damaged"),
        ({"steps": {"join": [{"function": "join; ls", "arguments": []}]}}, "damaged"),
        ({"steps": {"join": [{"function": "outputs.os.remove", "arguments": []}]}}, "damaged"),
        ({"steps": {"join": [{"function": "join", "arguments": [], "save": "../a"}]}}, "damaged"),
        ({"past": [{"files": ["C:/towns.csv"]}]}, "damaged"),
    ],
)
def test_a_project_that_cannot_be_trusted_is_refused(project, fields, said):
    with pytest.raises(BurnishError, match=said):
        record.read_record(rewrite(project, **fields))


def test_a_project_with_a_link_in_it_is_refused(workspace, project, tmp_path):
    (project.folder / "files" / "other.csv").symlink_to(tmp_path / "towns.csv")
    with pytest.raises(BurnishError, match="is a link"):
        workspace.open(project.key)


def test_the_list_of_projects_follows_no_link(workspace, project, tmp_path):
    (workspace.folder / "linked").symlink_to(project.folder.rename(tmp_path / "elsewhere"))
    with pytest.raises(BurnishError, match="is a link"):
        workspace.record("linked")


def test_every_step_is_a_public_function():
    for name in record.FUNCTIONS:
        assert name.partition(".")[0] in burnish.__all__
        assert callable(attrgetter(name)(burnish))


def test_a_tools_saved_path_cannot_leave_the_folder(project):
    with pytest.raises(BurnishError, match="outside its folder"):
        project.file("join/../../../towns.csv")


@pytest.mark.parametrize("name", ['a"; echo $HOME `x`', "it's", "-n", "两 行\n列", "a=b"])
def test_users_text_in_a_step_is_one_word_to_a_shell_and_one_string_to_python(name):
    step = JobStep("clean", [["a.csv"]], {"sheet": name})
    assert shlex.split(as_commands([step])) == ["burnish", "clean", "a.csv", "--sheet", name]
    [keyword] = ast.parse(as_python([step])).body[1].value.keywords
    assert keyword.value.value == name


def test_a_project_of_format_1_opens_whole(tmp_path):
    project = ProjectWorkspace(shutil.copytree(GOLDEN, tmp_path / "projects")).open("format-1")
    table = project.cleaned().table
    assert table["town"].to_list() == ["Leeds", "Leeds", "LEEDS", "Hull", "York", "York"]
    assert table["code"].to_list() == ["1", "2", "3", "4", "5", "6"]
    assert table["day"][0] == date(2024, 3, 4)
    assert project.kept("join")["options"] == {"on": {"town": "place"}}
    assert as_commands(project.record.steps["join"]).splitlines()[-1] == (
        "burnish join clean.parquet join/regions.csv --on town=place --out joined.xlsx"
    )
    project.undo()
    assert towns(project)[3] == "York"
