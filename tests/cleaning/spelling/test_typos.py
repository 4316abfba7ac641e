import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import burnish
from burnish.cleaning.options import CleanOptions
from burnish.cleaning.spelling import channel
from burnish.cleaning.spelling.contents import holds_people
from burnish.cleaning.spelling.letters import oddness
from burnish.cleaning.spelling.shapes import stray_candidates
from burnish.cleaning.spelling.values import value_candidates
from burnish.cleaning.spelling.words import _is_a_term, _with_word
from burnish.cleaning.tally import Tally
from burnish.files.source import Source
from burnish.jobs.clean.job import clean_raw

STATES = ["Pennsylvania", "Massachusetts", "Connecticut"] * 40
TYPOS = {
    "Pensylvania": "Pennsylvania",
    "Pennsylvnia": "Pennsylvania",
    "Pennsylvaina": "Pennsylvania",
    "Pennsylbania": "Pennsylvania",
    "Massachusets": "Massachusetts",
    "Masachusetts": "Massachusetts",
}
DIFFERENT = """Austria|Australia;
Iceland|Ireland; Colombia|Columbia; 台州市|泰州市; 王芳|王方; 广东|广西;
mW|MW; Co|CO; Gb|GB; 10 mW|10 MW; Aaa|AAA; aB3xZ|Ab3Xz; A+|A-; A|A-; A*|A; C#|C; ER-/PR+|ER/PR+;
<5|>5; 1-2|12; v1.2|v12; -5 C|5 C; .5 mg|5 mg; m2|m²; .NET|NET; S/N|SN; M.S.|Ms; resign|re-sign;
causal|casual; desert|dessert; Philips|Phillips; II|IIa; RNA|mRNA; nitrate|nitrite; valid|invalid;
symmetric|asymmetric; 合格|不合格; 一等奖|二等奖"""


@pytest.mark.parametrize("pair", DIFFERENT.split(";"))
def test_values_that_differ_in_meaning_stay_apart_even_among_typos(cleaned, pair):
    a, b = pair.strip().split("|")
    for rare, common in ((a, b), (b, a)):
        assert cleaned([rare, *[common] * 60, *STATES, *TYPOS])[0] == rare


def test_typos_that_come_in_a_crowd_are_mended(cleaned):
    assert cleaned([*TYPOS, *STATES]) == [*TYPOS.values(), *STATES]


def test_a_lone_typo_is_suggested_and_accept_takes_it(cleaned, lines):
    cells = ["Pensylvania", *STATES]
    assert lines({"x": cells}) == [("Pensylvania", "Pennsylvania", False)]
    assert cleaned(cells, accept=True)[0] == "Pennsylvania"


def test_a_real_neighbour_survives_the_typos_of_the_value_beside_it(cleaned):
    cells = ["Iran", "Irqa", "Iarq", "Iraqq", "Irq", *["Iraq"] * 60]
    assert cleaned(cells)[:5] == ["Iran", *["Iraq"] * 4]


@pytest.mark.parametrize(
    ("family", "common"),
    [
        (["IIa", "IIb", "IIc"], "II"),
        (["mRNA", "tRNA", "rRNA"], "RNA"),
        (["GA", "LA", "MA", "PA", "VA", "WA"], "CA"),
        (["Grade B", "Grade C", "Grade D"], "Grade A"),
        (["SKU-1023", "SKU-10243", "SKU-102345"], "SKU-10234"),
        (["Marina", "Mariah", "Mari", "Mariam", "Marta"], "Maria"),
        (["第二人民医院", "第三人民医院", "第四人民医院"], "第一人民医院"),
    ],
)
def test_a_family_of_real_values_is_no_crowd_of_typos(cleaned, family, common):
    cells = [*family, *[common] * 60]
    assert cleaned(cells) == cells


def test_the_rest_of_the_row_can_speak_against_a_typo(lines):
    table = {"x": [*TYPOS, *STATES]}
    table["code"] = ["XX", *(state[:2] for state in [*TYPOS.values(), *STATES][1:])]
    found = lines(table)
    assert ("Pensylvania", "Pennsylvania", False) in found
    assert ("Pennsylvnia", "Pennsylvania", True) in found


