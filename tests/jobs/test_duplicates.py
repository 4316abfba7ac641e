import json

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import burnish
from burnish import BurnishError

CUSTOMERS = {
    "No": [1, 2, 3, 4, 5, 6],
    "Name": [
        "Margaret Okafor", "Tom Whitfield", "Margret Okafor", "Priya Raman", "MARGARET OKAFOR",
        "Thomas Whitfield",
    ],
    "Street": ["12 Mill Lane", "4 Abbey Road", "12 Mill Ln", "77 Quay St", None, "9 Kiln Close"],
    "Phone": [
        None, "0117 496 0333", "0113 496 0721", "0121 496 0858", "0113-496-0721", "0117 496 0333",
    ],
}  # fmt: skip
SYLLABLES = [c + v + e for c in "bdfgklmnprstv" for v in "aeiou" for e in ("", "n", "r")]


def entities(header, *rows, **options):
    table = pl.DataFrame(list(rows), header.split(), orient="row")
    return burnish.duplicates(table, **options).table["entity"].to_list()


def households(n_people, n_repeats):
    """People who share surnames and addresses in threes. The last rows repeat the first ones."""
    rng = np.random.default_rng(0)

    def words(count):
        return ["".join(parts).title() for parts in rng.choice(SYLLABLES, (count, 3))]

    homes = rng.integers(0, n_people // 3, n_people)
    people = pl.DataFrame({
        "First name": rng.choice(words(200), n_people),
        "Surname": np.array(words(n_people))[homes],
        "Born": pl.Series(rng.integers(-9000, 12000, n_people)).cast(pl.Date),
        "Street": np.array([f"{n % 90} {name} Road" for n, name in enumerate(words(300))])[homes],
        "Town": np.array(words(20))[homes % 20],
        "Joined": pl.Series(rng.integers(19000, 20000, n_people)).cast(pl.Date),
        "Balance": rng.uniform(0, 900, n_people).round(2),
    })  # fmt: skip
    again = people.head(n_repeats).with_columns(
        pl.col("Surname").str.replace(r"(\w\w)\w", "${1}x"),
        pl.col("Joined", "Balance").reverse(),
    )
    return pl.concat([people, again])


def test_rows_keep_their_order_and_kind_and_gain_an_entity(frame):
    found = burnish.duplicates(frame(CUSTOMERS))
    assert all(isinstance(each, frame) for each in (found.table, found.pairs, found.merged))
    assert list(found.table["entity"]) == [1, 2, 1, 3, 1, 4]
    assert list(found.table["Name"]) == CUSTOMERS["Name"]


def test_a_pandas_index_is_kept():
    found = burnish.duplicates(pd.DataFrame(CUSTOMERS, index=list("uvwxyz")))
    assert found.table.loc["w", "entity"] == 1


def test_pairs_name_the_columns_that_agree_and_differ():
    pairs = burnish.duplicates(pl.DataFrame(CUSTOMERS)).pairs
    described = {(left, right): rest for left, right, _, *rest in pairs.rows()}
    assert described[0, 2] == [True, True, "Street", "Name", ""]
    assert described[1, 5] == [False, False, "Phone", "Name", "Street"]


def test_a_merged_row_takes_the_commonest_value_and_fills_blanks():
    rows = {
        "Name": ["Margret Okafor", "Margaret Okafor", "Margaret Okafor", "Tom Whitfield"],
        "Street": ["12 Mill Lane", "12 Mill Lane", "12 Mill Lane", "4 Abbey Road"],
        "Email": ["n/a", None, "mo@example.org", None],
    }
    assert burnish.duplicates(pl.DataFrame(rows)).merged.rows() == [
        (1, 3, "Margaret Okafor", "12 Mill Lane", "mo@example.org"),
        (2, 1, "Tom Whitfield", "4 Abbey Road", None),
    ]


@pytest.mark.parametrize("n_repeats", [0, 6, 200])
def test_repeats_are_found_however_few_and_families_stay_apart(n_repeats):
    found = burnish.duplicates(households(900, n_repeats)).table["entity"].to_list()
    assert found == [*range(1, 901), *range(1, n_repeats + 1)]


def test_the_order_of_the_rows_does_not_matter():
    table = households(300, 60).with_row_index("place")
    shuffled = table.sample(fraction=1, shuffle=True, seed=0)
    groups = [
        burnish.duplicates(each).table.group_by("entity").agg(pl.col("place").sort())["place"]
        for each in (table, shuffled)
    ]
    assert sorted(groups[0].to_list()) == sorted(groups[1].to_list())


def test_chinese_names_and_addresses():
    assert entities(
        "姓名 电话 地址",
        ("张伟", "13800138000", "北京市朝阳区建国路88号"),
        ("張偉", "138-0013-8000", "朝阳区建国路88号"),
        ("张玮", "13800138000", "北京朝阳区建国路88号"),
        ("李娜", "13911112222", "上海市浦东新区世纪大道100号"),
        ("王芳", "13733334444", "北京市朝阳区建国路88号"),
        ("张伟", "15099998888", "广州市天河区体育西路5号"),
    ) == [1, 1, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "pair",
    [
        [("Joan Carter", "joan.carter@example.org"), ("John Carter", "john.carter@example.org")],
        [("Sony Ear Bud Phones in White", "EX32W"), ("Sony Ear Bud Phones in Black", "EX32B")],
        [("宝安区松岗街道燕川社区北三巷19号", None), ("宝安区松岗街道燕川社区北三巷9号", None)],
    ],
    ids=["people", "colours", "houses"],
)  # fmt: skip
def test_variants_are_not_merged(pair):
    others = [("Priya Raman", "pr@quay.net"), ("Bosch Cordless Drill", "GSR-18V")]
    assert entities("a b", *pair, *others) == [1, 2, 3, 4]


def test_equal_answers_to_a_survey_are_only_suggested():
    rng = np.random.default_rng(0)
    survey = pl.DataFrame({name: rng.choice(["low", "fair", "high"], 200) for name in "abc"})
    found = burnish.duplicates(survey)
    assert found.merged.height == 200
    assert found.summary()["likely"] >= 200 - 27


def test_blank_rows_are_not_one_entity():
    assert entities("a b", (None, "n/a"), ("Ann Lee", "x"), (None, "n/a")) == [1, 2, 3]


def test_columns_says_what_identifies_a_row():
    rows = ("Acme Ltd", "blue steel pipes"), ("Globex", "paper"), ("ACME Limited", "ten red valves")
    assert entities("Firm Bought", *rows) == [1, 2, 3]
    assert entities("Firm Bought", *rows, columns="firm") == [1, 2, 1]


def test_a_column_already_called_entity_is_kept():
    table = burnish.duplicates(pl.DataFrame({"entity": ["Acme Ltd", "acme ltd"]})).table
    assert table.rows(named=True)[1] == {"entity_before": "acme ltd", "entity": 1}


def test_against_pairs_each_row_with_one_row_of_the_second_table():
    people = households(300, 40)
    master = people.head(300).rename({"First name": "given", "Town": "TOWN"}).drop("Balance")
    new = pl.concat(
        [people.tail(40), people.tail(1), households(5, 0).with_columns(Surname=pl.lit("Zyx"))]
    )
    found = burnish.duplicates(new, master)
    sure = found.pairs.filter("sure").sort("left")
    assert sure.select("left", "right").rows() == [(row, min(row, 39)) for row in range(41)]
    assert found.table["entity"][:40].equals(found.against["entity"][:40])
    assert found.merged.height == 305
    assert '"given" as "First name"' in found.notes[-1]


def test_identical_rows_of_two_tables_are_sure():
    found = burnish.duplicates(
        [{"a": "Globex"}, {"a": "Hooli"}], [{"b": "Initech"}, {"b": "GLOBEX"}]
    )
    assert found.pairs.select("left", "right", "sure").rows() == [(0, 1, True)]


def test_a_suggestion_is_taken_by_its_group_or_with_the_rest():
    table = pl.DataFrame(CUSTOMERS)
    waiting = burnish.duplicates(table).groups.filter(~pl.col("applied"))
    for accept in (waiting["id"][0], waiting["rule"][0]):
        assert burnish.duplicates(table, accept=accept).table["entity"][5] == 2


def test_accepting_everything_leaves_the_unlikely_pairs():
    found = burnish.duplicates(pl.DataFrame(CUSTOMERS), accept=True)
    assert found.summary()["likely"] == 0
    assert found.changes.filter("applied")["rule"].is_in(["possible duplicate"]).sum() == 0
    assert found.summary()["possible"] > 0


def test_a_review_refuses_takes_and_redirects_links():
    table = pl.DataFrame(CUSTOMERS)
    lines = burnish.duplicates(table).changes
    edited = lines.with_columns(applied=pl.col("cell") == "A7")
    assert burnish.duplicates(table, review=edited).table["entity"].to_list() == [1, 2, 3, 4, 5, 2]
    moved = edited.with_columns(after=pl.lit("a5"))
    assert burnish.duplicates(table, review=moved).table["entity"].to_list() == [1, 2, 3, 4, 5, 4]
    with pytest.raises(BurnishError, match='has "Q99" in "after"'):
        burnish.duplicates(table, review=edited.with_columns(after=pl.lit("Q99")))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (CUSTOMERS, {"columns": "Nmae"}, 'Did you mean "Name"'),
        (CUSTOMERS, {"against": [{"p": 0.5, "q": "zz"}]}, "no column in common"),
        (CUSTOMERS, {"accept": "gaaaaaaaa"}, "has no group"),
        ({f"c{n}": ["a", "b"] for n in range(201)}, {}, "at most 200"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(BurnishError, match=message):
        burnish.duplicates(pl.DataFrame(data), **options)


def test_it_can_be_cancelled():
    control = burnish.Control(lambda _: control.cancel())
    with pytest.raises(burnish.Cancelled):
        burnish.duplicates(pl.DataFrame(CUSTOMERS), control=control)


CELL = (
    st.none() | st.text("ab 1.张-", max_size=6) | st.text(st.characters(codec="utf-8"), max_size=40)
)
ROWS = st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6)


@settings(max_examples=30)
@given(ROWS, st.none() | ROWS)
def test_entities_are_what_the_sure_pairs_join(rows, others):
    schema = {"a": pl.String, "b": pl.String}
    tables = [pl.DataFrame(each, schema, orient="row") for each in (rows, others) if each]
    found = burnish.duplicates(*tables)
    assert found.table.height == len(rows)
    assert found.merged["rows"].sum() == sum(table.height for table in tables)
    assert others or found.pairs.filter("sure")["merged"].all()
    assert found.merged.height < found.merged["rows"].sum() or not found.pairs["sure"].any()
    assert found.page().sections


def test_the_command_and_a_review_of_its_ledger(cli, tmp_path, monkeypatch, snapshot):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(CUSTOMERS).write_csv("people.csv")
    assert cli("duplicates", "people.csv", "--out", "found.csv").out == snapshot
    ledger = tmp_path / "found.changes.csv"
    assert ledger.read_text("utf-8-sig") == snapshot
    assert burnish.read("found.merged.csv").height == 4
    assert "Thomas Whitfield" in (tmp_path / "found.report.html").read_text("utf-8")
    ledger.write_text(ledger.read_text("utf-8").replace(",false,", ",true,"), "utf-8")
    printed = cli("duplicates", "people.csv", "--review", ledger.name, "--json")
    assert json.loads(printed.out) == snapshot


def test_a_workbook_is_its_own_review(cli, tmp_path):
    import openpyxl

    pl.DataFrame(CUSTOMERS).write_csv(people := tmp_path / "people.csv")
    book = tmp_path / "found.xlsx"
    assert cli("duplicates", people, "--out", book).code == 0
    edited = openpyxl.load_workbook(book)
    header, *lines = edited["Changes"].rows
    for line in lines:
        line[[cell.value for cell in header].index("applied")].value = False
    edited.save(book)
    assert burnish.duplicates(people, review=book).merged.height == 6


def test_several_files_are_searched_together_and_reviewed_by_file(cli, tmp_path):
    paths = [tmp_path / "may.csv", tmp_path / "june.csv"]
    for path, part in zip(paths, pl.DataFrame(CUSTOMERS).iter_slices(3), strict=True):
        part.write_csv(path)
    assert cli("duplicates", *paths, "--out", tmp_path / "all.csv").code == 0
    lines = burnish.read(tmp_path / "all.changes.csv")
    assert lines.select("file", "cell", "after").row(-1) == ("june.csv", "A4", "may.csv!A3")
    table = burnish.duplicates(paths, review=lines.with_columns(applied=True)).table
    assert table.select("file", "entity").row(-1) == ("june.csv", 2)


@pytest.mark.parametrize(
    ("cell", "typed", "message"),
    [("B3", "Tim Whitfield", "only copied from your table"), ("E7", 2, "sheet Changes")],
)
def test_an_edit_of_the_workbooks_table_is_refused_and_not_lost(tmp_path, cell, typed, message):
    table, path = pl.DataFrame(CUSTOMERS), tmp_path / "found.xlsx"
    burnish.duplicates(table).save(path)
    assert burnish.duplicates(table, review=path).merged.height == 4
    book = openpyxl.load_workbook(path)
    book.worksheets[0][cell] = typed
    book.save(path)
    with pytest.raises(BurnishError, match=message):
        burnish.duplicates(table, review=path)


def test_the_report_opens_with_the_outcome_and_lists_every_pair():
    summary, _, merged, *_ = burnish.duplicates(households(900, 200)).page().sections
    assert str(summary.blocks[0].text).startswith("200 of the 1,100 rows repeat another")
    assert len(merged.blocks[0].rows) == 2 * 200


def test_an_empty_ledger_is_written_only_over_an_earlier_one(tmp_path):
    table, ledger = pl.DataFrame(CUSTOMERS), tmp_path / "found.changes.csv"
    strangers = burnish.duplicates(table[[0, 1, 3]])
    assert ledger not in strangers.save(tmp_path / "found.csv")
    assert ledger in burnish.duplicates(table).save(tmp_path / "found.csv")
    strangers.save(tmp_path / "found.csv")
    assert pl.read_csv(ledger).is_empty()
