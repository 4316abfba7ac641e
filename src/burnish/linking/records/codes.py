"""Products' codes, such as KX-TG9332T, wherever a row has them.

Split into letters and numbers, two codes that differ in a letter look nearly equal, and one that
agrees counts for little in a long title. So they are also compared whole, as a column of their own.
"""

from collections.abc import Mapping

import polars as pl

from burnish.cells.folding import fold_characters
from burnish.cells.text import as_text
from burnish.linking.records.roles import Role

SHORTEST_CODE = 5  # characters; shorter ones are standards and series: MP3, DDR4
LEAST_CODED = 0.2  # of the rows, or the few that look like codes are something else
_RUN = r"[A-Z0-9]+(?:[-/.][A-Z0-9]+)*"
# A quantity with its unit, a size, or a range: 1080P, 500-SHEET, 18X24IN, 2007-2008
_MEASURE = r"^(?:\d{1,4}(?:\.\d+)?(?:[-/X]\d{1,4}(?:\.\d+)?)?(?:-?[A-Z]+)?|\d+(?:X\d+)+[A-Z]*)$"


def codes_of(table: pl.DataFrame, roles: Mapping[str, Role]) -> pl.Series | None:
    """Each row's codes in capitals, with spaces between. None if the table has few."""
    found: list[pl.Series] = []
    for name, role in roles.items():
        if role not in (Role.TITLE, Role.MODEL):
            continue
        text = fold_characters(as_text(table[name])).str.to_uppercase()
        runs = text.fill_null("").str.extract_all(_RUN)
        if role == Role.TITLE:
            runs = runs.list.filter(~pl.element().str.contains(_MEASURE))
        found.append(runs.alias(str(len(found))))
    if not found:
        return None
    code = pl.element()
    is_code = code.str.contains(r"\d") & (code.str.len_chars() >= SHORTEST_CODE)
    runs = pl.DataFrame(found).select(pl.concat_list(pl.all())).to_series()
    codes = runs.list.eval(code.str.replace_all("[-/.]", "")).list.filter(is_code)
    if (codes.list.len() > 0).sum() < LEAST_CODED * table.height:
        return None
    return codes.list.unique(maintain_order=True).list.join(" ")
