"""Files' names in the order that a person expects: 2 before 10, and January before April.

Each name's date is rewritten as numbers with the year first, and numbers are compared by value.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence

from burnish.cells.lexicon import MONTHS
from burnish.cells.numerals import with_digits

_GAP = r"[\s_.,'-]"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?<!\d)(?P<{}>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_MONTH_NAME = rf"(?<![^\W\d_])(?P<month>{'|'.join(MONTHS)})(?![^\W\d_])"
# 5 Jan 2024, Jan 5 2024, Jan 2024, Jan 24 or Jan.
_NAMED_DATE = re.compile(
    rf"(?:{_DAY.format('before')}{_GAP}?)?{_MONTH_NAME}"
    rf"(?:{_GAP}*{_DAY.format('after')})?(?:{_GAP}*{_YEAR})?"
)
_DAY_AND_MONTH = re.compile(rf"(?<!\d)(\d\d?)([_.-])(\d\d?)\2{_YEAR}")
# Q1 2024, H2 FY2024 or 03-2024.
_PART_OF_YEAR = re.compile(
    rf"(?<![a-z\d])(?P<part>[qh][1-4]|[1-4][qh]|0?[1-9]|1[0-2])(?:{_GAP}|[fc]y)*{_YEAR}"
)
_SHORT_QUARTER = re.compile(rf"(?<![a-z\d])(q[1-4])(?:{_GAP}|fy)+(\d\d)(?!\d)")


def in_natural_order(names: Collection[str]) -> list[str]:
    """The names by their words, numbers and dates, in English or in Chinese.

    >>> in_natural_order(["Jan 2024.csv", "Apr 2024.csv", "Dec 2023.csv"])
    ['Dec 2023.csv', 'Jan 2024.csv', 'Apr 2024.csv']
    >>> in_natural_order(["十月.csv", "二月.csv", "一月.csv"])
    ['一月.csv', '二月.csv', '十月.csv']
    """
    listed = sorted(names)
    texts = _with_months_numbered([_folded(name) for name in listed])
    texts = _with_days_last(texts)
    texts = [_SHORT_QUARTER.sub(r"20\2 \1", text) for text in texts]
    keys = dict(zip(listed, map(_by_value, _with_parts_last(texts)), strict=True))
    return sorted(listed, key=keys.__getitem__)


def _folded(name: str) -> str:
    """In lower case and in digits, with SalesJan and 销售Jan as two words."""
    spaced = re.sub(r"(?<=[a-z\u4e00-\u9fff])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return with_digits(spaced.lower())


def _by_value(text: str) -> list[str | int]:
    """Words and numbers by turns. How the words are parted does not count."""
    parts = re.split(r"([0-9]+)", text)
    return [int(part) if at % 2 else re.sub(_GAP, "", part) for at, part in enumerate(parts)]


def _with_months_numbered(texts: Sequence[str]) -> Sequence[str]:
    dates = [found for text in texts if (found := _NAMED_DATE.search(text))]
    if len({MONTHS[found["month"]] for found in dates}) < 2:  # May or Jan may be a person
        return texts
    has_short_years = _are_short_years(dates)
    leading = [found["before"] for found in dates if not found["year"] and not found["after"]]
    if all(leading) and len(set(leading)) == len(dates) == len({d["month"] for d in dates}):
        return texts  # 01 April to 12 March are numbered by hand

    def rewritten(found: re.Match[str]) -> str:
        year, month, before, after = found.group("year", "month", "before", "after")
        if after and not year and (before or has_short_years):
            year, after = f"20{after}", None
        fields = (year, MONTHS[month], after or before)
        return " ".join(str(field) for field in fields if field) + " "

    return [_NAMED_DATE.sub(rewritten, text, count=1) for text in texts]


def _are_short_years(dates: Sequence[re.Match[str]]) -> bool:
    """Whether the numbers in Dec 23 and Jan 24 are years: they then skip no year."""
    numbers = {int(found["after"]) for found in dates if found["after"] and not found["year"]}
    return bool(numbers) and min(numbers) > 1 and len(numbers) > max(numbers) - min(numbers)


def _with_days_last(texts: Sequence[str]) -> Sequence[str]:
    """31-01-2024 and 01-31-2024 as 2024 01 31. The day is the field that runs higher."""
    dates = [found for text in texts if (found := _DAY_AND_MONTH.search(text))]
    firsts, seconds = ([int(found[field]) for found in dates] for field in (1, 3))
    is_day_first = max(firsts, default=0) > max(seconds, default=0)
    spelling = r"\g<year> \3 \1" if is_day_first else r"\g<year> \1 \3"
    return [_DAY_AND_MONTH.sub(spelling, text) for text in texts]


def _with_parts_last(texts: Sequence[str]) -> Sequence[str]:
    """Q1 2024 as 2024 Q1, unless the like of 13 2024 shows that the numbers are no months."""
    if any(re.search(rf"(?<!\d)(?:1[3-9]|[2-9]\d){_GAP}{_YEAR}", text) for text in texts):
        return texts
    return [_PART_OF_YEAR.sub(r"\g<year> \g<part> ", text) for text in texts]
