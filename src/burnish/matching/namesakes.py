"""Find the entries that are another way to write a query, with no slip of the keyboard.

The keys are tried from the strictest to the loosest, and the first that fits any entry decides:
the text itself, its folded characters, its folded words, and those words without a suffix. A
suffix may be a part of the name, as in Bad Company, and the name without it is then only a guess.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cells.folding import fold_words, split_suffix
from burnish.matching.dictionary import is_english
from burnish.matching.keyboard import ADDRESS
from burnish.matching.texts import Places, Side

FIRM_SHARE = 0.1  # of entries have a suffix in a list of firms; in one of titles, far fewer do
_PROVINCES = (
    "北京 天津 上海 重庆 河北 山西 辽宁 吉林 黑龙江 江苏 浙江 安徽 福建 江西 山东 河南 湖北 "
    "湖南 广东 海南 四川 贵州 云南 陕西 甘肃 青海 台湾 内蒙古 广西 西藏 宁夏 新疆 香港 澳门"
)
_PROVINCE_SUFFIX = "^[省市]$|(?:自治区|行政区|地区)$"


def namesakes(asked: Side, known: Side, loose: bool) -> tuple[Places, NDArray[np.bool_]]:
    """For each query, its first namesake or -1, and whether that is sure and the only one.

    Only with `loose` may a namesake differ by more than its folded characters.
    """
    entries, sure = np.full(len(asked.texts), -1), np.zeros(len(asked.texts), np.bool_)
    for pairs in _pairs(asked, known, loose):
        is_sure = pl.col("entry").n_unique() == 1
        if "in_doubt" in pairs:
            is_sure &= ~pl.col("in_doubt").any()
        found = pairs.group_by("query").agg(pl.col("entry").min(), sure=is_sure)
        found = found.filter(entries[found["query"]] < 0)
        entries[found["query"]], sure[found["query"]] = found["entry"], found["sure"]
        if entries.min(initial=0) >= 0:
            break
    return entries, sure


def _pairs(asked: Side, known: Side, loose: bool) -> Iterator[pl.DataFrame]:
    """Frames of query and entry, from the strictest key to the loosest."""
    for left, right in ((asked.given, known.given), (asked.folded, known.folded)):
        yield _numbered(left.to_frame("key"), "query").join(
            _numbered(right.to_frame("key"), "entry"), on="key"
        )
    if not loose:
        return
    queries, entries = _numbered(_keys(asked), "query"), _numbered(_keys(known), "entry")
    yield queries.join(entries, on="whole")
    yield pl.concat([
        queries.join(entries, left_on="turned", right_on="whole").select("query", "entry"),
        queries.join(entries, left_on="whole", right_on="turned").select("query", "entry"),
    ])  # fmt: skip
    yield _suffix_pairs(queries, entries)


def _suffix_pairs(queries: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """The queries and entries that are one name but for a suffix, and which are `in_doubt`."""
    suffix, other = pl.col("suffix"), pl.col("suffix_right")
    # Co is Co Ltd, and 有限公司 is 股份有限公司. But Co is not Corp, nor is 区 市.
    is_latin = suffix.str.contains("[a-z]")
    ours, theirs = (
        pl.when(is_latin & (other != "")).then(" " + each + " ").otherwise(each)
        for each in (suffix, other)
    )
    compatible = ours.str.contains(theirs, literal=True) | theirs.str.contains(ours, literal=True)
    compatible |= suffix.str.ends_with("公司") & other.str.ends_with("公司")
    by_name = queries.join(entries, on="name").filter(compatible)
    is_of_firms = (entries["suffix"] != "").sum() - 1 >= max(1, FIRM_SHARE * entries.height)
    by_name = by_name.select("query", "entry", in_doubt=_may_need_suffix(by_name, is_of_firms))
    # 沙县区 is called 沙县, which itself ends as a suffix does.
    by_whole = queries.filter(suffix != "").join(entries, left_on="whole", right_on="name")
    return pl.concat([by_name, by_whole.select("query", "entry", in_doubt=False)])


def _may_need_suffix(pairs: pl.DataFrame, is_of_firms: bool) -> pl.Expr:
    """Whether the side that lacks the suffix may be another thing than the side that has it.

    Ordinary words and a suffix may be a title: Sunset Limited, or Monsters, Inc. In a list of
    firms they are a firm, but even there one word and "Company" belong together: Fast Company.
    """
    has_suffix, entry_has_suffix = pl.col("suffix") != "", pl.col("suffix_right") != ""
    last_word = pl.when(has_suffix).then("last_word").otherwise("last_word_right")
    is_one_word = ~pl.col("words").str.contains(" ", literal=True)
    is_spelt_out = last_word.is_in(["company", "corporation", "limited"])
    may_be_title = is_one_word & (last_word == "company")
    may_be_title |= has_suffix & is_one_word & is_spelt_out
    if not is_of_firms:
        may_be_title |= entry_has_suffix & (is_one_word | is_spelt_out)
    suspects = pairs.filter(may_be_title)["words"].unique()
    ordinary = [words for words in suspects if all(map(is_english, words.split()))]
    is_title = may_be_title & pl.col("words").is_in(ordinary)
    # 河南 is the province, and not 河南蒙古族自治县.
    is_lesser_place = ~(pl.col("suffix") + pl.col("suffix_right")).str.contains(_PROVINCE_SUFFIX)
    is_province = pl.col("words").is_in(_PROVINCES.split())
    return (has_suffix != entry_has_suffix) & (is_title | (is_province & is_lesser_place))


def _keys(side: Side) -> pl.DataFrame:
    words = fold_words(side.folded).str.strip_prefix("the ")
    words = words.set((words == "") | side.folded.str.contains(ADDRESS.pattern), None)
    names, suffixes = split_suffix(words)
    inverted = side.folded.str.count_matches(",", literal=True) == 1  # Carolina, South
    turned = side.folded.set(~inverted, None).str.replace("(.*),(.*)", "${2} ${1}")
    keys = {"whole": words, "name": names, "turned": fold_words(turned).str.strip_prefix("the ")}
    last_word = side.folded.str.extract(r"([a-z]+)\W*$").fill_null("")  # as typed: Company or Co
    parts = {"words": names, "suffix": suffixes, "last_word": last_word}
    return pl.DataFrame({name: _closed_up(key) for name, key in keys.items()} | parts)


def _closed_up(words: pl.Series) -> pl.Series:
    """Without spaces, but for those that part two numbers."""
    return words.str.replace_all(r"(\d) (\d)", "${1}_${2}").str.replace_all(" ", "", literal=True)


def _numbered(keys: pl.DataFrame, name: str) -> pl.DataFrame:
    return keys.with_row_index(name)
