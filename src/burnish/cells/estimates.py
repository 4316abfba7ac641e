"""Amounts that are not just a number: 10k-15k, 1万+, <1, ~25, 单价25522元/平米, 二十五层.

Each is rewritten as the two ordinary amounts between which it lies, for the number parser to read.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import polars as pl

from burnish.cells.numbers import CODE, LONGEST, AmountParts, affix_of, split_amount
from burnish.cells.numerals import NUMERAL, read_numeral
from burnish.cells.text import Distinct
from burnish.cells.units import KNOWN_UNITS, read_affix

Form = Literal["range", "bound", "rough", "labelled", "numerals"]

# For each form, what may stand before the amount and what may stand after it.
_HEDGES: dict[Form, tuple[str, str]] = {
    "bound": (
        "[<>]=?|[≤≥≦≧⩽⩾]|(?:less|more|fewer|greater) than|under|over|below|above|up to|at least"
        "|at most|from|不[足到满滿]|超[过過]|[大小高低少多]于|至少|最[多高低]",
        r"\+|plus|(?:or|and|&) (?:more|less|fewer|over|under|above|below|up|older|younger)"
        "|[及或]?以[上下内內]|起",
    ),
    "rough": (
        r"[~≈]|about|around|approx(?:\.|imately)?|circa|ca?\.|大?[约約]|近",
        r"左右|上下|\+/?-|±",
    ),
}
_HEDGED = [
    (form, re.compile(pattern, re.IGNORECASE))
    for form, (before, after) in _HEDGES.items()
    for pattern in (f"(?:{before}) ?(.+)", f"(.+?) ?(?:{after})")
]
_INNER_PLUS = re.compile(r"(.*[0-9][kKwW万]?)[+多余餘]([^-−].*|)")  # 10+ years, 300多人, 20多
_RANGE = re.compile(r"(.*?[0-9].*?) ?(?:--?|[–—~〜至到]|to) ?(.*[0-9].*)")
_BONUS = re.compile(r"(.+?) ?[·•*x×] ?1[0-9]薪")  # 15-25K·13薪 is paid thirteen times a year
_LABEL = re.compile(r"[\u4e00-\u9fff]{1,6} ?:? ?(.+)|[A-Za-z][A-Za-z ]{1,19}: ?(.+)")
_REMARK = re.compile(r"(.*?[0-9] ?[^\W\d]+\.?) [^0-9]+")  # 16.0 oz. Alumi-Tek
# What is counted after a label or a numeral. Any other word makes a name of it: 三星, 五道口.
_COUNTED = frozenset("层層人个個件次岁歲年套间間户戶台辆輛条條张張页頁")
# A number and one word with no hedge in it: most cells, and never an estimate.
_ORDINARY = r"^[-$€£¥￥]?[0-9.,]+ ?[^\s\d+＋以左上起多余餘p]*$"


class Estimate(NamedTuple):
    """The ends of a range, or twice the one amount that a cell names."""

    form: Form
    low: str
    high: str


@dataclass(frozen=True)
class Estimates:
    """Cells rewritten. One that is no estimate has a null form, and is both its own ends."""

    forms: pl.Series
    lows: pl.Series
    highs: pl.Series


def rewrite(text: pl.Series) -> Estimates:
    """Find the estimates among stripped cells."""
    distinct = Distinct.of(text.set(text.str.contains(_ORDINARY), None))
    found = [read_estimate(cell) or (None, None, None) for cell in distinct.keys.to_list()]
    table = pl.DataFrame(found, dict.fromkeys(Estimate._fields, pl.String), orient="row")
    forms, lows, highs = map(distinct.spread, table)
    return Estimates(forms, lows.fill_null(text), highs.fill_null(text))


@lru_cache(maxsize=1 << 14)
def read_estimate(cell: str) -> Estimate | None:
    """What one stripped cell says, or None if it is an ordinary amount or none at all.

    >>> read_estimate("0.8-1万/月")
    Estimate(form='range', low='0.8万/月', high='1万/月')
    >>> read_estimate("二十五层")
    Estimate(form='numerals', low='25层', high='25层')
    """
    if len(cell) > LONGEST:
        return None
    text = unicodedata.normalize("NFKC", cell)
    if not re.search("[0-9]", text):
        return _from_numerals(text)
    if bonus := _BONUS.fullmatch(text):
        return _range(bonus[1]) or _single("labelled", bonus[1])
    return _range(text) or _hedged(text) or _labelled(text)


def _single(form: Form, amount: str) -> Estimate | None:
    return Estimate(form, amount, amount) if affix_of(amount) else None


def _hedged(text: str) -> Estimate | None:
    for form, pattern in _HEDGED:
        if (parts := pattern.fullmatch(text)) and (found := _single(form, parts[1])):
            return found
    parts = _INNER_PLUS.fullmatch(text)
    return _single("bound", parts[1] + parts[2]) if parts else None


def _range(text: str) -> Estimate | None:
    parts = _RANGE.fullmatch(text)
    low, high = map(split_amount, parts.groups()) if parts else (None, None)
    if low is None or high is None or re.match(CODE, low.digits) or re.match(CODE, high.digits):
        return None
    high = high._replace(before=high.before or low.before.lstrip("-−"))
    ends = ["".join(end) for end in (_dressed_like(low, high), high)]
    return Estimate("range", *ends) if all(map(affix_of, ends)) else None


def _dressed_like(low: AmountParts, high: AmountParts) -> AmountParts:
    """A range's low end with the multiplier and the unit that only its high end spells out."""
    own, other = (read_affix(f"#{end.after}", "wan") for end in (low, high))
    if own is None or other is None or own.unit:
        return low._replace(after=low.after or high.after)
    unit = high.after.replace(other.suffix, "", 1) if other.unit != "%" else high.after
    if own.suffix or _size(low.digits) > _size(high.digits):  # 8千-1.2万, 8000-1万
        return low._replace(after=low.after + unit.rstrip())
    return low._replace(after=high.after)


def _size(digits: str) -> float:
    """Enough of the digits' value to tell which of two is the larger."""
    return float(re.sub(r"[^0-9]", "", re.sub(r"[.,][0-9]{1,2}$", "", digits)) or 0)


def _labelled(text: str) -> Estimate | None:
    if affix_of(text):
        return None
    parts = _LABEL.fullmatch(text) or _REMARK.fullmatch(text)
    amount = "".join(filter(None, parts.groups())) if parts else ""
    found = _range(amount) or _hedged(amount) or _single("labelled", amount)
    return found if found and _has_plain_unit(found.high) else None


def _from_numerals(text: str) -> Estimate | None:
    numeral = NUMERAL.search(text)
    if numeral is None or text[: numeral.start()] not in ("", "共"):
        return None
    digits, unit = numeral[0], text[numeral.end() :]
    if digits.endswith("千") and unit in ("克", "米", "瓦"):  # 五千克 is 5 kg
        digits, unit = digits[:-1], "千" + unit
    value = read_numeral(digits)
    amount = f"{value}{unit}"
    is_amount = value is not None and (not unit or _has_plain_unit(amount))
    return Estimate("numerals", amount, amount) if is_amount else None


def _has_plain_unit(amount: str) -> bool:
    affix = affix_of(amount)
    if affix is None:
        return False
    unit = affix.unit.partition("/")[0]
    return unit in KNOWN_UNITS or unit in _COUNTED or (not unit and bool(affix.suffix))
