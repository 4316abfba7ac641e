"""Close rows that are two things stay apart, and those that were written twice still merge."""

from itertools import product

import numpy as np
import polars as pl
import pytest

import burnish
from burnish.linking.records.codes import codes_of
from burnish.linking.records.roles import Role

SYLLABLES = [c + v + e for c in "bdfgklmnprstv" for v in "aeiou" for e in ("", "n", "r")]
CHARACTERS = list(
    "伟芳娜秀英敏静丽强磊军洋勇艳杰娟涛明超兰霞平刚桂华建国文玉红晓东海志鹏辉俊雪梅浩欣"
)


def phrases(count, n_words, seed=0):
    parts = np.random.default_rng(seed).choice(SYLLABLES, (count, n_words, 3))
    return pl.Series([" ".join("".join(word).title() for word in phrase) for phrase in parts])


def entities(table):
    return burnish.duplicates(table).table["entity"].to_list()


def apart(table):
    return entities(table) == [*range(1, table.height + 1)]


PRODUCTS = pl.DataFrame({"Title": phrases(200, 5), "Maker": phrases(200, 2, 1), "Shelf": "A"})


@pytest.mark.parametrize(
    "change",
    [
        pl.col("Title") + " Pro",
        pl.col("Title") + " 2 Pack",
        pl.lit("B").alias("Shelf"),
    ],
    ids=["edition", "pack", "column"],
)
def test_a_catalogue_in_which_everything_has_a_variant_is_left_alone(change):
    table = pl.concat([PRODUCTS, PRODUCTS.with_columns(change)])
    found = burnish.duplicates(table, accept=True)
    assert found.merged.height == 400
    assert found.summary()["possible"] == 200


def test_a_long_title_still_names_its_product():
    titles = pl.DataFrame({"Product name": phrases(200, 18)})
    sellers = PRODUCTS[:100].select("Maker", Category=phrases(100, 2, 2), Rating=pl.lit(4))
    assert apart(titles.hstack(pl.concat([sellers, sellers])))


def test_patchy_specifications_are_no_sign_of_a_second_writing():
    backlight = pl.Series(["White", None] * 100)
    variants = PRODUCTS.with_columns(pl.col("Title") + " Pro", Backlight=backlight)
    assert apart(pl.concat([PRODUCTS, variants], how="diagonal"))


def test_a_school_and_its_branch_are_not_one_for_their_web_addresses():
    hosts = phrases(200, 1, 2).str.to_lowercase() + ".edu.cn"
    schools = PRODUCTS.with_columns(Site="www." + hosts)
    branches = PRODUCTS.with_columns(pl.col("Title") + " Annex", Site="http://www.xy." + hosts)
    assert apart(pl.concat([schools, branches]))


def test_a_size_with_decimals_makes_another_product():
    sizes = pl.Series([23.8] * 200 + [31.5] * 200).alias("Screen size")
    assert apart(pl.concat([PRODUCTS, PRODUCTS]).with_columns(sizes))


def test_a_mistyped_row_among_variants_merges_and_they_do_not():
    variants = PRODUCTS[:60].with_columns(pl.col("Title") + " Deluxe")
    slips = PRODUCTS[100:160].with_columns(pl.col("Title").str.replace(r"(\w{4})\w", "${1}x"))
    found = entities(pl.concat([PRODUCTS, variants, slips]))
    assert found == [*range(1, 261), *range(101, 161)]


def test_an_added_word_is_passed_where_the_pairs_show_a_second_writing():
    again = PRODUCTS.with_columns(pl.col("Title") + " New", pl.col("Maker").str.to_uppercase())
    assert entities(pl.concat([PRODUCTS, again])) == [*range(1, 201)] * 2


def test_another_year_is_another_issue_however_it_was_written():
    papers = PRODUCTS.with_columns(Year=pl.lit("1997"))
    again = papers.with_columns(
        pl.col("Title").str.to_uppercase(), Year=pl.Series(["1997", "97", "1998", "1997"] * 50)
    )
    found = entities(pl.concat([papers, again]))[200:]
    assert [entity > 200 for entity in found] == [False, False, True, False] * 50


def test_assets_that_differ_only_in_their_tag_are_left_alone():
    fleet = PRODUCTS[:40].sample(300, with_replacement=True, seed=0).rename({"Title": "Kind"})
    tags = [f"N{100 + n}{'WUA'[n % 3]}S" for n in range(300)]
    assert apart(fleet.with_columns(Tag=pl.Series(tags), Model=pl.lit("737-3H4")))


