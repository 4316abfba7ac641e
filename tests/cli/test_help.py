import pytest


def test_help_shows_what_to_type_and_no_python_types(cli):
    page = " ".join(cli("run", "--help").out.split())
    assert page.startswith("Usage: burnish run FILE... --target COL [OPTIONS]")
    assert "--day-first | --month-first" in page
    assert "How long the whole job may take. Default: 60." in page
    assert "From: greedy, stack, best." in page
    assert "Do not learn from this column. May be repeated." in page
    assert "<" not in page


@pytest.mark.parametrize(("typed", "listed"), [([], "predict"), (["odds"], "implied")])
def test_a_group_with_no_command_lists_its_commands(cli, typed, listed):
    assert listed in cli(*typed).out


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("run a.csv", '--target COL is needed. See "burnish run --help".'),
        ("run a.csv --targt y", 'There is no option "--targt". Did you mean "--target"?'),
        ("run a.csv --target y --time soon", "--time SECONDS cannot take that value"),
        ("run a.csv --target", "'--target' requires an argument"),
        ("clen a.csv", 'There is no command "clen". Did you mean "clean"?'),
        ("clean a.csv --lang fr", 'there is no language "fr". Choose from "en", "zh".'),
    ],
)
def test_a_mistyped_command_is_refused_with_its_cause(cli, typed, said):
    refused = cli(*typed.split())
    assert refused.code == 2
    assert said in refused.err
