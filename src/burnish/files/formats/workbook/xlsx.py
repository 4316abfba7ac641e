"""A look inside an xlsx, xlsm or xlsb sheet: its extent, merges, formats and formulas.

A parser would take longer over the XML than the reader does to load it, so each fact is found
with a regular expression, and most only if a quick search shows that there is one to find.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import product
from xml.etree import ElementTree

import polars as pl

from burnish.cells.text import EXACT_DIGITS
from burnish.errors import BurnishError
from burnish.files.addresses import NO_END, column_letters, column_position
from burnish.files.formats.content import UNPACKED_FLOOR, UNPACKED_RATIO
from burnish.files.formats.workbook import xlsb
from burnish.files.formats.workbook.number_format import (
    BUILT_IN,
    CALENDAR,
    LOCAL_DATES,
    Meaning,
    meaning_of,
)
from burnish.files.formats.workbook.package import Package
from burnish.files.formats.workbook.sheet_xml import SheetXml
from burnish.files.formats.workbook.survey import EPOCH_1900, EPOCH_1904, FORMATTED, Survey
from burnish.files.grid import Merge, check_area, fits_area

_CELL = rb'<c r="([A-Z]+)(\d+)"'
_RANGE = rb'ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"'
_FORMULA_TEXT = rb"<f(?:[ \t\r\n][^>]*)?(?:/>|>[^<]*</f>)[ \t\r\n]*"
_FILLED_CELL = re.compile(_CELL + rb"[^>]*(?<!/)>\s*<[^/]")
_FORMULA = re.compile(_CELL + rb"([^>]*)>\s*(%s)(?!\s*<is)(?:<v>([^<]*))?" % _FORMULA_TEXT)
_LONG_ID = re.compile(_CELL + rb"[^>]*>\s*<v>(\d{16,})<")
_HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^>]* hidden="[1t]')
PEEK = 1 << 16  # bytes; a sheet's cells start well within them


def has_cells(package: Package, sheet: str) -> bool:
    """Whether a sheet may have a value in it."""
    start = package.read(package.sheet_parts[sheet], PEEK)
    return not start.rstrip().endswith(b"worksheet>") or bool(re.search(rb"[<:](?:v|is)>", start))


def checked_xml(package: Package, sheet: str, source: str) -> SheetXml | None:
    """A sheet's XML, or None for xlsb. A sheet that is too spread out to load is refused."""
    part = package.sheet_parts[sheet]
    content = package.read(part)
    if part.endswith(".bin"):
        _check_cells(list(xlsb.filled_cells(content)), source)
        return None
    xml = _regular(SheetXml(content))
    _check_extent(xml, source)
    _check_shared_text(package, xml.content, source)
    return xml


def survey_sheet(package: Package, sheet: str, xml: SheetXml) -> Survey:
    """What the reader does not report of one sheet."""
    part, content = package.sheet_parts[sheet], xml.content
    codes = _format_codes(package)
    ending = content[max(content.rfind(b"sheetData"), 0) :]
    hidden = _HIDDEN_ROW.findall(content) if xml.has(' hidden="') else []
    return Survey(
        merges=[_range(*ends) for ends in re.findall(b"mergeCell " + _RANGE, ending)],
        formatted=_formatted(xml, codes),
        epoch=EPOCH_1904 if re.search(rb'date1904="[1t]', package.workbook) else EPOCH_1900,
        exact_text=_long_ids(xml, codes),
        uncalculated=_uncalculated(content, package.workbook) if xml.has("f(?:>| t=)") else [],
        hidden_rows=[int(number) - 1 for number in hidden],
        totals=list(_totals_rows(package, part)) if b"tablePart" in ending else [],
    )