def test_chinese_siblings_with_one_phone_and_address_are_left_alone():
    rng, rows = np.random.default_rng(0), []
    for home in range(150):
        stem = rng.choice(list("王李张刘陈杨")) + rng.choice(CHARACTERS)
        phone, address = f"13{rng.integers(10**8, 10**9)}", f"朝阳区建国路{home + 1}号"
        rows += [
            (stem + last, phone, address) for last in rng.choice(list("龙凤山川松竹"), 2, False)
        ]
    assert apart(pl.DataFrame(rows, ["姓名", "电话", "地址"], orient="row"))


def test_relatives_stay_apart_in_a_table_that_has_duplicates_too():
    homes = pl.DataFrame(
        {"Surname": phrases(150, 1), "Street": phrases(150, 2, 1), "Phone": phrases(150, 1, 2)}
    )
    people = pl.concat([homes, homes]).with_columns(phrases(300, 1, 3).alias("First name"))
    again = people[:40].with_columns(Phone=None)
    assert entities(pl.concat([people, again])) == [*range(1, 301), *range(1, 41)]


def test_codes_are_found_whole_and_measures_are_not_codes():
    titles = [
        "Panasonic KX-TG9332T 1080p Phone",
        "Frame 18x24in, 500-sheet MP3",
        "Dell 0101/093600",
    ]
    found = codes_of(pl.DataFrame({"name": titles}), {"name": Role.TITLE})
    assert found.to_list() == ["KXTG9332T", "", "0101093600"]


