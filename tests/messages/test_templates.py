"""Every sentence in the source is a literal template that can be extracted and rendered."""

import ast
import re
import string
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "src/burnish"
SAYERS = {"Message", "Message.plural", "BurnishError", "ClusterError", "Cancelled"}


def calls():
    for path in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in SAYERS:
                yield f"{path.relative_to(SOURCE)}:{node.lineno}", node


CALLS = list(calls())
# The reasons of a ledger or a prediction take some of their values from columns, later.
FILLED_BY_ROW = {
    str(path.relative_to(SOURCE))
    for path in SOURCE.rglob("*.py")
    if re.search(r"reasons\(|\)\.translated\(\)", path.read_text("utf-8"))
}


def templates(call):
    return [each.value for each in call.args if isinstance(each, ast.Constant)]


def test_no_template_is_built_at_run_time():
    built = [
        place
        for place, call in CALLS
        if any(isinstance(each, ast.JoinedStr | ast.BinOp) for each in call.args)
    ]
    assert len(CALLS) > 100
    assert built == []


def test_every_field_of_a_template_is_given_a_value():
    lacking = []
    for place, call in CALLS:
        given = {keyword.arg for keyword in call.keywords}
        if None in given or place.partition(":")[0] in FILLED_BY_ROW:  # None: they are in a dict
            continue
        for template in templates(call):
            template = template if given else re.sub(r"%\{.*?\}", "", template)  # Plotly's fields
            fields = (field for _, field, _, _ in string.Formatter().parse(template) if field)
            lacking += [(place, f) for f in fields if re.split(r"[.\[]", f)[0] not in given]
    assert lacking == []


def test_only_the_command_line_names_a_flag():
    naming = [
        place
        for place, call in CALLS
        if not place.startswith("cli") and re.search(r"(^|\s)--[a-z]", " ".join(templates(call)))
    ]
    assert naming == []
