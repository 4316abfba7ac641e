"""The numbers and labels inside composite cells: "3室1厅", "2h 50m", "1920x1080", "1200-1500".

A part is named by a short string, which is all that a saved model keeps of it. So what a name reads
is part of the model file's format, and never changes: a better reading needs a new name. For that
reason a part finds runs of digits itself, and does not follow the grammar of whole cells.
"""

import polars as pl

NUMBER = r"(\d+(?:\.\d+)?)"
GROUPED_DIGITS = r"([0-9]),([0-9]{2,3})(?:,([0-9]{2,3}))?(?:,([0-9]{3}))?\b"
UNIT = r"[a-z]+|\p{Han}"
BREAK = r"[,;/|·→>(，、]| - "
WORD = r"[\p{L}&&\P{Han}]+|\p{Han}{1,2}|\d+"
BEFORE = "before "  # followed by a unit, this names the number in front of that unit
MOST_UNITS = 4
UNIT_SHARE = 0.03  # of texts that must have a unit, for its number to be a part
LEAST_UNIT_TEXTS = 3
# Patterns of units, with their sizes in hours and in ones.
HOURS = {
    "d|days?|天": 24,
    "h|hrs?|hours?|小时|时": 1,
    "m|mins?|minutes?|分": 1 / 60,
    "s|secs?|seconds?|秒": 1 / 3600,
}
SIZES = {
    "k|kb|千": 1e3,
    "万": 1e4,
    "lakhs?": 1e5,
    "m|mb": 1e6,
    "cr": 1e7,
    "亿": 1e8,
    "g|gb": 1e9,
    "tb": 1e12,
}

TEXT = pl.col("text")
_PLAIN = TEXT.str.normalize("NFKC").str.to_lowercase().str.replace_all(GROUPED_DIGITS, "$1$2$3$4")


def plain(texts: pl.Series) -> pl.Series:
    """Text without the differences of case, width and digit grouping."""
    return texts.to_frame("text").select_seq(_PLAIN).to_series().alias(texts.name)


def _number(pattern: str, group: int = 1) -> pl.Expr:
    return TEXT.str.extract(pattern, group).cast(pl.Float64, strict=False)


def _before(unit: str) -> pl.Expr:
    """The first number in front of a unit, which is a pattern."""
    return _number(rf"{NUMBER} ?(?:{unit})(?:[^a-z]|$)")


def _nth(place: int) -> pl.Expr:
    found = TEXT.str.extract_all(NUMBER).list.get(place, null_on_oob=True)
    return found.cast(pl.Float64, strict=False)


def _scaled(units: dict[str, float]) -> list[pl.Expr]:
    return [_before(unit) * size for unit, size in units.items()]


def _pair(between: str) -> tuple[pl.Expr, pl.Expr]:
    """The numbers on the two sides of a pattern."""
    pattern = rf"{NUMBER} ?(?:{between}) ?\p{{Sc}}?{NUMBER}"
    return _number(pattern, 1), _number(pattern, 2)


_LOW, _HIGH = _pair("-|–|~|to|至|到")
_WIDE, _TALL = _pair(r"x|×|\*")
_CLOCK = r"(\d{1,2}):(\d\d)"
_HALF_DAY = TEXT.str.extract(r"\d ?([ap])\.?m\b").replace_strict({"a": 0, "p": 12}, default=None)
_HOUR = pl.coalesce(_number(_CLOCK) % 12 + _HALF_DAY, _number(_CLOCK))

# In order of preference: of two parts with the same values, the earlier is kept.
NUMBERS = {
    "first number": _number(r"(^-\d+(?:\.\d+)?|\d+(?:\.\d+)?)"),
    "second number": _nth(1),
    "third number": _nth(2),
    "last number": _nth(-1),
    "middle of range": pl.coalesce((_LOW + _HIGH) / 2, _nth(0)),
    "area": _WIDE * _TALL,
    "time of day": _HOUR + _number(_CLOCK, 2) / 60,
    "duration": pl.when(pl.coalesce(_scaled(HOURS)).is_not_null()).then(
        pl.sum_horizontal(_scaled(HOURS))
    ),
    "size": pl.coalesce(*_scaled(SIZES), _nth(0)),
}
SHAPES = {
    "length": TEXT.str.len_chars(),
    "items": TEXT.str.count_matches(BREAK),
}
LABELS = {
    "pattern": TEXT.str.replace_all(r"[\d.]*\d", "#"),
    "first word": TEXT.str.extract(rf"({WORD})"),
    "first two words": TEXT.str.extract(rf"((?:{WORD})\W+(?:{WORD}))"),
    "word after a break": TEXT.str.extract(rf"(?:{BREAK})\W*({WORD})"),
    "last word": TEXT.str.extract(rf"({WORD})\W*$"),
}


def part(name: str) -> pl.Expr:
    """The expression that reads one part from the column `text`."""
    if name.startswith(BEFORE):
        return _before(pl.escape_regex(name.removeprefix(BEFORE))).alias(name)
    return (NUMBERS | SHAPES | LABELS)[name].alias(name)


def unit_parts(texts: pl.Series) -> list[str]:
    """Parts for the units that often follow a number, where a column has several."""
    units = texts.str.extract_all(rf"\d ?(?:{UNIT})").explode(empty_as_null=False).drop_nulls()
    counts = units.str.slice(1).str.strip_chars().alias("unit").value_counts()
    common = counts.filter(pl.col("count") >= max(LEAST_UNIT_TEXTS, UNIT_SHARE * len(texts)))
    names = common.sort("count", "unit", descending=True)["unit"].head(MOST_UNITS)
    return [BEFORE + name for name in names] if len(names) > 1 else []