def _regular(xml: SheetXml) -> SheetXml:
    """The XML with no prefix on its tags, and an address first in every row and cell."""
    if b'<c r="' in xml.content and not xml.has('<c(?:>| [^r]| r[^=]| r=[^"])'):
        return xml
    row, column = 0, -1

    def with_address(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        given = re.search(rb'\sr="([A-Z]*)(\d+)"', tag[2])
        others = tag[2].replace(given[0], b"") if given else tag[2]
        if tag[1] == b"row":
            row, column = int(given[2]) if given else row + 1, -1
            return b'<row r="%d"%s' % (row, others)
        if given:
            row, column = int(given[2]), column_position(given[1])
        else:
            column += 1
        return b'<c r="%s%d"%s' % (column_letters(column).encode(), row, others)

    unprefixed = re.sub(rb"<(/?)\w+:", rb"<\1", xml.content)
    return SheetXml(re.sub(rb"<(row|c)\b([^>]*)", with_address, unprefixed))


def _format_codes(package: Package) -> dict[int, str | None]:
    """The number format of each style. None stands for a date in a country's own format."""
    if not (listing := package.read("xl/styles.xml")):
        return {}
    styles = ElementTree.fromstring(listing)
    codes: dict[int, str | None] = {**BUILT_IN, **dict.fromkeys(LOCAL_DATES)}
    for entry in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[int(entry.get("numFmtId", 0))] = entry.get("formatCode", "")
    used = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {style: codes[number] for style, number in enumerate(used) if number in codes}


def _numbers_in(xml: SheetXml, styles: Iterable[int], value: str) -> pl.DataFrame:
    """The column, row, style and value, all as text, of each number in one of these styles."""
    if not (listed := "|".join(map(str, styles))):
        return pl.DataFrame()
    styled = rf'(?: t="n")? s="({listed})"(?: t="n")?(?: cm="[0-9]+")? ?>\s*'
    pattern = rf"(?-u){_CELL.decode()}{styled}(?u:{_FORMULA_TEXT.decode()})?<v>((?u:{value}))<"
    cells = xml.find_all(pattern)
    return cells.str.extract_groups(pattern).struct.unnest() if len(cells) else pl.DataFrame()


def _formatted(xml: SheetXml, codes: dict[int, str | None]) -> pl.DataFrame:
    meanings = {style: meaning_of(code) if code else None for style, code in codes.items()}
    dates = [style for style, meaning in meanings.items() if meaning is Meaning.DATE]
    others = meanings.keys() - {s for s, m in meanings.items() if m is Meaning.PLAIN} - {*dates}
    found = [_numbers_in(xml, others, "[^<]+")]
    if dates and xml.has("<v>-"):  # the reader knows dates, but for those before 1900
        found.append(_numbers_in(xml, dates, "-[^<]+"))
    if not (found := [part for part in found if part.height]):
        return FORMATTED.to_frame()
    letters, rows, styles, values = pl.concat(found).get_columns()
    positions = {name: column_position(name.encode()) for name in letters.unique()}
    by_style = [codes.get(style) or CALENDAR for style in range(max(codes) + 1)]
    spelt = pl.Series(by_style, dtype=FORMATTED["code"])
    columns = {
        "row": rows.cast(pl.Int64) - 1,
        "column": letters.replace_strict(positions),
        "code": spelt.gather(styles.cast(pl.UInt32)),
        "value": values.cast(pl.Float64, strict=False),
    }
    return pl.DataFrame(columns, FORMATTED).filter(pl.col("value").is_finite())


def _long_ids(xml: SheetXml, codes: dict[int, str | None]) -> dict[tuple[int, int], str]:
    """Numbers of more digits than a float holds, that are stored or shown in full."""
    ids = {}
    if xml.has("v>[0-9]{16}"):
        ids = {_place(left, top): id_.decode() for left, top, id_ in _LONG_ID.findall(xml.content)}
    whole = [style for style, code in codes.items() if code and re.fullmatch("[0#](?:_.)?", code)]
    if whole and xml.has(r"E\+?0?1[5-9]<"):
        for letters, row, _, value in _numbers_in(xml, whole, r"[0-9.]+E\+?0?1[5-9]").iter_rows():
            shown = Decimal(f"{float(value):.{EXACT_DIGITS}g}")  # as a sheet rounds it
            ids[_place(letters.encode(), row.encode())] = f"{shown:f}"
    return ids


def _uncalculated(content: bytes, workbook: bytes) -> list[tuple[int, int]]:
    """Programs save a formula with no value, or with 0 and a request to calculate on opening."""
    is_pending = re.search(rb'fullCalcOnLoad="[1t]', workbook)
    by_column = defaultdict(list)
    for found in _FORMULA.findall(content):
        by_column[found[0]].append(found)
    cells: set[tuple[int, int]] = set()
    for formulas in by_column.values():
        stand_ins = is_pending and all(re.fullmatch(rb"[0.]*", found[4]) for found in formulas)
        for letters, row, attributes, formula, value in formulas:
            # The result of a formula for text may really be empty.
            if not stand_ins and (value or b't="str"' in attributes):
                continue
            cells.add(_place(letters, row))
            if b't="array"' in formula and (ends := re.search(_RANGE, formula)):
                top, left, bottom, right = _range(*ends.groups())
                if (bottom - top + 1) * (right - left + 1) + len(cells) <= len(content):
                    cells.update(product(range(top, bottom + 1), range(left, right + 1)))
    return sorted(cells)


def _totals_rows(package: Package, part: str) -> Iterator[Merge]:
    for path in package.links(part).values():
        table = re.search(rb"<(?:\w+:)?table\b[^>]*", package.read(path, PEEK))
        if table and b'totalsRowCount="1"' in table[0] and (ends := re.search(_RANGE, table[0])):
            cells = _range(*ends.groups())
            yield cells._replace(top=cells.bottom)


def _check_extent(xml: SheetXml, source: str) -> None:
    """A quick bound counts cells that are only formatted; the exact one is for when it fails."""
    content = xml.content
    far = xml.find_all('<c r="[A-Z][A-Z]+').unique().str.strip_prefix('<c r="')
    width = max((column_position(name.encode()) for name in far), default=column_position(b"Z")) + 1
    numbers = xml.find_all('<row r="[0-9]+').str.strip_prefix('<row r="').cast(pl.Float64)
    height = int(numbers.top_k(1).clip(0, NO_END)[0]) if len(numbers) else 1 << 20
    area = width * height
    if not fits_area(area, len(numbers)) and not fits_area(area, content.count(b"<c ")):
        found = _FILLED_CELL.findall(content)
        _check_cells([_place(letters, row) for letters, row in found], source)


def _check_cells(cells: list[tuple[int, int]], source: str) -> None:
    if cells:
        rows, columns = (range(min(side), max(side) + 1) for side in zip(*cells, strict=True))
        check_area(source, rows, columns, len(cells))


def _check_shared_text(package: Package, content: bytes, source: str) -> None:
    """A long text is stored once, but is copied into every cell that shows it."""
    lengths = list(map(len, package.read("xl/sharedStrings.xml").split(b"si>")[1::2]))
    limit = max(2 * UNPACKED_FLOOR, UNPACKED_RATIO * len(content) // 10 + sum(lengths))
    if max(lengths, default=0) * (len(content) // 20) <= limit:
        return
    used = map(int, re.findall(rb' t="s"[^>]*><v>(\d+)', content))
    if (size := sum(lengths[at] for at in used if at < len(lengths))) > limit:
        raise BurnishError(
            "{source} unpacks to {size:,} MB of repeated text. If it is a real table, pass it as a "
            "plain CSV file.",
            source=source,
            size=size >> 20,
        )


def _place(letters: bytes, number: bytes) -> tuple[int, int]:
    return int(number) - 1, column_position(letters)


def _range(left: bytes, top: bytes, right: bytes, bottom: bytes) -> Merge:
    return Merge(*_place(left, top), *_place(right, bottom))
