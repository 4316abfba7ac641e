"""Columns of people's names. A name that repeats, as over terms or visits, is still no category."""

import re

import polars as pl

from burnish.cleaning.spelling.contents import holds_people
from burnish.linking.headers import spaced_name
from burnish.matching.dictionary import is_everyday

PROBED_VALUES = 200
MOST = 0.8  # of the different values, since a list of people has a few odd entries
FEWEST_NAMES = 5  # with no header to go by, fewer may look like names by chance
# A header that may stand over people, or over their kinds: "Customer" may hold "Retail".
_ROLE = re.compile(
    r"\b(?:name|student|pupil|teacher|employee|customer|client|patient|manager|owner|agent|driver"
    r"|doctor|member|rep|sales ?(?:person|man|rep)|respondent|athlete|candidate|contact|by)s?$"
    "|(?:[人员者]|学生|考生|[老教医技]师|医生|经理|客户|司机|选手|班主任|员工)$"
)
_KIND = re.compile(r"\b(?:type|kind|class|status|position|opt)|类型|类别")  # "Customer type"
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤"
    "張劉陳楊黃趙吳孫馬羅鄭謝許韓馮鄧葉蘇呂盧"
)
_CHINESE_NAME = rf"^(?:[{_SURNAMES}]\p{{Han}}{{1,2}}|[小老][{_SURNAMES}明红刚华])$"
_CHINESE_KIND = "[省市区县州镇村店部科组班级类型中等]$"  # 苏州, 高中 and 高级 start as names do
_LATIN_NAME = r"^\p{Lu}[\p{L}'’-]+,?(?: \p{Lu}[\p{L}'’.-]*){0,3}$"


def names_people(cells: pl.Series) -> bool:
    """Whether a column's header, its cells, or the two together show that it names people."""
    if cells.dtype != pl.String or not cells.count():
        return False
    header = spaced_name(cells.name)
    is_role = _ROLE.search(header) is not None
    values = cells.drop_nulls().head(100 * PROBED_VALUES).unique(maintain_order=True)
    values = values.head(PROBED_VALUES)
    is_chinese = values.str.contains(_CHINESE_NAME) & ~values.str.contains(_CHINESE_KIND)
    if is_chinese.sum() >= MOST * len(values) and (is_role or len(values) >= FEWEST_NAMES):
        return True
    if holds_people(cells) and not _KIND.search(header):
        return True
    latin = values.filter(values.str.contains(_LATIN_NAME))
    if not is_role or len(latin) < MOST * len(values):
        return False
    return header == "name" or not all(map(is_everyday, " ".join(latin).lower().split()))
