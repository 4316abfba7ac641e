import numpy as np
import pytest

from burnish.matching import lookup

SAME = """Zurich|Zürich; Holt and Weaver|Holt & Weaver; Saint Louis|St. Louis; 軟件開發|软件开发;
北京|北京市; 宁夏|宁夏回族自治区; 招商银行|招商银行股份有限公司;
招商银行有限公司|招商银行股份有限公司; Apple Inc.|Apple; Acme Co|Acme Co Ltd; 沙县|沙县区;
Quanterix|Quanterix Corporation; Ford Motor Company|Ford Motor;
The Home Depot|Home Depot, Inc.; Smith, John|John Smith; JOHN@X.COM|john@x.com;
Overland Prak|Overland Park; Hawkins, Icn.|Hawkins, Inc.; Germny|Germany;
安徽医科大雪|安徽医科大学; acetominophen|acetaminophen"""
DIFFERENT = """joan.carter@x.com|john.carter@x.com; johncarter@x.com|john.carter@x.com;
Prednisone|Prednisolone; prednisolone|prednisone; fluoxetine|duloxetine; Austria|Australia;
Jon Smith|John Smith; Michal Novak|Michael Novak; Ann Johnsson|Ann Johnson; Hubei|Hebei;
AB-1234X|AB-1234Y; XKCDQ|XKDCQ; ACGTACGTAC|ACGTACTGAC; Fund II|Fund III; C|C++; 1,5|15;
北京分行|南京分行; 中国银行北京分行|中国银行南京分行; 山西省人民医院|陕西省人民医院; 朝阳区|朝阳市;
Centerville|Centreville; Middletown|Middleton; Greeneville|Greenville;
Fairmont|Fairmount; SKU-ABCD|SKU-ABDC; shop.com/tabels|shop.com/tables;
Lake Forest|Forest Lake; Acme Inc|Acme Ltd; Acme Co|Acme Corp; Holt LP|Holt LLP;
Bad|Bad Company; Fast Company|Fast; Monsters|Monsters, Inc.; East India|East India Company;
Sunset Limited|Sunset; 河南|河南蒙古族自治县; 河北区|河北"""


def found(query, *entries):
    result = lookup.look_up([query], [*entries, "zzz"], None)
    return result.entries[0], result.sure[0]


@pytest.mark.parametrize("pair", SAME.split(";"))
def test_another_way_to_write_an_entry_is_sure(pair):
    assert found(*pair.strip().split("|")) == (0, True)


@pytest.mark.parametrize("pair", DIFFERENT.split(";"))
def test_another_thing_is_never_sure(pair):
    assert found(*pair.strip().split("|")) == (0, False)


def test_a_name_that_fits_two_entries_is_not_sure():
    assert not found("宽城", "宽城区", "宽城满族自治县")[1]
    assert found("宽城区", "宽城区", "宽城满族自治县") == (0, True)


def test_in_a_list_of_firms_ordinary_words_need_no_legal_form():
    firms = ["Target Corporation", "Apple Inc.", "Ford Motor Company", "Fast Company"]
    answers = [found(query, *firms) for query in ("Target", "Apple", "Ford Motor", "Fast")]
    assert answers == [(0, True), (1, True), (2, True), (3, False)]


def test_a_character_of_the_same_sound_beats_any_other():
    assert found("如山市人民医院", "乐山市人民医院", "乳山市人民医院") == (1, True)


def test_a_namesake_beyond_max_edits_is_no_match():
    assert lookup.look_up(["Saint Louis"], ["St. Louis"], 1).entries[0] == -1


def test_names_that_share_an_opening_and_an_ending_are_not_all_compared(monkeypatch):
    rng, compared = np.random.default_rng(0), []
    brands = {"".join(map(chr, codes)) for codes in rng.integers(0x4E00, 0x5100, (3000, 4))}
    firms = [f"北京市{brand}科技有限公司" for brand in sorted(brands)]
    nearest = lookup._nearest
    monkeypatch.setattr(lookup, "_nearest", lambda *p: compared.append(len(p[0])) or nearest(*p))
    result = lookup.look_up([firm[:3] + firm[4:] for firm in firms[:200]], firms, None)
    assert (result.entries == np.arange(200)).mean() > 0.99
    assert sum(compared) < 200 * 10
