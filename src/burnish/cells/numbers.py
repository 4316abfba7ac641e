"""Numbers as people write them: 1,234.5  1.234,5  1 234  (12)  $3k  45%  18 kg  ３４  2.5万."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import polars as pl

from burnish.cells.measures import conversion
from burnish.cells.text import EXACT_DIGITS, FEW, Distinct, any_contains
from burnish.cells.units import Affix, Suffixes, read_affix

Mark = Literal[".", ","]
MARKS: tuple[Mark, Mark] = (".", ",")
LONGEST = 60  # characters; a longer cell is prose

# The digits of a cell with all that stands between them. In "Rs.500" the dot is not theirs.
_DIGITS = r"(?:\B[.,])?[0-9](?:[0-9.,'’ ]*[0-9])?(?:[eE][-+]?[0-9]+)?"
_BARE_DIGITS = r"[0-9](?:[0-9.,]*[0-9])?"
_SEARCHES = [
    pl.col("cell").str.extract(f"({_DIGITS})").alias("digits"),
    pl.col("cell").str.replace(_DIGITS, "#").alias("patterns"),
]


def _grammar(mark: str, grouping: str) -> str:
    """Digits with this decimal mark, in groups of three or in India's groups of two."""
    threes = "|".join(rf"(?:{between}[0-9]{{3}})+" for between in (grouping, " ", "['’]"))
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if grouping == "," else ""
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:{threes}){lakhs}"
    return rf"^(?:{whole})(?:{mark}[0-9]+)?(?:[eE][-+]?[0-9]+)?$"


_GRAMMARS = {".": _grammar(r"\.", ","), ",": _grammar(",", r"\.")}
_SOME_GRAMMAR = re.compile("|".join(_GRAMMARS.values()))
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
    """Cells taken apart: "$1,200k" has the digits "1,200" and the pattern "$#k".

    A column has few patterns, so each is read once. Both are null for a cell with no digits.
    """

    digits: pl.Series
    patterns: Distinct

    @cached_property
    def plain_sizes(self) -> pl.Series | None:
        """The digits' values, if none of them is grouped or has a decimal comma."""
        sizes = self.digits.cast(pl.Float64, strict=False)
        return sizes if sizes.null_count() == self.digits.null_count() else None

    @cached_property
    def _fits_dot(self) -> pl.Series:
        return self.digits.str.contains(_GRAMMARS["."])

    @cached_property
    def _fits_comma(self) -> pl.Series:
        return self.digits.str.contains(_GRAMMARS[","])

    def fits(self, mark: str) -> pl.Series:
        """Which cells' digits can be read with this decimal mark."""
        return self._fits_dot if mark == "." else self._fits_comma

    def sizes(self, decimal: str) -> pl.Series:
        """The digits' values. `decimal` decides only for digits that read two ways."""
        if decimal == "." and self.plain_sizes is not None:
            return self.plain_sizes
        sizes = self._read(decimal)
        if sizes.null_count() > self.digits.null_count():
            return sizes.fill_null(self._read(other_mark(decimal)))
        return sizes

    def _read(self, mark: str) -> pl.Series:
        plain = self.digits.str.replace_all(_GROUPING[mark], "")
        if mark == ",":
            plain = plain.str.replace(",", ".", literal=True)
        return plain.cast(pl.Float64, strict=False).set(~self.fits(mark), None)

    def affixes(self, suffixes: Suffixes) -> list[Affix | None]:
        """The meaning of each pattern."""
        return [
            read_affix(pattern, suffixes) if len(pattern) <= LONGEST else None
            for pattern in self.patterns.keys.to_list()
        ]

    def having(self, chosen: list[bool]) -> pl.Series:
        """Which cells have one of the chosen patterns."""
        if all(chosen):
            return self.digits.is_not_null()
        return self.patterns.spread_mask(pl.Series(chosen, dtype=pl.Boolean))

    def values(self, decimal: str, factors: list[float | None]) -> pl.Series:
        """Each cell's digits times the factor of its pattern. Null where that has none."""
        amounts = self.sizes(decimal)
        if set(factors) == {1.0}:
            return amounts
        amounts = amounts * self.patterns.spread(pl.Series(factors, dtype=pl.Float64))
        if set(factors) <= {1.0, -1.0, None}:
            return amounts
        # 34.7 times 10,000 is 347000.00000000006 in floats.
        return amounts.round_sig_figs(EXACT_DIGITS)


