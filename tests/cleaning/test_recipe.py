import json
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import burnish
from burnish import BurnishError, Recipe
from burnish.files.source import Source

TOWNS = {"A1": "Springfield", "B2": "Worcester", "C3": "Cambridge"}
SLIPS = {
    "town": [
        "Sprngfield",
        "Springfeild",
        "Springfieldd",
        "worcester",
        "Cambridge",
        "Cambrige",
        None,
    ],
    "code": ["a1", "B2", "B 2", None],
    "kg": ["-999", "heavy", "70000", "unknown", None],
}


def table_with(slips):
    codes = [*TOWNS] * 15
    cells = {"code": codes, "town": [TOWNS[c] for c in codes], "kg": [f"{n}.5" for n in range(45)]}
    for row, (column, value) in slips.items():
        cells[column][row] = value
    return pl.DataFrame(cells)


MESSY = table_with({0: ("town", "Sprngfield"), 1: ("town", "worcester"), 2: ("kg", "-999")})
TABLES = st.dictionaries(
    st.integers(0, 44),
    st.sampled_from([(column, value) for column, values in SLIPS.items() for value in values]),
    max_size=7,
).map(table_with)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "town", "kg", "7", "\ud800", "date", "typo"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["kind", "before", "after", "x"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def replay(recipe, table):
    return recipe.apply(Source(table).load())


@given(TABLES, st.booleans(), st.booleans())
def test_the_ledger_lists_exactly_the_cells_whose_meaning_changed(table, accept, fill):
    result = burnish.clean(table, accept=accept, fill=fill)
    changed = {
        (row, name)
        for name in table.columns
        for row, (before, after) in enumerate(zip(table[name], result.table[name], strict=True))
        if before != (after if not isinstance(after, float) else f"{after:g}")
    }
    assert set(result.changes.filter("applied").select("row", "column").rows()) == changed


@given(TABLES, st.booleans(), st.booleans())
def test_a_saved_recipe_repeats_the_cleaning_and_twice_equals_once(table, accept, fill):
    result = burnish.clean(table, accept=accept, fill=fill)
    recipe = Recipe.from_json(json.loads(json.dumps(result.recipe.to_json())))
    once = replay(recipe, table).table
    assert_frame_equal(once, result.table)
    assert_frame_equal(replay(recipe, once).table, once)


@given(TABLES, st.booleans())
def test_on_other_rows_twice_equals_once_and_a_row_alone_equals_the_batch(table, fill):
    recipe = burnish.clean(MESSY, accept=True, fill=fill).recipe
    once = replay(recipe, table).table
    assert_frame_equal(replay(recipe, once).table, once)
    assert replay(recipe, table[:1]).table.row(0) == once.row(0)


def places(node):
    for key, child in enumerate(node) if isinstance(node, list) else node.items():
        yield node, key
        if isinstance(child, list | dict):
            yield from places(child)


@pytest.fixture(scope="module")
def saved():
    return json.dumps(burnish.clean(MESSY, fill=True, one_hot=["code"]).recipe.to_json())


@given(st.data())
def test_a_damaged_recipe_works_or_is_refused(saved, data):
    damaged = json.loads(saved)
    node, key = data.draw(st.sampled_from(list(places(damaged))))
    if data.draw(st.booleans()):
        node[key] = data.draw(JSON)
    else:
        del node[key]
    with suppress(BurnishError):
        assert burnish.clean(MESSY, recipe=Recipe.from_json(damaged)).table.height == MESSY.height


@given(st.binary(max_size=20) | st.just(b"[" * 100_000) | st.just(b"1" * 5000))
def test_a_file_that_is_no_recipe_is_refused_by_name(tmp_path, content):
    (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(BurnishError, match=r"r\.json"):
        Recipe.load(tmp_path / "r.json")


def test_a_later_version_is_refused(saved):
    with pytest.raises(BurnishError, match=r"version 3.*Upgrade"):
        Recipe.from_json(json.loads(saved) | {"version": 3})


def test_a_repair_that_a_key_justified_is_replayed_only_under_that_key():
    new = pl.DataFrame({"kg": ["1", "2"], "town": ["Sprngfield"] * 2, "code": ["A1", "C3"]})
    recipe = burnish.clean(MESSY).recipe
    assert replay(recipe, new).table["town"].to_list() == ["Springfield", "Sprngfield"]
    assert "A1" not in json.dumps(recipe.select(["town", "kg"]).to_json())


def test_a_recipe_says_what_no_longer_fits_and_only_suggests_more():
    new = table_with({0: ("kg", "heavy"), 1: ("town", "Worcestre"), 2: ("town", "CAMBRIDGE")})
    result = burnish.clean(new.with_columns(extra=1), recipe=burnish.clean(MESSY).recipe)
    assert result.table["town"][:3].to_list() == ["Springfield", "Worcestre", "Cambridge"]
    assert result.changes.filter(~pl.col("applied"))["after"].to_list() == ["Worcester"]
    assert result.notes == (
        'Column "kg_note" keeps the words that "kg" cannot hold.',
        'Column "kg": 1 cell could not be read as a number and became missing: "heavy" in C2.',
        'Column "town" has 1 new value: "Worcestre".',
        'Column "extra" is not in the recipe, so it was typed afresh.',
    )


def test_a_missing_column_is_named():
    with pytest.raises(BurnishError, match=r'no column "town"\. Did you mean "Towns"'):
        replay(burnish.clean(MESSY).recipe, MESSY.rename({"town": "Towns"}))


def test_no_rows_give_no_rows():
    assert replay(burnish.clean(MESSY).recipe, MESSY[:0]).table.shape == (0, 3)


def test_a_recipe_of_format_1_gives_the_table_that_it_gave_then_even_when_saved_again(tmp_path):
    golden = Path(__file__).parent / "golden"
    Recipe.load(golden / "format-1.json").save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text("utf-8"))["version"] == 2
    for recipe in (golden / "format-1.json", tmp_path / "again.json"):
        table = burnish.clean(golden / "rows.csv", recipe=recipe).table
        assert table.write_csv() == (golden / "format-1.cleaned.csv").read_text("utf-8")


def test_the_saved_form_is_pinned(snapshot):
    table = MESSY.with_columns(n=pl.Series(["CLOSED"] * 2 + [str(n) for n in range(43)]))
    options = {"rename": {"code": "key"}, "fill": True, "one_hot": "key", "drop_duplicates": True}
    recipe = burnish.clean(table, **options).recipe
    assert recipe.to_json() == snapshot
    assert Recipe.from_json(recipe.to_json()) == recipe


@pytest.mark.parametrize(
    ("column", "says"),
    [
        ({"fill": 3}, r'column "x".*str \| null.*fill'),
        ({"spelings": []}, r'column "x".*unknown field `spelings`'),
        ({"spellings": [{"before": None, "after": "a"}]}, 'needs "where"'),
        ({"note": {"name": "x"}}, 'two columns "x"'),
    ],
)
def test_a_slip_in_an_edited_recipe_is_placed(column, says):
    columns = {"x": {"type": {"kind": "text"}, **column}}
    with pytest.raises(BurnishError, match=says):
        Recipe.from_json({"format": "burnish recipe", "version": 2, "columns": columns})


def test_a_recipe_replays_the_other_names_of_its_columns():
    recipe = burnish.clean(MESSY, rename={"kg": "weight"}).recipe
    assert burnish.clean(MESSY, recipe=recipe).table.columns == ["code", "town", "weight"]
    assert recipe.select(["weight"]).reshaping.aliases == {"kg": "weight"}


def test_a_change_to_some_cells_of_a_value_is_no_spelling():
    table = table_with({1: ("town", "worcester"), 4: ("town", "worcester")})
    review = burnish.clean(table).changes.with_columns(applied=pl.col("row") == 1)
    review = review.with_columns(after=pl.when("applied").then("after").otherwise("before"))
    reviewed = burnish.clean(table, review=review)
    assert reviewed.table["town"].gather([1, 4]).to_list() == ["Worcester", "worcester"]
    assert reviewed.recipe.steps["town"].spellings == ()


def test_a_suggestion_that_only_some_cells_of_a_value_took_is_no_spelling():
    table = pl.DataFrame({"x": [999, 999, *range(100, 160)], "n": range(62)})
    review = burnish.clean(table).changes.with_columns(applied=pl.col("row") == 0)
    reviewed = burnish.clean(table, review=review)
    assert reviewed.table["x"][:2].to_list() == [None, 999]
    assert reviewed.recipe.steps["x"].spellings == ()


def test_a_model_s_part_of_a_recipe_fills_and_spreads_nothing():
    recipe = burnish.clean(MESSY, fill=True, one_hot=["code"]).recipe.select(["code", "kg"])
    assert replay(recipe, MESSY).table["kg"][2] is None
    assert recipe.levels == {}


def test_a_repaired_key_allows_the_repair_that_depends_on_it():
    def column(before, after, key, value):
        spelling = {"before": before, "after": after, "where": {"column": key, "is": value}}
        return {"type": {"kind": "text"}, "spellings": [spelling]}

    columns = {
        "street": column("Hgh", "High", "town", "York"),
        "town": column("Yrk", "York", "code", "A1"),
        "code": {"type": {"kind": "text"}},
    }
    recipe = Recipe.from_json({"format": "burnish recipe", "version": 2, "columns": columns})
    row = {"street": "Hgh", "town": "Yrk", "code": "A1"}
    assert replay(recipe, row).table.row(0) == ("High", "York", "A1")


def test_a_new_address_is_no_variant_of_a_known_one():
    recipe = burnish.clean(pl.DataFrame({"email": ["ann.lee@x.com", "bo@x.com"] * 9})).recipe
    new = pl.DataFrame({"email": ["annlee@x.com", "Ann.Lee@x.com"]})
    replayed = burnish.clean(new, recipe=recipe).table["email"]
    assert replayed.to_list() == ["annlee@x.com", "ann.lee@x.com"]