def test_a_character_that_replaces_many_others_is_mended_everywhere(cleaned):
    broken = [state.replace(c, "x") for state in STATES[:3] for c in "aehinotuy" if c in state]
    assert set(cleaned([*broken, *STATES])) == set(STATES)


def test_a_common_word_is_mended_inside_values_that_all_differ(cleaned):
    names = [f"{a}{b}{a}" for a in "BCDFGH" for b in ("aru", "elo", "imbe", "ost", "uxa")]
    words = ["Cuonty", "Coutny", "Conuty", "Countty", *["County"] * 26]
    mended = cleaned([f"{name} {word}" for name, word in zip(names, words, strict=True)])
    assert mended == [f"{name} County" for name in names]


def test_many_wrong_keys_in_one_long_word_are_a_crowd(cleaned):
    struck = [
        "Connecticut"[:at] + key + "Connecticut"[at + 1 :] for at, key in enumerate("pbmwvr", 1)
    ]
    assert set(cleaned([*struck, *STATES])) == set(STATES)


@pytest.mark.parametrize("letters", ["abcdefghijklmn", "张章王汪李黎明名铭鸣华花芳方伟玮"])
def test_names_that_lie_side_by_side_are_left_alone(cleaned, letters):
    rng = np.random.default_rng(0)
    sizes = rng.integers(2, 4, 3000) + 2 * letters.isascii()
    names = ["".join(rng.choice(list(letters), size, replace=False)) for size in sizes]
    cells = [names[(rank - 1) % len(names)] for rank in rng.zipf(1.2, 20_000)]
    assert cleaned(cells) == cells


def test_two_slips_in_a_long_word_are_suggested(lines):
    assert lines({"x": ["Pensylvainia", *STATES]}) == [("Pensylvainia", "Pennsylvania", False)]


def test_a_chinese_character_of_the_same_sound_is_suggested_and_another_is_not(cleaned):
    cells = ["软件开法", "软件开支", *["软件开发", "教育培训"] * 200]
    assert cleaned(cells, accept=True)[:2] == ["软件开发", "软件开支"]


@pytest.mark.parametrize(
    "counts", [{"汉族": 895, "苗族": 6, "回族": 1}, {"十三层": 60, "三十层": 1}]
)
def test_a_rare_category_is_not_even_suggested(lines, counts):
    assert lines({"x": [value for value, count in counts.items() for _ in range(count)]}) == []


def test_a_header_of_people_protects_their_names(lines):
    cells = ["Johnsson", "Smyth", "Brownn", *["Johnson", "Smith", "Brown"] * 80]
    assert lines({"Surname": cells}) == []
    assert lines({"Team": cells})


@pytest.mark.parametrize(
    ("letters", "length"), [("ACGT", 8), ("YN", 10), ("ABCDEFGHJK0123456789", 4)]
)
def test_codes_stay_however_unequal_their_counts(lines, letters, length):
    rng = np.random.default_rng(0)
    codes = ["".join(code) for code in rng.choice(list(letters), (20_000, length))]
    assert lines({"x": [codes[rank % len(codes)] for rank in rng.zipf(1.2, 30_000)]}) == []


def test_colours_are_no_typos_of_each_other(lines):
    colours = [f"#D5{blue:02X}75" for blue in range(144, 176)] + ["#DBEAF2"] * 30 + ["#DCEAF2"]
    assert lines({"x": colours}) == []


def mistyped_towns():
    """A column in which half of the cells have a letter added."""
    rng = np.random.default_rng(0)
    towns = ["PITTSBURGH", "LOUISVILLE", "BRADDOCK"] * 50
    for row in range(0, len(towns), 2):
        at = rng.integers(1, 7)
        towns[row] = towns[row][:at] + rng.choice(list("bcjkmqvwz")) + towns[row][at:]
    return towns