def test_codes_that_differ_in_a_letter_pair_each_product_with_its_own():
    codes = pl.Series([f"KX-{1000 + 37 * (n // 2)}{'BW'[n % 2]}" for n in range(200)])
    brands, kinds = (phrases(100, 1, seed).gather(np.arange(200) // 2) for seed in (0, 1))
    ours = brands + " " + codes + " " + kinds + " Cordless"
    theirs = "New " + brands + " " + kinds + " " + codes.str.replace("-", "")
    assert entities(pl.DataFrame({"Title": pl.concat([ours, theirs])})) == [*range(1, 201)] * 2


def two_shops(n_products=150, n_variants=20):
    """Two lists in their own words. The first has some products in a Pro edition too."""
    brands, kinds, series = (phrases(n_products, 2, seed) for seed in range(3))
    words = np.random.default_rng(0).choice(phrases(200, 1, 3), (n_products, 20))
    blurbs = [" ".join(blurb) for blurb in words]
    ours = pl.DataFrame({"Title": brands + " " + series + " " + kinds, "About": blurbs})
    theirs = pl.DataFrame(
        {"Title": "New " + brands + " " + kinds + " " + series, "About": None},
        schema=ours.schema,
    )
    variants = ours[:n_variants].with_columns(pl.col("Title") + " Pro")
    return pl.concat([ours, variants]), theirs


@pytest.mark.parametrize(
    ("mark", "first_sold"),
    [*product(["file", "column", "description"], [0, 20]), ("third row", 0)],
)
def test_variants_within_one_of_two_stacked_lists_are_only_listed(tmp_path, mark, first_sold):
    ours, theirs = two_shops()
    theirs = theirs[first_sold:]  # the second shop may lack the products that have variants
    data = pl.concat([ours, theirs])
    if mark == "file":
        data = [tmp_path / "ours.csv", tmp_path / "theirs.csv"]
        ours.write_csv(data[0])
        theirs.write_csv(data[1])
    elif mark == "column":
        data = data.with_columns(Shop=pl.Series(["North"] * len(ours) + ["South"] * len(theirs)))
    elif mark == "third row":
        data = data.drop("About")
    found = burnish.duplicates(data, accept=True)
    entity = found.table["entity"]
    assert entity[: len(ours)].is_unique().all()
    assert (entity[20:150] == entity[-130:]).all()
    assert found.summary()["possible"] >= 20


def test_a_row_written_twice_within_one_of_two_lists_still_merges(tmp_path):
    ours, theirs = two_shops()
    slips = ours[50:55].with_columns(pl.col("Title").str.replace(r"(\w{4})\w", "${1}x"))
    pl.concat([ours, slips]).write_csv(tmp_path / "ours.csv")
    theirs.write_csv(tmp_path / "theirs.csv")
    assert entities(tmp_path)[170:175] == [*range(51, 56)]


def test_files_that_each_hold_both_wordings_are_not_taken_for_two_lists(tmp_path):
    table = pl.concat(two_shops(n_variants=0)).sample(fraction=1, shuffle=True, seed=0)
    table[:150].write_csv(tmp_path / "may.csv")
    table[150:].write_csv(tmp_path / "june.csv")
    assert burnish.duplicates(tmp_path).merged.height == 150


PLACES = pl.DataFrame({"Name": phrases(120, 2)})
# The second list adds a word to half of its names, and so shows that it is no copy.
AGAIN = pl.concat([PLACES[:60].with_columns(pl.col("Name") + " Town"), PLACES[60:]])


def marked(header, *lists):
    """The lists, each with a column that names it."""
    return [part.with_columns(pl.lit(f"No. {n}").alias(header)) for n, part in enumerate(lists, 1)]


def is_left_out(found):
    return any("only name a row's list" in str(note) for note in found.notes)


@pytest.mark.parametrize("header", ["Shop", "data_source", "SourceSystem", "数据来源", "店铺名称"])
def test_lists_merge_as_they_would_without_the_column_that_names_them(header):
    found = burnish.duplicates(pl.concat(marked(header, PLACES, AGAIN)))
    entity = found.table["entity"].to_list()
    assert entity == entities(pl.concat([PLACES, AGAIN]))
    assert entity[180:] == entity[60:120]
    assert is_left_out(found)
    assert found.table[header].to_list() == ["No. 1"] * 120 + ["No. 2"] * 120


def test_a_few_customers_from_two_systems_merge():
    rows = [
        ("Margaret Okafor", "12 Mill Lane", "CRM"),
        ("Tom Whitfield", "4 Abbey Road", "CRM"),
        ("Priya Raman", "9 Kiln Close", "CRM"),
        ("Margret Okafor", "12 Mill Ln", "Billing"),
        ("Joseph Lindqvist", "71 Quay Street", "Billing"),
    ]
    table = pl.DataFrame(rows, ["Name", "Address", "Source"], orient="row")
    assert entities(table) == [1, 2, 3, 1, 4]


@pytest.mark.parametrize("header", ["Shop", "Source"])
def test_a_second_table_is_linked_whatever_it_calls_its_list(header):
    found = burnish.duplicates(*marked(header, PLACES, PLACES.reverse()))
    assert found.against["entity"].to_list() == found.table["entity"].reverse().to_list()
    assert is_left_out(found)


def test_a_stock_list_keeps_a_row_for_each_store():
    found = burnish.duplicates(pl.concat(marked("Store", PRODUCTS, PRODUCTS, PRODUCTS)))
    assert found.merged.height == 600
    assert not is_left_out(found)


def test_two_stock_lists_pair_up_by_store():
    stock = pl.concat(marked("Store", PRODUCTS, PRODUCTS))
    found = burnish.duplicates(stock, stock.reverse())
    assert found.against["entity"].to_list() == found.table["entity"].reverse().to_list()


def test_two_chains_with_branches_in_one_mall_stay_apart():
    malls = pl.DataFrame({"Address": phrases(120, 4)})
    next_door = malls.with_columns(pl.col("Address").str.to_uppercase())
    chains = pl.Series("Store name", ["Costa"] * 120 + ["Greggs"] * 120)
    found = burnish.duplicates(pl.concat([malls, next_door]).with_columns(chains))
    assert not is_left_out(found)
    assert found.merged.height == 240


def test_a_game_on_two_platforms_is_two_products():
    editions = [PRODUCTS.with_columns(pl.col("Title") + name) for name in (" Xbox", " Switch")]
    assert burnish.duplicates(pl.concat(marked("Platform", *editions))).merged.height == 400


@pytest.mark.parametrize(("header", "columns"), [("Power source", []), ("Shop", ["Name", "Shop"])])
def test_a_column_that_describes_or_was_asked_for_is_compared(header, columns):
    found = burnish.duplicates(pl.concat(marked(header, PLACES, AGAIN)), columns=columns)
    assert found.merged.height == 240
    assert not is_left_out(found)


def test_an_identical_row_of_a_second_table_outranks_one_that_is_only_alike():
    stock = pl.concat(marked("Bin", PRODUCTS, PRODUCTS, PRODUCTS))
    found = burnish.duplicates(stock, stock.reverse(), accept=True)
    assert found.against["entity"].to_list() == found.table["entity"].reverse().to_list()
