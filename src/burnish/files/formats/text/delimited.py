"""CSV, TSV and their kin, as a grid of text."""

import codecs
import re
from collections.abc import Sequence
from itertools import groupby

import polars as pl

from burnish.cells.kinds import VALUES, kind_of
from burnish.cells.numbers import affix_of
from burnish.cells.text import SPACES
from burnish.errors import BurnishError
from burnish.files.formats.text.aligned import SEPARATOR, separate_aligned
from burnish.files.formats.text.quotes import mend_quotes, with_double_quotes
from burnish.files.grid import Grid, check_area
from burnish.files.lines import FIRST_BYTES, QUOTED, Lines
from burnish.messages import Message

SEPARATORS = (",", ";", "\t", "|")
SAMPLE_LINES, SAMPLE_WIDTH = 60, 400
STRAY_SHARE = 0.15  # of the lines
MOST_COLUMNS = 100_000

_DECLARED = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', re.IGNORECASE)
# Quoted text. A long field may still be open where the sample ends.
_QUOTED_FIELD = re.compile(QUOTED.decode() + r'|(?<=[,;\t|])"(?:[^"]|"")*+\Z')
# How programs keep a spreadsheet from reading text as a formula or a number.
_GUARDED = r"""^(?:'('*[-=+@\t\r](?s:.*))|="([^"]*)")$"""


def read_delimited(data: bytes, source: str, expected: Sequence[str]) -> Grid:
    """Split UTF-8 text into cells. A blank line stays, so that rows keep their numbers."""
    data, separator = _standardise(_with_newlines(data), expected)
    lines = Lines(mend_quotes(data, separator, source), separator)
    try:
        table = _split(lines, lines.first_counts, source)
    except pl.exceptions.PolarsError:  # a later line is longer than the first ones
        try:
            table = _split(lines, lines.counts, source)
        except pl.exceptions.PolarsError as error:
            raise BurnishError(
                "{source} is not a valid CSV file: {cause}.",
                source=source,
                cause=str(error).splitlines()[0],
            ) from error
    columns, notes = _without_guards(table.get_columns(), lines.data)
    return Grid(columns, source, separator=separator, lines=lines, notes=notes)


def _with_newlines(data: bytes) -> bytes:
    """The text with every line ending in LF or CR LF."""
    head = data[:FIRST_BYTES]
    if b"\r" not in head and b"\n" in head:
        return data.removesuffix(b"\x1a")
    if b"\r\r\n" in head:  # CR LF written in text mode on Windows
        data = re.sub(rb"\r{2,3}\n", b"\n", data)
    elif head.count(b"\r") > 2 * head.count(b"\n") + 1 or b"\n" not in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")  # old Macs end lines so
    return data.removesuffix(b"\x1a")