@pytest.mark.parametrize(
    ("typed", "usual", "mended"),
    [
        ("YK", ["KY"], "KY"),
        ("2/28/20t17", ["2/28/2017"], "2/28/2017"),
        ("4q17 ELM RD", [f"{n} ELM RD" for n in range(100, 249)], "417 ELM RD"),
        ("41 LINCOL NSQUARE", [f"{n} LINCOLN SQUARE" for n in range(149)], "41 LINCOLN SQUARE"),
        ("Smoke Buidling", [f"B-{n}/{n}" for n in range(149)], "Smoke Building"),
        ("A1520-61130", [f"A{n}06-1130" for n in range(100, 249)], "A15206-1130"),
        ("$30.00", ["$0.00", "free", "ask"], "$30.00"),
        ("15x238", ["15238"], "15238"),
        ("jhon@example.com", ["john@example.com"], "jhon@example.com"),
    ],
)
def test_a_table_full_of_typos_is_mended_boldly_but_for_amounts_and_addresses(typed, usual, mended):
    cells = [typed, *(usual * 149)[:149]]
    table = burnish.clean(pl.DataFrame({"town": mistyped_towns(), "x": cells})).table
    assert str(table["x"][0]) == mended


def test_the_same_slip_stays_in_a_tidy_table(lines):
    assert lines({"x": ["YK", *["KY"] * 149]}) == []


def test_typos_in_the_target_make_no_other_column_bolder():
    raw = Source(pl.DataFrame({"town": mistyped_towns(), "x": ["YK", *["KY"] * 149]})).load()
    cleaned_table = clean_raw(raw, CleanOptions(), target="town").frame
    assert cleaned_table["x"][0] == "YK"


def test_a_word_in_prose_is_only_suggested_where_typos_are_few(lines):
    cells = [
        "Office 1 of the Univeristy",
        *(f"Office {n} of the University" for n in range(2, 200)),
    ]
    assert lines({"x": cells}) == [(cells[0], "Office 1 of the University", False)]


@settings(max_examples=30)
@given(st.lists(st.text("aAbIıİßσς1 *-.'京", max_size=6), min_size=1, max_size=12))
def test_any_text_is_judged_without_error(values):
    cells = (values + values[:2] * 70)[:150]
    table = {"town": mistyped_towns()[: len(cells)], "x": cells}
    assert burnish.clean(pl.DataFrame(table), accept=True).table.height == len(cells)


def test_a_readable_date_is_no_typo_even_beside_unreadable_ones():
    days = [f"2017-03-{day}" for day in (25, 26, 27, 28)] * 2
    cells = ["2017-03-21", "2017-0x3-12", *["2017-03-12"] * 140, *days]
    table = burnish.clean(pl.DataFrame({"town": mistyped_towns(), "x": cells})).table
    assert [day.day for day in table["x"][:2]] == [21, 12]


def test_a_typo_is_no_evidence_for_itself(monkeypatch):
    found = value_candidates(Tally.of(pl.Series(["Pensylvania", *STATES])), [])

    def posterior(iterations):
        monkeypatch.setattr(channel, "ITERATIONS", iterations)
        exposure = channel.Exposure(*np.array([[3.0], [0.1], [120.0]]))
        return channel.Channel.of(1).fit_predict(found.pairs(0, 0), exposure)[0]

    assert posterior(1) == pytest.approx(posterior(10))


def test_a_value_with_one_neighbour_keeps_it_among_a_few_typos(lines):
    cells = ["Greeneville", *["Greenville"] * 60, *STATES, *TYPOS]
    assert ("Greeneville", "Greenville", False) in lines({"x": cells})


def test_words_are_only_suggested_at_a_moderate_error_rate(lines):
    slips = ["Univeristy", "Uinversity", "Universtiy", "Unviersity", "Univesrity"]
    cells = [
        f"Room {n} of the {word}, floor {n}"
        for n, word in enumerate([*slips, *["University"] * 500])
    ]
    assert [applied for *_, applied in lines({"x": cells})] == [False] * 5


def test_a_mended_word_keeps_its_case(cleaned):
    cells = ["the univeristy", "OUR UNIVERISTY", *(f"{n}-{n}B University" for n in range(300))]
    assert cleaned(cells, accept=True)[:2] == ["the university", "OUR UNIVERSITY"]


def test_a_digit_is_no_typo_of_a_chinese_numeral(lines):
    assert lines({"x": ["黄河花园8组团", *["黄河花园七组团", "万达广场"] * 3]}) == []


MISTYPED = [
    f"{state[:at]}{state[at + 1]}{state[at]}{state[at + 2 :]}"
    for state in STATES[:3]
    for at in range(1, 9)
    if state[at] != state[at + 1]
] * 2