class AmountParts(NamedTuple):
    """One cell's digits, and the text on either side of them."""

    before: str
    digits: str
    after: str

    @property
    def pattern(self) -> str:
        return f"{self.before}#{self.after}"


def other_mark(mark: str) -> Mark:
    """The comma for the dot, and the dot for the comma."""
    return "," if mark == "." else "."


def take_apart(text: pl.Series) -> Amounts:
    """Split stripped cells into their digits and what surrounds them."""
    digits, patterns = _peel(text) if len(text) > FEW else _search(text)
    return Amounts(digits, Distinct.of(patterns))


def _search(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    if any_contains(text, "[^ -~]"):
        text = text.set(text.str.contains(_RAISED_DIGIT), None).str.normalize("NFKC")
    digits, patterns = text.to_frame("cell").select_seq(_SEARCHES).get_columns()
    # A "#" of the cell's own, as in #12, must not pass for the digits' place.
    return digits, patterns.set(digits.is_null(), None) if digits.has_nulls() else patterns


def _peel(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Cut the first amount's dress off all cells that share it, and search only the others.

    Cutting is several times as fast as a search that captures.
    """
    first = next(filter(None, map(_split, filter(None, text.head(FEW)))), AmountParts("", "", ""))
    model = split_amount(f"{first.before}1{first.after}")
    if model is None or model.digits != "1":
        return _search(text)
    digits = text.str.strip_prefix(first.before) if first.before else text.clone()
    digits = digits.str.strip_suffix(first.after) if first.after else digits
    dressed = f"^{pl.escape_regex(first.before)}{_BARE_DIGITS}{pl.escape_regex(first.after)}$"
    others = (~text.str.contains(dressed)).fill_null(True).arg_true()
    patterns = pl.Series([model.pattern]).new_from_index(0, len(text))
    if len(others) == 0:
        return digits, patterns
    other_digits, other_patterns = _search(text.gather(others))
    return digits.scatter(others, other_digits), patterns.scatter(others, other_patterns)


def _split(cell: str) -> AmountParts | None:
    digits = re.search(_DIGITS, cell)
    return AmountParts(cell[: digits.start()], digits[0], cell[digits.end() :]) if digits else None


def split_amount(cell: str) -> AmountParts | None:
    """One stripped cell around its first number, or None if it has no well-formed one."""
    if len(cell) > LONGEST or re.search(_RAISED_DIGIT, cell):
        return None
    split = _split(unicodedata.normalize("NFKC", cell))
    return split if split and _SOME_GRAMMAR.match(split.digits) else None


def parse_numbers(text: pl.Series, decimal: str = ".", unit: str | None = None) -> pl.Series:
    """Each stripped cell as a float, or null if it is not an amount.

    With a `unit`, amounts are converted to it and those in another quantity are null; "" admits
    only bare numbers. With None, any unit is taken off. K, M, B and Cr multiply: whether they do
    in a user's column is for `burnish.schema` to weigh.

    >>> parse_numbers(pl.Series(["1,204.5", "(80)", "500 g", "many"]), unit="kg").to_list()
    [1204.5, -80.0, 0.5, None]
    """

    def factor(affix: Affix | None) -> float | None:
        if affix is None:
            return None
        ratio = 1.0 if unit is None or not affix.unit else conversion(affix.unit, unit)
        return ratio and ratio * affix.factor

    distinct = Distinct.if_repeating(text)
    amounts = take_apart(distinct.keys)
    factors = [factor(affix) for affix in amounts.affixes("multipliers")]
    return distinct.spread(amounts.values(decimal, factors)).alias(text.name)


def marks_shown(amounts: Amounts) -> dict[str, pl.Series]:
    """For each decimal mark, the cells that can be read with it alone."""
    dot, comma = (amounts.fits(mark).fill_null(False) for mark in MARKS)
    return {".": dot & ~comma, ",": comma & ~dot}


def affix_of(cell: str) -> Affix | None:
    """What surrounds the number in one stripped cell, or None if no column reads it as one."""
    split = split_amount(cell)
    if split is None:
        return None
    pattern = split.pattern
    return read_affix(pattern) or read_affix(pattern, "credit") or read_affix(pattern, "wan")
