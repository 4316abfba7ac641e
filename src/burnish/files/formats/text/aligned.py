"""Columns that are lined up with spaces, as instruments, consoles and R print them."""

import re
from collections import Counter
from itertools import pairwise

import polars as pl

from burnish.cells.kinds import VALUES, kind_of

SEPARATOR = "\x1f"  # the unit separator, which no table's text holds
AGREEING = 0.8  # the share of the last lines that must split alike
LEAST_LINES = 3
_DIALLED = re.compile(r"(?:0|\+|\()[\d)]+(?: [\d()-]+)+")  # a telephone number: 02 6472 8951
_DECIMALS = re.compile(r"(?=.*\d\.\d)(?: *-?\d++(?:\.\d++)?+(?: |$))+")
_TOKEN = re.compile(r'"[^"]*"|[^ ]+')


def separate_aligned(data: bytes, sample: list[str]) -> bytes | None:
    """The text with SEPARATOR between its fields, or None if spaces do not divide columns.

    Three ways to divide a line are tried, from the one that assumes least: at every run of spaces,
    at runs of two or more, and at the positions that are blank in every line.
    """
    sample = [line.rstrip() for line in sample if not line.startswith("#")]
    body = sample[len(sample) // 2 :]
    if all(kind_of(line.strip()) in VALUES for line in body):
        return None  # "12 kg" and "5 Mar 2024" are one cell each
    are_decimals = all(map(_DECIMALS.fullmatch, sample))  # however few or ragged the lines
    if len(sample) < LEAST_LINES and not are_decimals:
        return None
    if " " not in sample[0].strip() and all(map(_DIALLED.fullmatch, body)):
        return None
    widths = Counter(len(_TOKEN.findall(line)) for line in body)
    width, count = widths.most_common(1)[0]
    is_regular = count >= AGREEING * len(body)
    by_spaces = are_decimals or (is_regular and _are_fields(sample, body, width))
    if not by_spaces and not all("  " in line.strip() for line in body):
        return None
    lines = pl.Series(data.decode().split("\n")).str.strip_chars_end()
    if by_spaces:
        fields = _split_at_spaces(lines, width)
    elif _is_even([len(re.split("  +", line.strip())) for line in sample]):
        fields = lines.str.strip_chars().str.replace_all("  +", SEPARATOR)
    elif len(starts := _column_starts(sample)) > 1 and _hold_for_all(starts, lines):
        cells = [lines.str.slice(start, end - start) for start, end in pairwise(starts)]
        cells.append(lines.str.slice(starts[-1]))
        fields = pl.select(pl.concat_str(cells, separator=SEPARATOR)).to_series()
    else:
        return None
    return str(fields.str.join("\n").item()).encode()


def _are_fields(sample: list[str], body: list[str], width: int) -> bool:
    """Whether lines of `width` words each are rows of a table, and not names or sentences."""
    if width < 2:
        return False
    tokens = [token for line in body for token in _TOKEN.findall(line)]
    figures = sum(kind_of(token) in VALUES or token.startswith('"') for token in tokens)
    # R leaves out the name of the first column.
    is_named = width > 2 and len(_TOKEN.findall(sample[0])) == width - 1 and '"' in sample[0]
    is_even = _is_even([len(_TOKEN.findall(line)) for line in sample])
    if is_even or is_named:
        is_padded = any("  " in line or '"' in line for line in body)
        # Single spaces also stand in "Room 1" and "12 Mill Lane".
        least = AGREEING * len(body) if is_padded else len(tokens) / 2 + (width == 2)
        return figures >= least
    has_wider_names = len(re.split("  +", sample[0].strip())) > 1
    return figures > AGREEING * len(tokens) and not has_wider_names


def _is_even(widths: list[int]) -> bool:
    """Whether the first line has the usual number of fields, and that is more than one."""
    return widths[0] > 1 and widths.count(widths[0]) == len(widths)


def _split_at_spaces(lines: pl.Series, width: int) -> pl.Series:
    """A comment stays whole, unless it holds a name for each column."""
    is_comment = lines.str.starts_with("#")
    bare = lines.str.strip_chars_start("# ")
    tokens = bare.str.extract_all(_TOKEN.pattern)
    return lines.zip_with(is_comment & (tokens.list.len() != width), tokens.list.join(SEPARATOR))


def _column_starts(sample: list[str]) -> list[int]:
    """Where each column starts: after a gutter that is two wide in most lines."""
    used = "".join(
        "x" if any(line[at : at + 1].strip() for line in sample) else " "
        for at in range(max(map(len, sample)))
    )
    starts = [0]
    for gutter in re.finditer("(?<=x) +", used):
        around = (line[max(gutter.start() - 1, 0) : gutter.end() + 1] for line in sample)
        if 2 * sum("  " in part for part in around) > len(sample):
            starts.append(gutter.end() - 1)
    return starts


def _hold_for_all(starts: list[int], lines: pl.Series) -> bool:
    """Whether no cell of the whole file crosses from one column into the next."""
    return not any(lines.str.slice(start, 1).str.contains("[^ ]").any() for start in starts[1:])