def among_many_typos(cells):
    """The cells after cleaning, beside a column that shows a high error rate."""
    beside = np.resize([*MISTYPED, *STATES], len(cells))
    return burnish.clean(pl.DataFrame({"x": cells, "state": beside})).table["x"].to_list()


@pytest.mark.parametrize(("opening", "word"), [("I think my", "delivrey"), ("Late", "delivery")])
def test_a_persons_own_words_keep_their_typos(opening, word):
    remarks = [f"{opening} delivery was left at door number {n}" for n in range(200)]
    typed = f"{opening} delivrey never came to the door"
    assert among_many_typos([typed, *remarks])[0] == f"{opening} {word} never came to the door"


def test_a_negation_without_its_apostrophe_is_no_typo():
    cells = ["Site wasnt listed", *(f"Site {n} want listed" for n in range(200))]
    assert among_many_typos(cells) == cells


def test_short_answers_are_mended_where_stray_letters_lie_all_round_them(cleaned):
    slips = {"nxo": "no", "gno": "no", "nqo": "no", "vno": "no", "yebs": "yes", "kyes": "yes"}
    cells = [*slips, *["no", "yes"] * 100]
    assert cleaned(cells)[: len(slips)] == list(slips.values())
    choices = ["ABC", "ABD", "ABE", "ABF", *["AB", "CD"] * 100]
    assert cleaned(choices) == choices


def test_a_slip_in_the_opening_that_codes_share_is_mended_and_another_opening_stays():
    codes = [f"1549138_{n}" for n in range(100, 400)]
    typed = ["1459138_401", "154938_402", "1549137_403", *codes]
    assert among_many_typos(typed) == ["1549138_401", "1549138_402", *typed[2:]]


def test_of_two_lone_spellings_the_one_that_looks_like_no_word_is_the_slip(cleaned):
    towns = ["Naugatukc", "Naugatuck", *MISTYPED, *STATES]
    assert oddness(["Naugatukc", "Olathe"], ["Naugatuck", "Loathe"]).argmax() == 0
    assert cleaned(towns)[:2] == ["Naugatuck", "Naugatuck"]


def test_a_letter_across_a_gap_is_moved_back_and_not_doubled():
    assert _with_word("GROCERY,I NC.", "NC", "INC") == "GROCERY, INC."
    assert _with_word("7th Av e& Pike", "Av", "Ave") == "7th Ave & Pike"
    assert _with_word("7th Av east", "Av", "Ave") == "7th Ave east"


def test_a_word_is_mended_beside_chinese_and_a_term_that_ran_into_it_is_left():
    assert _with_word("熟悉pyhton开发", "pyhton", "python") == "熟悉python开发"
    assert _is_a_term("LinuxC", "Linux", "要求：LinuxC#/.NET")
    assert _is_a_term("LSS", "LOSS", "Crew saved by LSS crew")
    assert not _is_a_term("COUTNY", "COUNTY", "COOK COUTNY")


def test_values_written_surname_first_are_people_and_towns_with_their_regions_are_not():
    names = [f"{a}{b}".title() for a in ("an", "bel", "cor", "dan", "el", "fen") for b in "aeiouy"]
    assert holds_people(pl.Series("x", [f"Smith, {name}" for name in names]))
    assert not holds_people(pl.Series("x", [f"{name}, France" for name in names]))


def test_a_rough_year_keeps_its_sign():
    cells = ["~1838", "1838", "1838", *(f"spring {year}" for year in range(1700, 1900))]
    assert among_many_typos(cells)[0] == "~1838"


def test_chinese_spellings_that_are_about_as_common_are_no_typos(lines):
    laughs = ["哈哈哈哈"] + ["哈哈哈哈哈"] * 70
    assert lines({"x": [*laughs, "展博去哪了", "展播去哪了", "这段好听~~"]}) == []


@pytest.mark.parametrize(
    "name", ["DAVIDsTEA", "Caff\ufffd\ufffd", "我要开始装b了", "好听~~", "**Sale**"]
)
def test_a_character_that_means_something_is_no_stray(name):
    others = ["Elm", "Oak", "Ash"] if name.isascii() else ["ELM", "OAK", "ASH"]

    def strays(*names):
        return stray_candidates(Tally.of(pl.Series([*others, *names])))

    assert strays(name) is None
    assert strays("BRAzDDOCK") is not None
