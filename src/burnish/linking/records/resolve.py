"""From a typed table to its scored pairs of duplicate rows.

roles        what each column can say
codes        products' codes, as one more column
tokens       the distinct records as weighted words
candidates   each record's likeliest partners
compare      the evidence of each column on each of those pairs, allowing for `spellings`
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

from burnish.cells.folding import fold_words
from burnish.cells.text import as_text, is_marker, spread, stripped
from burnish.control import Control, Stage
from burnish.linking.records.candidates import candidate_pairs
from burnish.linking.records.codes import codes_of
from burnish.linking.records.compare import Evidence, are_alike, compare
from burnish.linking.records.differences import Differences, Flags
from burnish.linking.records.linkage import Doubles, entities_of
from burnish.linking.records.lists import joining_variants
from burnish.linking.records.roles import FREE_TEXT, IDENTIFYING, LINK_OPENING, Role, lists_people
from burnish.linking.records.scores import (
    LEAST_LIKELY,
    LEAST_LISTED,
    MAY_BE_TWO,
    SURE,
    UNSURE,
    pair_scores,
)
from burnish.linking.records.tokens import WORD, Records, tokenize
from burnish.linking.records.variants import are_relatives, are_variants
from burnish.messages import Message

COINCIDENCE_BITS = 10  # beyond the table's size: a row so rare repeats by chance once in a thousand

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


def resolve(
    table: pl.DataFrame,
    roles: Mapping[str, Role],
    control: Control,
    *,
    split: int | None,
    files: NDArray[np.int64] | None,
) -> Pairs:
    """Score the rows of a table. With `split`, those before it only against those from it on.

    `files` numbers each row's file, if several were stacked.
    """
    links = [name for name, role in roles.items() if role == Role.LINK]
    table = table.with_columns(table[name].str.replace(LINK_OPENING, "") for name in links)
    folded = pl.DataFrame([_folded(cells) for cells in table])
    versions = [name for name, role in roles.items() if role == Role.VERSION]
    folded = folded.with_columns(_with_centuries(folded[name]) for name in versions)
    sides = None if split is None else np.arange(table.height) >= split
    originals = _first_identical(folded, sides)
    is_filled = folded.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    firsts = np.flatnonzero((originals == np.arange(table.height)) & is_filled)
    if not len(firsts):
        return Pairs(firsts, firsts, np.empty(0), np.empty((0, table.width), np.uint8))

    control.report(Stage.PREPARING, Message("Finding records that are alike"))
    codes = codes_of(table[firsts], roles)
    records = tokenize(folded[firsts], codes)
    kinds = [*roles.values(), *([] if codes is None else [Role.CODES])]
    sides = None if sides is None else sides[firsts]
    left, right = candidate_pairs(records, sides)
    control.report(Stage.SEARCHING, Message("Comparing {count:,} pairs", count=len(left)))
    evidence, marks = compare(records, left, right)
    scores = pair_scores(kinds, records.cell_bits, left, right, evidence, sides, control)
    if pl.String not in table.dtypes:  # measurements that are close are not one thing mistyped
        scores = np.minimum(scores, UNSURE)

    def differences(chosen: NDArray[np.intp]) -> Differences:
        rows = firsts[left[chosen]], firsts[right[chosen]]
        return Differences(table, folded, [*roles.values()], *rows, evidence[chosen], marks[chosen])

    if len(sure := np.flatnonzero(scores >= SURE)):
        scores[sure[_may_be_two(differences(sure), records.height, sides)]] *= MAY_BE_TWO
    is_sure = scores >= SURE
    if is_sure.any() and split is None and not lists_people(table.columns):
        entities = entities_of(records.height, left[is_sure], right[is_sure])
        merged = np.flatnonzero(entities[left] == entities[right])
        scores[merged[joining_variants(differences(merged), scores[merged], files)]] *= MAY_BE_TWO

    identical_scores = np.zeros(table.height)
    identical_scores[firsts] = _identical_scores(folded[firsts], roles, records)
    if split is not None:  # rows that are identical across the tables are among the candidates
        content = _first_identical(folded, None)[firsts]
        scores = np.where(content[left] == content[right], identical_scores[firsts[left]], scores)
    listed = np.flatnonzero(scores >= LEAST_LISTED)
    rows = firsts[left[listed]], firsts[right[listed]]
    pairs = Pairs(*rows, scores[listed], _verdicts(folded, *rows, evidence[listed]))
    if split is not None:
        return _expand_left(pairs, originals[:split])
    copies = np.flatnonzero((originals != np.arange(table.height)) & is_filled)
    verdicts = folded[copies].select(pl.all().is_not_null()).to_numpy() * np.uint8(AGREE)
    return Pairs(
        np.r_[pairs.left, originals[copies]],
        np.r_[pairs.right, copies],
        np.r_[pairs.scores, identical_scores[originals[copies]]],
        np.r_[pairs.verdicts, verdicts.astype(np.uint8)],
    )


def _folded(cells: pl.Series) -> pl.Series:
    """A column as folded text. What has no word in it, or means "no value", is null."""
    distinct = cells.drop_nulls().unique()
    if distinct.is_empty():
        return cells.cast(pl.String)
    text = stripped(as_text(distinct))
    words = fold_words(text)
    is_blank = (is_marker(text) | ~words.str.contains(WORD)).fill_null(True)
    return spread(cells, distinct, words.set(is_blank, None))


def _with_centuries(cells: pl.Series) -> pl.Series:
    """Years of two digits as the column's commonest full year that ends in them: 95 as 1995."""
    years = cells.filter(cells.str.contains(r"^(?:19|20)\d\d$")).alias("year")
    years = years.value_counts().sort("count", "year", descending=True)["year"]
    years = years.filter(years.str.tail(2).is_first_distinct())
    return cells.replace(years.str.tail(2), years)


def _first_identical(folded: pl.DataFrame, sides: NDArray[np.bool_] | None) -> NDArray[np.int64]:
    """For each row, the first on its side that is identical to it."""
    keys = [*folded, *(() if sides is None else [pl.Series(sides)])]
    keyed = pl.DataFrame({str(place): cells for place, cells in enumerate(keys)})
    first = pl.col("row").min().over(keyed.columns).cast(pl.Int64)
    return keyed.with_row_index("row").select(first).to_series().to_numpy()


def _identical_scores(
    distinct: pl.DataFrame, roles: Mapping[str, Role], records: Records
) -> Doubles:
    """The score of each record with an identical one, which in a survey may be chance."""
    is_telling = (
        records.cell_bits[:, : distinct.width].sum(axis=1)
        >= np.log2(records.height) + COINCIDENCE_BITS
    )
    for cells in distinct:
        is_varied = cells.drop_nulls().n_unique() >= IDENTIFYING * cells.count()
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
