"""From a typed table to its scored pairs of duplicate rows.

roles        what each column can say
codes        products' codes, as one more column
tokens       the distinct records as weighted words
candidates   each record's likeliest partners
compare      the evidence of each column on each of those pairs, allowing for `spellings`
comparison   the steps above, run on one table
sources      the columns that only name a row's list, without which they are run again
similarity   one number a pair, by weights that are learnt from the table
linkage      a dendrogram of the records
odds         the chance that each of its clusters is one entity
variants     the close pairs that may still be two things, by their `differences`
lists        the same within each list of a stacked table
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.control import Control
from burnish.linking.records.compare import Evidence, are_alike
from burnish.linking.records.comparison import Comparison, first_identical
from burnish.linking.records.differences import Differences, Flags, Rows
from burnish.linking.records.linkage import Doubles, entities_of
from burnish.linking.records.lists import joining_variants
from burnish.linking.records.roles import FREE_TEXT, IDENTIFYING, Role, lists_people
from burnish.linking.records.scores import (
    LEAST_LIKELY,
    LEAST_LISTED,
    MAY_BE_TWO,
    SURE,
    UNSURE,
    pair_scores,
)
from burnish.linking.records.tokens import Records
from burnish.linking.records.variants import are_relatives, are_variants

COINCIDENCE_BITS = 10  # beyond the table's size: a row so rare repeats by chance once in a thousand
TIE_BREAK = 1e-6  # less than a score is ever shown to

BLANK, AGREE, ALIKE, DIFFER = range(4)


@dataclass(frozen=True)
class Pairs:
    """Pairs of rows that may be one entity, each with the lower row on the left.

    Identical rows are each paired with the first of them, which stands for them in other pairs.
    """

    left: NDArray[np.int64]
    right: NDArray[np.int64]
    scores: Doubles
    verdicts: NDArray[np.uint8]  # (pairs, columns): `BLANK`, `AGREE`, `ALIKE` or `DIFFER`

    @classmethod
    def none(cls, n_columns: int) -> "Pairs":
        rows = np.empty(0, np.int64)
        return cls(rows, rows, np.empty(0), np.empty((0, n_columns), np.uint8))


def resolve(compared: Comparison, control: Control, lists: Rows | None) -> Pairs:
    """Score a table's compared pairs. `lists` numbers each row's list, if several were stacked."""
    folded, originals, firsts = compared.folded, compared.originals, compared.firsts
    scores = _scores(compared, control, lists)
    identical_scores = np.zeros(folded.height)
    identical_scores[firsts] = _identical_scores(folded[firsts], compared.roles, compared.records)
    if compared.split is not None:
        scores = _with_identical_first(compared, scores, identical_scores[firsts])
    listed = np.flatnonzero(scores >= LEAST_LISTED)
    rows = compared.rows(listed)
    pairs = Pairs(*rows, scores[listed], _verdicts(folded, *rows, compared.evidence[listed]))
    if compared.split is not None:
        return _expand_left(pairs, originals[: compared.split])
    copies = np.flatnonzero((originals != np.arange(folded.height)) & np.isin(originals, firsts))
    verdicts = folded[copies].select(pl.all().is_not_null()).to_numpy() * np.uint8(AGREE)
    return Pairs(
        np.r_[pairs.left, originals[copies]],
        np.r_[pairs.right, copies],
        np.r_[pairs.scores, identical_scores[originals[copies]]],
        np.r_[pairs.verdicts, verdicts.astype(np.uint8)],
    )


def _scores(compared: Comparison, control: Control, lists: Rows | None) -> Doubles:
    """The score of each compared pair, marked down where it may be two things."""
    left, right, records, sides = compared.left, compared.right, compared.records, compared.sides
    kinds, evidence = compared.kinds, compared.evidence
    scores = pair_scores(kinds, records.cell_bits, left, right, evidence, sides, control)
    if pl.String not in compared.table.dtypes:  # close measurements are not one thing mistyped
        scores = np.minimum(scores, UNSURE)
    if len(sure := np.flatnonzero(scores >= SURE)):
        scores[sure[_may_be_two(compared.differences(sure), records.height, sides)]] *= MAY_BE_TWO
    is_sure = scores >= SURE
    if is_sure.any() and sides is None and not lists_people(compared.table.columns):
        entities = entities_of(records.height, left[is_sure], right[is_sure])
        merged = np.flatnonzero(entities[left] == entities[right])
        joining = joining_variants(compared.differences(merged), scores[merged], lists)
        scores[merged[joining]] *= MAY_BE_TWO
    return scores


def _with_identical_first(compared: Comparison, scores: Doubles, if_identical: Doubles) -> Doubles:
    """The scores across two tables, where no partner of a record outranks its identical one.

    `if_identical` is what each record scores with an identical one, if it has no other partner.
    """
    content = first_identical(compared.folded, None)[compared.firsts]
    is_identical = content[compared.left] == content[compared.right]
    best = if_identical.copy()
    np.maximum.at(best, compared.left[~is_identical], scores[~is_identical] + TIE_BREAK)
    return np.where(is_identical, np.minimum(best[compared.left], 1), scores)


def _identical_scores(
    distinct: pl.DataFrame, roles: Mapping[str, Role], records: Records
) -> Doubles:
    """The score of each record with an identical one, which in a survey may be chance."""
    is_telling = (
        records.cell_bits[:, : distinct.width].sum(axis=1)
        >= np.log2(records.height) + COINCIDENCE_BITS
    )
    is_first = distinct.hash_rows().is_first_distinct()  # two tables may each hold a record
    for cells in distinct:
        values = cells.filter(is_first).drop_nulls()
        is_varied = values.n_unique() >= IDENTIFYING * len(values)
        if (roles[cells.name] in (*FREE_TEXT, Role.LINK) and is_varied) or distinct.width == 1:
            is_telling |= cells.is_not_null().to_numpy()
    return np.where(is_telling, 1.0, LEAST_LIKELY)


def _verdicts(
    folded: pl.DataFrame, left: NDArray[np.int64], right: NDArray[np.int64], evidence: Evidence
) -> NDArray[np.uint8]:
    verdicts = np.empty((len(left), folded.width), np.uint8)
    for column, cells in enumerate(folded):
        is_equal = cells.gather(left) == cells.gather(right)
        is_alike = are_alike(evidence[:, column])
        cases = [is_equal.is_null().to_numpy(), is_equal.fill_null(False).to_numpy(), is_alike]
        verdicts[:, column] = np.select(cases, [BLANK, AGREE, ALIKE], DIFFER)
    return verdicts


def _may_be_two(close: Differences, n_rows: int, sides: NDArray[np.bool_] | None) -> Flags:
    """Which of the close pairs may be relatives, or variants of one thing."""
    if lists_people(close.table.columns):
        return are_relatives(close)
    return are_variants(close, n_rows if sides is None else 2 * min(sides.sum(), (~sides).sum()))


def _expand_left(pairs: Pairs, originals: NDArray[np.int64]) -> Pairs:
    """Give each left row the pairs of the first row that is identical to it."""
    rows = pl.DataFrame({"original": originals}).with_row_index("row")
    found = pl.DataFrame({"original": pairs.left}).with_row_index("pair").join(rows, on="original")
    at, left = found["pair"].to_numpy(), found["row"].cast(pl.Int64).to_numpy()
    return Pairs(left, pairs.right[at], pairs.scores[at], pairs.verdicts[at])
