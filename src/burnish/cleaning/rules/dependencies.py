"""Where one column determines another, as a postcode does a city, find the rows that break it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from burnish.cells.text import as_text
from burnish.cleaning import changes
from burnish.cleaning.changes import Rule
from burnish.cleaning.column import Column
from burnish.cleaning.state import CleaningState
from burnish.cleaning.tally import BLANK, Counts, Tally
from burnish.ledger.reasons import reasons
from burnish.matching.keyboard import ADDRESS
from burnish.messages import Message

REACH = 60  # columns on each side that may depend on a key; it keeps wide tables linear
PAIRS, FEWEST_PAIRS = 400, 6  # of rows with one key, that are sampled to find a dependency
AGREEMENT = 0.6  # of those pairs, beyond chance
MOST_KEYS = 4  # for one column
# A cell is questioned only under a dependency that hardly ever fails.
FIRM_FAILURES, FEW_FAILURES = 0.01, 5
FIRM_ROWS = 4  # that agree, for each that does not
FEWEST_VALUES = 5  # that a key must tell apart
MANY_VOTES = 12  # rows of a key, for a label that other keys share to be offered
MOST_BLANK = 0.2  # of a column, for its blanks to be gaps
ALIKE = 0.8  # of its characters, for a cell to be a slip for the key's value


class _Breaches(NamedTuple):
    """Rows whose value is not the one that most rows of their key hold."""

    rows: Counts
    expected: Counts
    votes: Counts
    established: Counts  # the values that some key's rows agree on
    one_to_one: bool  # no two keys agree on the same value
    at_stake: float  # rows that the commonest value alone would get wrong
    failures: int  # rows that the key gets wrong, or has no majority for


def follow_dependencies(state: CleaningState) -> None:
    """Suggest the value that a row's key gives, for a cell that contradicts it or is blank.

    Where that value was already suggested for the cell as a typo, the repair is made. A cell
    that does not look like a slip is only flagged.
    """
    columns = [state.columns[name] for name in state.evidence]
    typos = changes.by_column(changes.together(state.found).filter(pl.col("rule") == Rule.TYPO))
    found = changes.together(
        _judge(column, key, typos.get(column.name, changes.NONE))
        for column, keys in _dependencies(columns)
        for key in keys
        if "text" in (column.type.kind, key.type.kind)  # figures that go together often part
    )
    if found.is_empty():
        return
    # Keys that disagree about a cell settle nothing.
    offers = pl.col("after").drop_nulls().n_unique().over(changes.CELL)
    agreed = found.filter(offers <= 1).sort(pl.col("after").is_null(), maintain_order=True)
    state.record(_one_side(agreed, columns).unique(changes.CELL, keep="first", maintain_order=True))


def _dependencies(columns: Sequence[Column]) -> Iterator[tuple[Column, list[Column]]]:
    """Each column that others determine, with the best of them."""
    usable = [c for c in columns if c.type.kind == "text" or c.type.whole]
    usable = [column for column in usable if len(column.tally.counts) > 1]
    if len(usable) < 2:
        return
    codes = np.stack([column.tally.codes for column in usable])
    chance = np.array([np.square(c.tally.counts / c.tally.counts.sum()).sum() for c in usable])
    keys: list[list[tuple[float, int]]] = [[] for _ in usable]
    for at, key in enumerate(usable):
        near = slice(max(0, at - REACH), at + REACH + 1)
        a, b = (codes[near, rows] for rows in _pairs_of_rows(key.tally))
        filled = (a != BLANK) & (b != BLANK)
        agreement = (filled & (a == b)).sum(axis=1) / np.maximum(filled.sum(axis=1), 1)
        gain = (agreement - chance[near]) / (1 - chance[near])
        for other in np.flatnonzero((gain >= AGREEMENT) & (filled.sum(axis=1) >= FEWEST_PAIRS)):
            if near.start + other != at:
                keys[near.start + other].append((-gain[other], at))
    for column, found in zip(usable, keys, strict=True):
        yield column, [usable[at] for _, at in sorted(found)[:MOST_KEYS]]


def _pairs_of_rows(key: Tally) -> tuple[Counts, Counts]:
    """A spread of rows, each with another row of its key."""
    codes = key.codes
    step = max(1, len(codes) // (50 * PAIRS))
    rows = np.arange(0, len(codes), step)
    rows = rows[codes[rows] != BLANK]
    rows = rows[np.argsort(codes[rows], kind="stable")]
    # Neighbours in a sorted file agree on much, so each row is paired half a group away.
    _, starts, sizes = np.unique(codes[rows], return_index=True, return_counts=True)
    start, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
    partners = rows[start + (np.arange(len(rows)) - start + size // 2) % size]
    paired = np.flatnonzero(size > 1)
    paired = paired[:: len(paired) // PAIRS + 1]
    return rows[paired], partners[paired]


def _breaches(column: Tally, key: Tally) -> _Breaches:
    keyed = key.codes != BLANK
    both = keyed & (column.codes != BLANK)
    pairs, counts = np.unique(
        key.codes[both].astype(np.intp) << 32 | column.codes[both], return_counts=True
    )
    groups, values = pairs >> 32, pairs & 0xFFFFFFFF
    size = len(key.counts)
    totals = np.bincount(groups, counts, size)
    leads = (counts * 2 > totals[groups]) & (counts > 1)
    expected, votes = np.full(size, BLANK), np.zeros(size, np.intp)
    expected[groups[leads]], votes[groups[leads]] = values[leads], counts[leads]
    wanted = expected[key.codes]
    rows = np.flatnonzero(keyed & (wanted != BLANK) & (wanted != column.codes))
    repeated = totals[totals > 1].sum()
    guessed_wrong = repeated * (1 - column.counts.max() / column.counts.sum())
    established = np.unique(values[leads])
    return _Breaches(
        rows,
        wanted[rows],
        votes[key.codes[rows]],
        established,
        len(established) == leads.sum(),
        guessed_wrong,
        int(repeated - votes.sum()),
    )


def _judge(column: Column, key: Column, typos: pl.DataFrame) -> pl.DataFrame:
    tally = column.tally
    found = _breaches(tally, key.tally)
    if not _is_firm(found.failures, found.at_stake):
        return changes.NONE
    groups, blank = key.tally.codes[found.rows], tally.codes[found.rows] == BLANK
    wrong, missing = (np.bincount(groups, kind)[groups] for kind in (~blank, blank))
    # An exception that is made twice is meant, as a salary in another currency is.
    shown = (found.votes >= FIRM_ROWS * (wrong + missing * blank)) & (blank | (wrong == 1))
    # Where many cells are blank, blank is an answer.
    shown &= ~blank | ((tally.codes == BLANK).mean() <= MOST_BLANK)
    rows = found.rows[shown]
    if len(rows) == 0:
        return changes.NONE
    after = as_text(tally.distinct.gather(found.expected[shown]))
    suspected = set(typos.select("row", "after").iter_rows())
    sure = pl.Series([cell in suspected for cell in zip(rows.tolist(), after, strict=True)])
    votes, value = pl.Series(found.votes[shown]), key.text.gather(rows)
    reason = reasons(
        Message("{votes} other rows with {key} {value} say so", key=key.name),
        votes=votes,
        value=value,
    )
    lines = changes.at_rows(column.name, rows, after, Rule.DEPENDENCY, reason, sure, key.name)
    # A key that tells few values apart is a mere grouping, and has real exceptions.
    if len(found.established) < FEWEST_VALUES:
        return lines.filter(sure)
    doubt = reasons(
        Message("{votes} other rows with {key} {value} have {usual}", key=key.name),
        votes=votes,
        value=value,
        usual=after,
    )
    flags = changes.at_rows(column.name, rows, None, Rule.EXCEPTION, doubt, False, key.name)
    slips = _look_like_slips(column, found, shown, after)
    mendable = sure | pl.Series(blank[shown] | slips)
    return changes.together([lines.filter(mendable), flags.filter(~mendable)])


def _look_like_slips(
    column: Column, found: _Breaches, shown: NDArray[np.bool_], expected: pl.Series
) -> NDArray[np.bool_]:
    """Which of the breaches `shown` hold another key's label, or nearly their own key's.

    A value of the row's own, as a second phone number is, may well be true. So may any number,
    unless the numbers only name the keys.
    """
    if column.type.kind != "text" and not found.one_to_one:
        return np.zeros(len(expected), bool)
    rows, is_well_shown = found.rows[shown], found.votes[shown] >= MANY_VOTES
    held = column.text.gather(rows).fill_null("")
    misplaced = np.isin(column.tally.codes[rows], found.established)
    alike = np.fromiter(map(OSA.normalized_similarity, held, expected), float) >= ALIKE
    # A grouping such as a size now and then differs under one key. A serial number or an address
    # that is nearly the key's is another one.
    is_exact = held.str.contains(rf"^\d{{7,}}$|{ADDRESS.pattern}").to_numpy()
    slips: NDArray[np.bool_] = misplaced & (found.one_to_one | is_well_shown)
    slips |= alike & ~is_exact
    return slips


def _is_firm(failures: int, at_stake: float) -> bool:
    """A small table may have a few failures more than its share."""
    return failures <= max(FIRM_FAILURES * at_stake, min(FEW_FAILURES, at_stake / FIRM_ROWS))


def _one_side(found: pl.DataFrame, columns: Sequence[Column]) -> pl.DataFrame:
    """Of two cells in a row that accuse each other, suggest only the one with more against it.

    Between equals the coarser column yields: a city is doubted before its postcode.
    """
    fineness = {
        column.name: ((column.tally.counts > 1).sum(), -at) for at, column in enumerate(columns)
    }
    order = {name: at for at, name in enumerate(sorted(fineness, key=fineness.__getitem__))}
    keys = pl.len().over(changes.CELL).cast(pl.Int64)
    weighed = found.with_columns(weight=keys * len(order) - pl.col("column").replace_strict(order))
    accusers = weighed.select("row", key="column", theirs="weight").unique(["row", "key"])
    joined = weighed.join(accusers, on=["row", "key"], how="left", maintain_order="left")
    stands = pl.col("applied") | (pl.col("weight") > pl.col("theirs")).fill_null(True)
    return joined.filter(stands).select(*changes.SCHEMA)
