"""What a column's name says of its cells, in English, Chinese and a little of other languages."""

import re
import unicodedata
from enum import Enum
from functools import lru_cache

from burnish.cells.measures import MEASURES, SCALES, conversion

# Not an update, a candidate, or sales to date.
_DAY_WORDS = r"(?<!to )[a-z]*(?<!up|di|li|an|mo)date|datetime|dob|birthday|\w*datum|fecha|дата"


class Topic(Enum):
    """What a name may speak of: whole words in alphabets, and parts of a name in ideographs."""

    AMOUNT = (
        "prices?|costs?|amounts?|values?|revenues?|sales|income|profits?|salary|salaries|pay|wages?"
        "|budget|funding|raised|valuation|worth|cap|gross|spend|fees?|rent|gdp|assets|turnover"
        "|views?|likes?|followers|subscribers|downloads|installs|votes|reviews|users|visits|plays"
        "|shares|comments|population|pop|employees|volume|vol|count|total|mileage|usd|eur|gbp|inr",
        "价|價|[额額](?!定)|薪|工资|收入|费|租金|利润|市值|预算|融资|票房|资本|资产|销量|成交|产量"
        "|数量|[人次总]数|赞|讚|播放|粉丝|评论|收藏|转发|阅读|浏览|访问|下载|热度|人气|人口",
    )
    MEASURED = (
        "term|tenor|tenure|months?|maturity|duration|period|age|temp|temperature|kelvin|cct"
        "|length|width|height|depth|distance|concentration|molarity",
        "期限|期数|月龄|温度|色温|长度|宽度|高度|距离|浓度",
    )
    LABEL = (
        "id|no|nr|num|number|code|ref|sku|key|serial|account|phone|seat|flat|apt|apartment|unit"
        "|room|gate|class|grade|model|type|karat|carat|purity|gold|resolution|race",
        "号|號|码|碼|座位|房间|班级|等级|分辨率|材质|成色",
    )
    VERSION = ("versions?|ver|release|section|chapter|clause|question|item", "版本|章|节|条款|题号")
    POWER = ("power|watts?|wattage|output|load", "功率|功耗|瓦")
    LEDGER = ("balance|debit|credit|dr|ledger|closing|opening", "余额|借|贷")
    RUPEES = ("inr|rs|rupees?|crores?|lakhs?", "₹")
    PERCENT = ("percent|percentage|pct", "%|百分")
    DAY = (_DAY_WORDS, "日期|日付|年月日|生日|날짜|일자")
    DATE = (  # or a time
        rf"{_DAY_WORDS}|dt|day|born|time|timestamp|yyyymmdd",
        "日期|日付|时间|時間|年月日|日$|날짜|일자",
    )
    TIME = (r"time|hour|uhrzeit|zeit|heure|hora|ora|aika|tid|kl|klo", "时间|時間|时刻|時刻")
    MONTH = ("months?|period|yyyymm|yearmonth|ym|monat|mois|mes", "月份|月度|年月|账期|期间|^月$")
    PAST = (
        r"birth\w*|dob|bday|born|died|death|founded|established|built|hired?|joined|released?"
        r"|opened|issued?|geburt\w*|naissance|nacimiento",
        "出生|生日|成立|建成|入职|上映",
    )
    FUTURE = (r"expir\w*|exp|due|matur\w*|until|deadline|renewal|retirement", "到期|有效期|截止")
    DURATION = (
        "duration|elapsed|runtime|length|spent|worked|overtime|lap|pace|split",
        "时长|時長|用时|耗时|工时|历时|片长|配速",
    )
    HOURS = ("hours?|hrs?|hh?[: ]?mm|worked|overtime|shift|flight", "小时|工时|加班")
    MINUTES = ("minutes?|mins?|mm?[: ]?ss|lap|pace|song|track", "分钟|配速")


_BRACKETED_OR_WORD = re.compile(r"[(\[]([^)\]]+)[)\]]|([a-z]{2,}|[\u4e00-\u9fff]+)")
_NAMED_UNITS = {"age": "years", "年龄": "years", "年限": "years", "工龄": "years", "年": "years"}


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    """The name in lower case, with spaces between its words: OrderDate2 is "order date 2"."""
    name = unicodedata.normalize("NFKC", name)
    return re.sub(r"_|(?<=[a-z])(?=[A-Z0-9])", " ", name).lower()


def mentions(name: str, topic: Topic) -> bool:
    """Whether a column's name speaks of a topic.

    >>> mentions("DateOfBirth", Topic.PAST), mentions("点赞数", Topic.AMOUNT)
    (True, True)
    """
    words, ideographs = topic.value
    return bool(re.search(rf"(?<![a-z])(?:{words})(?![a-z])|{ideographs}", _words(name)))


def names_label(name: str) -> bool:
    """Whether a name calls its cells numbers or codes. "Date code" does, and "Ref date" not."""
    return mentions(name, Topic.LABEL) and not mentions(_words(name).split()[-1], Topic.DAY)


def is_chinese(name: str) -> bool:
    """Whether a name has ideographs, whose writers put the year first."""
    return bool(re.search(r"[\u4e00-\u9fff]", name))


def day_order(name: str) -> str | None:
    """The order that a name spells out, as "Date (dd/mm/yyyy)" does: "dmy", "mdy" or "ymd"."""
    spelt = re.search(r"(?<![a-z])(dd|mm|yy)(?:yy)?\W?(dd|mm)\W?(dd|yy)", _words(name))
    return "".join(field[0] for field in spelt.groups()) if spelt else None


def named_unit(name: str, like: str) -> str | None:
    """The unit that a name gives, if it measures the same quantity as the unit `like`."""
    for bracketed, word in _BRACKETED_OR_WORD.findall(_words(name)):
        endings = [word[start:] for start in range(len(word))] if is_chinese(word) else [word]
        for spelling in [bracketed] if bracketed else endings:
            unit = MEASURES[spelling].name if spelling in MEASURES else spelling
            unit = _NAMED_UNITS.get(unit, unit)
            if word != "in" and conversion(like, unit):
                return unit if unit in MEASURES else like
    return None


def names_multiplier(name: str) -> bool:
    """Whether a name says that its figures are in thousands, 万 or the like."""
    words = re.findall(r"[a-z]{2,}|[万萬亿億千]", _words(name))
    return any(word.removesuffix("s") in SCALES for word in words)
