"""Headers that come again, on each printed page or over each of several exports pasted together.

An export whose columns come in another order has them put back under their names.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from burnish.cells.text import FEW
from burnish.files.grid import Grid
from burnish.files.layout.header import HeaderRows
from burnish.files.layout.profile import BodyProfile
from burnish.files.layout.sample import Row, rows_at
from burnish.files.layout.words import is_usual_name

KNOWN_SHARE = 0.6  # of a row's cells are the header's, if it is the header of another export


@dataclass(frozen=True)
class Export:
    """The rows from `start` to the next export, and the grid's column for each of the table's."""

    start: int
    columns: Mapping[int, int]


def find_repeats(
    grid: Grid, rows: pl.Series, header: HeaderRows, profile: BodyProfile
) -> list[Row]:
    """The rows that repeat the header in any order or case, with its titles and its units."""
    levels = [names for names in header.names if names.filled]
    repeats = [row for names in levels for row in _like(grid, rows, names, profile)]
    if repeats and len(header.names[-1].filled) == 1 and len(repeats) * 4 > len(rows):
        return []  # a lone column whose name is also one of its usual values
    for other in [*header.preamble, *header.metadata] if repeats else []:
        text = grid.text[other.filled[0] if other.filled else 0]
        same = rows.filter(text.gather(rows) == text[other.index])
        repeats += [row for row in rows_at(grid, same) if row.cells == other.cells]
    if repeats and profile.width > 1:
        repeats += _titles_over(grid, rows, repeats)
    return sorted({row.index: row for row in repeats}.values(), key=lambda row: row.index)


def find_reworded(grid: Grid, rows: pl.Series, names: Row, profile: BodyProfile) -> list[int]:
    """The rows that name the header's columns again, in the same order but in other words."""
    if len(profile.valued) < 2:
        return []
    hits = grid.worded_rows(profile.valued[0])
    if len(hits) == 0 or hits[-1] <= rows[0]:
        return []
    if len(hits := hits.filter(hits > rows[0])) > FEW:
        return []
    hits = hits.filter(hits.is_in(rows.head(-1).implode()))
    return [row.index for row in rows_at(grid, hits) if _is_reworded(row, names, profile)]


def find_exports(names: Row, repeats: list[Row]) -> tuple[list[Export], list[str]]:
    """Where the order of the columns changes, and the names of any that only later ones have."""
    own = _keys(names)
    places = {key: column for column, key in own.items()}
    exports: list[Export] = []
    added: list[str] = []
    previous = own
    for row in repeats:
        keys = _keys(row)
        corner = names.filled[0]
        if keys[corner] not in places and own[corner] not in keys.values():
            keys[corner] = own[corner]  # the corner may name its block, such as by its year
        if keys == previous or not _is_header(row, names):
            continue
        previous = keys
        for column, key in keys.items():
            if key not in places and key[0]:
                places[key] = len(names.cells) + len(added)
                added.append(row.cells[column])
        columns = {places[key]: column for column, key in keys.items() if key in places}
        exports.append(Export(row.index, columns))
    return exports, added


def realigned(grid: Grid, exports: list[Export], n_added: int) -> Grid:
    """The grid with each export's cells under the first one's names."""
    width = len(grid.text)
    parts = [Export(0, {column: column for column in range(width)}), *exports]
    stops = [*(export.start for export in exports), grid.height]

    def rebuilt(columns: Mapping[int, pl.Series], at: int) -> pl.Series | None:
        sources = [columns.get(part.columns.get(at, -1)) for part in parts]
        first = next((source for source in sources if source is not None), None)
        if first is None:
            return None
        pieces = [
            source[part.start : stop]
            if source is not None and source.dtype == first.dtype
            else first.clear(stop - part.start)
            for source, part, stop in zip(sources, parts, stops, strict=True)
        ]
        return pl.concat(pieces, rechunk=True)

    def rebuilt_all(columns: Mapping[int, pl.Series]) -> dict[int, pl.Series]:
        found = {at: rebuilt(columns, at) for at in range(width + n_added)}
        return {at: column for at, column in found.items() if column is not None}

    return replace(
        grid,
        text=list(rebuilt_all(dict(enumerate(grid.text))).values()),
        typed=rebuilt_all(grid.typed),
        affixes=rebuilt_all(grid.affixes),
        merges=[merge for merge in grid.merges if merge.bottom < exports[0].start],
    )


def _titles_over(grid: Grid, rows: pl.Series, repeats: list[Row]) -> list[Row]:
    """The lone words that stand under a gap, and right over a header that has come again."""
    places = rows.search_sorted(pl.Series([row.index for row in repeats], dtype=rows.dtype))
    under_gaps = [rows[at - 1] for at in places if at > 1 and rows[at - 1] - rows[at - 2] > 1]
    return [row for row in rows_at(grid, under_gaps) if len(row.filled) == 1 and not row.has_values]


def _keys(row: Row) -> dict[int, tuple[str, int]]:
    """Each column's name in lower case, with how often that has come before."""
    seen: dict[str, int] = {}
    keys = {}
    for column, cell in enumerate(row.cells):
        name = cell.casefold()
        seen[name] = seen.get(name, -1) + 1
        keys[column] = (name, seen[name])
    return keys


def _is_header(row: Row, names: Row) -> bool:
    known = {cell.casefold() for cell in names.cells if cell}
    cells = [row.cells[column].casefold() for column in row.filled]
    shared = known.intersection(cells)
    # Names that are numbers, such as 0, 1 and 2, may well be in a row of data too.
    words = sum(not name[0].isdigit() for name in shared)
    if row.cells == names.cells or (words and known == set(cells)):
        return True
    return words > 1 and len(shared) >= KNOWN_SHARE * len(cells)


def _is_reworded(row: Row, names: Row, profile: BodyProfile) -> bool:
    """Whether a row has distinct words for all its values, and half its cells are like names."""
    cells = [row.cells[column].casefold() for column in row.filled]
    is_full = row.filled == names.filled and len(set(cells)) == len(cells)
    if not is_full or profile.names_in(row) < len(profile.valued):
        return False
    own = [names.cells[column].casefold() for column in row.filled]
    pairs = list(zip(cells, own, strict=True))
    if any(cell != name and cell in own for cell, name in pairs):
        return False  # the order has changed
    n_alike = sum(cell in name or name in cell or is_usual_name(cell) for cell, name in pairs)
    return 2 * n_alike >= len(cells)


def _like(grid: Grid, rows: pl.Series, names: Row, profile: BodyProfile) -> list[Row]:
    """The rows that have the same names. One column is searched for them, one of values if any."""
    stored = {column: grid.text[column][names.index] for column in profile.valued}
    # Letters sort after digits, so a name stands out in a column of numbers or dates.
    column = next((at for at, name in stored.items() if name and name >= "A"), None)
    text = grid.text[names.filled[0] if column is None else column]
    hits = None if column is None else grid.worded_rows(column)
    if hits is None or len(hits) > FEW:
        cells = [names.cells[at] for at in names.filled]
        spellings = {form for c in cells for form in (c, c.lower(), c.upper(), c.title())}
        spellings = {form for form in spellings if not form[0].isdigit()}
        # Files that were joined end to end keep their byte-order marks.
        spellings |= {text[names.index], f"\ufeff{text[names.index]}"}
        hits = text.is_in(list(spellings)).arg_true()
    first = rows[0]
    found = rows_at(grid, [index for index in hits.to_list() if index >= first])
    return [row for row in found if _is_header(row, names)]
