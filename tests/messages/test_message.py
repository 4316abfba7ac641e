import pickle

import pytest

from burnish import BurnishError
from burnish.errors import find_column, require_known
from burnish.messages import Face, Message, Names, Numbers, Option, speaking_to
from burnish.parallel.threads import thread_map


@pytest.mark.parametrize(
    ("option", "python", "command", "page"),
    [
        (Option("order_by"), "order_by=", "--order-by", 'the "order by" option'),
        (
            Option("day_first", False),
            "day_first=False",
            "--month-first",
            'the "month first" option',
        ),
        (
            Option("keep", "Unit price"),
            "keep='Unit price'",
            '--keep "Unit price"',
            'the "keep" option set to "Unit price"',
        ),
        (
            Option("types", {"ZIP": "text"}),
            "types={'ZIP': 'text'}",
            "--type ZIP=text",
            'the "type" option set to ZIP=text',
        ),
    ],
)
def test_each_face_spells_an_option_its_own_way(option, python, command, page):
    message = Message("{option}", option=option)
    assert str(message) == python
    with speaking_to(Face.COMMAND):
        assert thread_map(str, [message] * 2, threads=2) == [command] * 2
    with speaking_to(Face.PAGE):
        assert str(message) == page


def test_a_name_in_a_suggested_command_is_never_run_by_the_shell():
    with speaking_to(Face.COMMAND):
        assert str(Option("keep", "$(date) `id`")) == "--keep '$(date) `id`'"


def test_users_text_is_never_a_template():
    assert str(Message('Column "{name}".', name="{0} {name.__class__}")) == (
        'Column "{0} {name.__class__}".'
    )


def test_long_lists_are_cut_short():
    assert str(Names("abcd", most=2)) == '"a", "b" and 2 more'
    assert str(Numbers([1, 2, 3, 5, 8, 9], most=2)) == "1–3, 5 and 2 more"


def test_an_error_keeps_its_message_across_processes():
    error = BurnishError(Message.plural("{count} row", "{count} rows", count=2))
    assert str(pickle.loads(pickle.dumps(error))) == "2 rows"


def test_an_unknown_name_points_to_the_nearest():
    with pytest.raises(BurnishError) as refusal:
        require_known("prise", ["Name", "Price"], Message("column"), "cars.xlsx")
    assert str(refusal.value) == 'cars.xlsx: there is no column "prise". Did you mean "Price"?'


def test_a_column_is_found_in_any_case_unless_two_differ_only_so():
    assert find_column("price", ["Name", "Price"]) == "Price"
    assert find_column("Life expectancy", ["Life expectancy ", "Year"]) == "Life expectancy "
    with pytest.raises(BurnishError, match="no column"):
        find_column("price", ["PRICE", "Price"])
