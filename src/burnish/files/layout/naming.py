"""The names that a header's rows give to the columns."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise

from burnish.files.grid import Merge
from burnish.files.layout.sample import Row
from burnish.files.layout.words import is_usual_name
from burnish.files.names import tidy_name

# Chinese characters that spaces spread over a cell's width: 地    区.
_SPREAD = re.compile(r"[一-鿿](?:\s+[一-鿿])+")


def header_names(
    rows: Sequence[Row], merges: Sequence[Merge], expected: Collection[str] = ()
) -> list[str]:
    """A name or "" for each column. A group's name comes first: "Q1 Sales"."""
    rows = [*map(_without_placeholders, rows[:-1]), *rows[-1:]]
    levels = [list(map(tidy_name, row.cells)) for row in rows]
    places = {row.index: place for place, row in enumerate(rows)}
    merged = [merge for merge in merges if merge.top in places]
    for merge in merged:
        level = levels[places[merge.top]]
        covered = range(merge.left, min(merge.right + 1, len(level)))
        for column in covered:
            level[column] = level[merge.left]
    if not merged:  # saved as text, a merged name stands only over its first column
        for upper, lower in pairwise(levels):
            for block in titled_blocks(upper, lower):
                upper[block.start : block.stop] = [max(upper[at] for at in block)] * len(block)
            if lower[0] and _labels_its_row(upper, lower):
                upper[0] = ""
            for column in range(1, len(upper)):
                if not upper[column] and lower[column] and lower[column - 1]:
                    upper[column] = upper[column - 1]
    return [_join(parts, expected) for parts in zip(*levels, strict=True)]


def groups_columns(upper: Row, lower: Row, merges: Sequence[Merge]) -> bool:
    """Whether the cells of `upper` each stand over several columns of `lower`, or in its gaps."""
    upper = _without_placeholders(upper)
    if not upper.filled or not lower.filled:
        return False
    own = [merge for merge in merges if merge.top <= upper.index <= merge.bottom]
    if any(merge.bottom >= lower.index for merge in own):
        return True
    if len(upper.filled) == 1:
        is_inner = upper.filled[0] > lower.filled[0]
        return is_inner and any(merge.right > merge.left for merge in own)
    if len(lower.filled) == 1:  # "Region" in the corner, under "Year", 2021, 2022
        return upper.counts_up and lower.first.isalpha() and is_usual_name(lower.first)
    if upper.is_labelled:
        return False
    if any(merge.right > merge.left for merge in own) or titled_blocks(upper.cells, lower.cells):
        return True
    neighbours = zip(pairwise(upper.cells), pairwise(lower.cells), strict=True)
    repeated = {name for (name, next_name), (a, b) in neighbours if name == next_name and a != b}
    if len(repeated - {""}) > 1:
        return True
    edges = [*upper.filled, max(lower.filled[-1], upper.filled[-1]) + 1]
    widths = {after - before for before, after in pairwise(edges)}
    if min(widths) > 1 and (len(widths) == 1 or upper.filled[0] > lower.filled[0]):
        return True
    is_in_gap = any(not lower.cells[column] for column in upper.filled)
    return is_in_gap and any(not upper.cells[c] for c in lower.filled if c > upper.filled[0])


def titled_blocks(upper: list[str], lower: list[str]) -> list[range]:
    """The runs of names that blank columns part, if each has one title somewhere over it."""
    runs = [
        list(run)
        for is_named, run in groupby(range(len(lower)), lambda at: bool(lower[at]))
        if is_named
    ]
    blocks = [range(run[0], run[-1] + 1) for run in runs]
    have_one = all(len(block) > 1 == sum(bool(upper[at]) for at in block) for block in blocks)
    return blocks if have_one and sum(map(bool, upper)) == len(blocks) > 1 else []


def _without_placeholders(row: Row) -> Row:
    """A row with blanks for the "Unnamed: 4" that pandas gives a column under a merged name."""
    return Row(row.index, ["" if cell.startswith("Unnamed: ") else cell for cell in row.cells])


def _labels_its_row(upper: list[str], lower: list[str]) -> bool:
    """Whether a row's first cell only says what its others are: "Year", left of 2021 and 2022."""
    others = [column for column, name in enumerate(upper) if name and column]
    return bool(others) and others[0] > 1 and not any(lower[others[0] :])


def _join(parts: Sequence[str], expected: Collection[str]) -> str:
    distinct = dict.fromkeys(filter(None, parts))
    name = " ".join(distinct)
    if name.isascii() or name in expected:
        return name
    return " ".join("".join(p.split()) if _SPREAD.fullmatch(p) else p for p in distinct)
