"""The columns that only say which list a row came from, such as `Shop` or `Source`.

Every duplicate across the lists differs in such a column, so comparing it would part them all.
A stock list has a `Store` too, but there one product in two stores is two entries. Its rows are
copies of each other, while lists that were put together each have their own wording.
"""

import re

import numpy as np
import polars as pl

from burnish.linking.headers import spaced_name
from burnish.linking.records.compare import REPLACED
from burnish.linking.records.comparison import Comparison
from burnish.linking.records.differences import USUAL_REWRITTEN, Differences
from burnish.linking.records.roles import FREE_TEXT, Role, lists_places
from burnish.linking.records.scores import are_closest
from burnish.linking.records.similarity import Scorer

CLOSE = 0.5  # the similarity from which a row's nearest partner is more than a chance likeness
MOST_PAIRS = 5000  # enough to judge a share by

_SOURCE = re.compile(
    r"(?:(?:data|record) ?)?(?:source|system|database|dataset|list|file|platform|marketplace)"
    r"(?: (?:name|id|code|system|file))?|.*来源.{0,2}|数据源|(?:平台|渠道|系统)(?:名称?|编号)?"
)
_SELLER = re.compile(
    r"(?:shop|store|seller|retailer)(?: (?:name|id|code))?|(?:店铺|门店|商家)(?:名称?|编号)?"
)


def source_columns(compared: Comparison) -> list[str]:
    """The columns whose headers and cells both say that they name the lists of a table.

    Cells alone cannot show it: a school's pool and its spa are as close, and differ in `Kind`.
    """
    headed = _headed_as_lists(compared.table.columns)
    suspects = [name for name in headed if compared.roles[name] in (Role.PLAIN, Role.IMPLIED)]
    if not suspects or not _names_something_else(compared.table, suspects):
        return []
    if compared.split is not None:  # two stock lists still pair up by the stores that they share
        return [name for name in suspects if _never_agrees(compared.folded[name], compared.split)]
    pairs = _closest_without(compared, suspects)
    return [name for name in suspects if _have_own_wordings(pairs, compared.folded[name])]


def _headed_as_lists(columns: list[str]) -> list[str]:
    """The columns whose headers may mean a list. Beside an address, a shop is the thing itself."""
    patterns = [_SOURCE] if lists_places(columns) else [_SOURCE, _SELLER]
    headers = {name: spaced_name(name) for name in columns}
    return [name for name in columns if any(each.fullmatch(headers[name]) for each in patterns)]


def _names_something_else(table: pl.DataFrame, suspects: list[str]) -> bool:
    """Whether some text is more varied than these columns, as none is in weekly sales by shop."""
    n_lists = max(table[name].n_unique() for name in suspects)
    return any(cells.dtype == pl.String and cells.n_unique() > n_lists for cells in table)


def _never_agrees(cells: pl.Series, split: int) -> bool:
    """Whether both tables fill a column, and with no value in common."""
    ours, theirs = (set(side.drop_nulls().unique()) for side in (cells[:split], cells[split:]))
    return bool(ours and theirs and ours.isdisjoint(theirs))


def _closest_without(compared: Comparison, names: list[str]) -> Differences:
    """Rows with their nearest partners, where those are close in all but these columns."""
    scorer = Scorer.initial(compared.kinds, compared.records.cell_bits)
    scorer.weights[[compared.table.get_column_index(name) for name in names]] = 0
    similarity = scorer.similarity(compared.evidence)
    close = np.flatnonzero(similarity > CLOSE)
    ends = compared.left[close], compared.right[close]
    closest = close[are_closest(compared.records.height, *ends, similarity[close])]
    return compared.differences(closest[:: 1 + len(closest) // MOST_PAIRS])


def _have_own_wordings(pairs: Differences, lists: pl.Series) -> bool:
    """Whether the pairs that span two of these lists are often more than copies or variants."""
    weights = pairs.weights * lists[pairs.left].ne_missing(lists[pairs.right]).to_numpy()
    marks = pairs.marks[:, pairs.columns(*FREE_TEXT)]
    is_own = pairs.is_reworded | ((marks > 0) & (marks < REPLACED)).any(axis=1)
    return bool(weights @ is_own > USUAL_REWRITTEN * weights.sum())