def _standardise(data: bytes, expected: Sequence[str]) -> tuple[bytes, str]:
    """The text with one character between fields and double quotes around them; that character."""
    if declared := _DECLARED.match(data):
        return b"\n" + data[declared.end() :], declared[1].decode()
    if b"'" in data[:FIRST_BYTES]:
        data = with_double_quotes(data, _first_lines(data))
    sample = [line.decode(errors="ignore") for line in _first_lines(data)]
    unquoted = _QUOTED_FIELD.sub("x", "\n".join(sample)).split("\n")
    separator = _find_separator(sample, unquoted, expected)
    later = unquoted[len(unquoted) // 2 :]
    is_one_name = bool(sample) and sample[0].strip() in expected
    is_rare = 2 * sum(separator in line for line in later) < len(later)
    if is_rare and not is_one_name and (separated := separate_aligned(data, sample)):
        return separated, SEPARATOR
    return data, separator


def _first_lines(data: bytes) -> list[bytes]:
    lines = data[:FIRST_BYTES].lstrip(b"\r\n").split(b"\n", SAMPLE_LINES)[:SAMPLE_LINES]
    return [line.rstrip(b"\r") for line in lines if line.strip()]


def _find_separator(lines: list[str], records: list[str], expected: Sequence[str]) -> str:
    """The separator; or, for a single column, a character that is not in the text.

    `records` is the first `lines` without their quoted text.
    """
    unquoted = "\n".join(records)
    present = [separator for separator in SEPARATORS if separator in unquoted]
    if not present or _is_one_column(lines) or _are_strays(records):
        return SEPARATOR
    if "," in present and _commas_are_in_cells(records):
        present.remove(",")
    if len(present) == 1:
        return present[0]
    if expected:
        found = {separator: _count_names(lines, separator, set(expected)) for separator in present}
        if max(found.values()) > 1:
            return max(found, key=found.__getitem__)
    from clevercsv import Detector

    sample = "\n".join(line[:SAMPLE_WIDTH] for line in records)
    dialect = Detector().detect(sample, delimiters=present)
    return str((dialect and dialect.delimiter) or max(present, key=unquoted.count))


def _count_names(lines: list[str], separator: str, known: set[str]) -> int:
    """The most of the known names that one line holds, if it is split at this separator."""
    fields = ({name.strip(SPACES + '"') for name in line.split(separator)} for line in lines)
    return max(len(known & names) for names in fields)


def _commas_are_in_cells(lines: list[str]) -> bool:
    """Decimal commas line up as well as separators, but the true one is on all their lines."""
    tight = [line for line in lines if re.search(",(?! )", line)]
    return bool(tight) and any(all(other in line for line in tight) for other in SEPARATORS[1:])


def _is_one_column(lines: list[str]) -> bool:
    """A name with no separator, over amounts such as 1,5 or over cells that seldom hold one."""
    if any(separator in lines[0] for separator in SEPARATORS):
        return False
    split = [line for line in lines[1:] if any(separator in line for separator in SEPARATORS)]
    if all(affix_of(line.strip()) for line in split):
        return True
    # In prose a space follows each comma, and no part is a bare value.
    parts = (part.strip() for line in split for part in line.split(","))
    prose = not any(re.search(r"[;\t|]|,(?! )", line) for line in split)
    return prose and (lines[-len(split) :] != split or all(kind_of(p) not in VALUES for p in parts))


def _are_strays(records: list[str]) -> bool:
    """Whether the lines with a separator are so few and so far between that they are no table."""
    is_split = [any(separator in line for separator in SEPARATORS) for line in records]
    runs = [len(list(run)) for has_one, run in groupby(is_split) if has_one]
    return not is_split[0] and max(runs) <= 2 and STRAY_SHARE * len(records) >= sum(runs)


def _split(lines: Lines, counts: list[int], source: str) -> pl.DataFrame:
    width, data = max(counts), lines.data
    if width > MOST_COLUMNS:
        raise BurnishError(
            "{source}, line {line:,}: {width:,} fields are more than the {most:,} columns that "
            "burnish reads. Check the file's line endings.",
            source=source,
            line=counts.index(width) + 1,
            width=width,
            most=MOST_COLUMNS,
        )
    if width > SAMPLE_LINES:
        check_area(source, range(data.count(b"\n") + 1), range(width), len(data))
    return pl.read_csv(
        # polars takes text that starts with "x^" for a zlib stream, and skips a byte-order mark.
        codecs.BOM_UTF8 + data if data.startswith(b"x^") else data,
        has_header=False,
        separator=lines.separator,
        schema={str(position): pl.String for position in range(width)},
        missing_columns="insert",
        raise_if_empty=False,
    )


def _without_guards(
    columns: list[pl.Series], data: bytes
) -> tuple[list[pl.Series], tuple[Message, ...]]:
    has_apostrophes = b"'" in data and re.search(rb"'[-=+@\t\r]", data)
    if not has_apostrophes and not (b"=" in data and b'=""' in data):
        return columns, ()
    count = sum(int(column.str.contains(_GUARDED).sum()) for column in columns)
    note = Message.plural(
        "Took the guard against formulas off {count:,} cell.",
        "Took the guard against formulas off {count:,} cells.",
        count=count,
    )
    return [column.str.replace(_GUARDED, "$1$2") for column in columns], (note,) if count else ()
