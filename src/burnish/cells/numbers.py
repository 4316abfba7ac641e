"""Numbers as people write them: 1,234.5  1.234,5  1 234  (12)  $3k  45%  18 kg  ３４  2.5万."""

import re
import unicodedata
from dataclasses import dataclass

import polars as pl

from burnish.cells.text import EXACT_DIGITS, condensed, map_distinct, spread
from burnish.cells.units import Affix, conversion, read_affix

MARKS = (".", ",")
LONGEST = 60  # characters; a longer cell is prose

# The digits of a cell with all that stands between them. In "Rs.500" the dot is not theirs.
_DIGITS = r"(?:\B[.,])?[0-9](?:[0-9.,'’ ]*[0-9])?(?:[eE][-+]?[0-9]+)?"


def _grammar(mark: str, grouping: str) -> str:
    threes = "|".join(rf"(?:{between}[0-9]{{3}})+" for between in (grouping, " ", "['’]"))
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if grouping == "," else ""
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:{threes}){lakhs}"
    return rf"^(?:{whole})(?:{mark}[0-9]+)?(?:[eE][-+]?[0-9]+)?$"


_GRAMMARS = {".": _grammar(r"\.", ","), ",": _grammar(",", r"\.")}
_GROUPING = {".": "[,'’ ]", ",": "[.'’ ]"}
# Normalising would turn the footnote mark of 5¹ into a digit.
_RAISED_DIGIT = r"(?:^|[0-9０-９ ])[²³¹⁰-₉①-⒛]"

TWO_WAYS = r"^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$"  # 1,234 and 1.234
# Digits that name a thing: a leading zero, more than a float holds, or a dialling code.
CODE = (
    rf"^(?:[0０][0-9０-９]+|-?[0-9０-９]{{{EXACT_DIGITS + 1},}}"
    r"|\+[0-9]{8,}|\+[0-9]+ [0-9 ]+)$"
)


@dataclass(frozen=True)
class Amounts:
    """Cells taken apart: "$1,200k" has the digits "1,200" and the pattern "$#k"."""

    digits: pl.Series
    patterns: pl.Series

    def read(self, mark: str) -> pl.Series:
        """The digits' value with this decimal mark; null where they cannot be read so."""
        plain = self.digits.str.replace_all(_GROUPING[mark], "")
        if mark == ",":
            plain = plain.str.replace(",", ".", literal=True)
        return plain.cast(pl.Float64, strict=False).set(
            ~self.digits.str.contains(_GRAMMARS[mark]), None
        )

    def readable(self, unit: str) -> pl.Series:
        """Which cells are amounts in `unit`, with one decimal mark or the other."""
        known = map_distinct(self.patterns, lambda found: _factor(found, unit), pl.Float64())
        return known.is_not_null() & self.digits.str.contains("|".join(_GRAMMARS.values()))

    def values(self, decimal: str, unit: str | None) -> pl.Series:
        """The amounts in `unit`. `decimal` decides only for digits that read two ways."""
        sizes = self.read(decimal)
        if sizes.null_count() > self.digits.null_count():
            sizes = sizes.fill_null(self.read(other_mark(decimal)))
        factors = map_distinct(self.patterns, lambda found: _factor(found, unit), pl.Float64())
        amounts = sizes * factors
        if set(factors.unique().to_list()) <= {1.0, -1.0, None}:
            return amounts
        # 34.7 times 10,000 is 347000.00000000006 in floats.
        return amounts.round_sig_figs(EXACT_DIGITS)


def other_mark(mark: str) -> str:
    """The comma for the dot, and the dot for the comma."""
    return "," if mark == "." else "."


def take_apart(text: pl.Series) -> Amounts:
    """Split stripped cells into their digits and what surrounds them."""
    keys = condensed(text)
    found = _take_apart(keys)
    return (
        found
        if keys is text
        else Amounts(*(spread(text, keys, part) for part in (found.digits, found.patterns)))
    )


def _take_apart(text: pl.Series) -> Amounts:
    if text.str.contains("[^ -~]").any():
        text = text.set(text.str.contains(_RAISED_DIGIT), None).str.normalize("NFKC")
    digits = text.str.extract(f"({_DIGITS})")
    # A "#" of the cell's own, as in #12, must not pass for the digits' place.
    patterns = text.str.replace(_DIGITS, "#").set(digits.is_null(), None)
    return Amounts(digits, patterns)


def parse_numbers(text: pl.Series, decimal: str = ".", unit: str | None = None) -> pl.Series:
    """Each stripped cell as a float, or null if it is not an amount.

    With a `unit`, amounts are converted to it and those in another quantity are null; "" admits
    only bare numbers. With None, any unit is taken off.
    """
    return take_apart(text).values(decimal, unit).alias(text.name)


def marks_shown(amounts: Amounts) -> dict[str, pl.Series]:
    """For each decimal mark, the cells that can be read with it alone."""
    dot, comma = (amounts.digits.str.contains(_GRAMMARS[mark]).fill_null(False) for mark in MARKS)
    return {".": dot & ~comma, ",": comma & ~dot}


def affix_of(cell: str) -> Affix | None:
    """What surrounds the number in one stripped cell, or None if the cell is not an amount."""
    if len(cell) > LONGEST:
        return None
    cell = unicodedata.normalize("NFKC", cell)
    digits = re.search(_DIGITS, cell)
    if not digits or not any(re.match(grammar, digits[0]) for grammar in _GRAMMARS.values()):
        return None
    return read_affix(f"{cell[: digits.start()]}#{cell[digits.end() :]}")


def _factor(pattern: str, unit: str | None) -> float | None:
    affix = read_affix(pattern) if len(pattern) <= LONGEST else None
    if affix is None:
        return None
    ratio = 1.0 if unit is None or not affix.unit else conversion(affix.unit, unit)
    return ratio and ratio * affix.factor
