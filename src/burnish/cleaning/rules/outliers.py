"""Numbers that stand far apart from their column. They are flagged, and left as they are.

A long tail is not a fault, so distance from the middle is not enough: an outlier lies beyond a gap.
A row that lies apart in many columns, as the largest country does, is one finding and has one flag.
"""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cleaning import changes
from burnish.cleaning.changes import Rule
from burnish.cleaning.column import Column
from burnish.cleaning.rules.meanings import Floats, is_code
from burnish.cleaning.state import CleaningState
from burnish.ledger.reasons import reasons
from burnish.messages import Message
from burnish.parallel.threads import thread_map

FEWEST_VALUES, FEWEST_DISTINCT = 10, 5
TAIL = 0.05  # at most this share of a column, on each side, can be outliers
GAP = 3  # the first outlier is this many times as far from the median as the value before it
SMALL_GAP = 30  # among positive values, one this many times smaller than the next is apart too
UNIT_FACTORS = (1000, 10_000, 1_000_000, 100)  # kilo, 万, mega, and cents or percent
MANY_COLUMNS = 4  # one slip may show in a price, a total and a tax, but seldom in more


def flag_outliers(state: CleaningState) -> None:
    """Flag the values beyond a gap, as unit slips where a usual factor would bring them back."""
    columns = [state.columns[name] for name in state.of_kind("number")]
    found = changes.together(thread_map(_outliers, columns, state.threads))
    state.record(_once_a_row(found) if found.height >= MANY_COLUMNS else found)


def _once_a_row(flags: pl.DataFrame) -> pl.DataFrame:
    """The flags, with only one for each row that has many.

    It is in the column that has the most such rows, so that they make few groups.
    """
    flags = flags.with_columns(n_columns=pl.len().over("row"))
    has_many = pl.col("n_columns") >= MANY_COLUMNS
    apart = flags.filter(has_many).sort(
        -pl.len().over("column").cast(pl.Int64), maintain_order=True
    )
    apart = apart.unique("row", keep="first", maintain_order=True)
    reason = Message("the whole row stands apart: it is far from the rest in {count} columns")
    apart = apart.with_columns(
        rule=pl.lit(Rule.OUTLIER.value), reason=reasons(reason, count=apart["n_columns"])
    )
    return pl.concat([flags.filter(~has_many), apart]).drop("n_columns")


@np.errstate(over="ignore", invalid="ignore")  # a huge distance is simply infinite
def _outliers(column: Column) -> pl.DataFrame:
    numbers = column.values.to_numpy().astype(np.float64, copy=False)
    ordered = np.sort(numbers[np.isfinite(numbers)])
    if len(ordered) < FEWEST_VALUES or np.count_nonzero(np.diff(ordered)) < FEWEST_DISTINCT - 1:
        return changes.NONE
    tail = max(1, int(TAIL * len(ordered)))
    usual_low, usual_high = ordered[tail], ordered[-tail - 1]
    if usual_low == usual_high:  # nearly all one value, so there is no scale to judge by
        return changes.NONE
    low, high = _inlier_range(ordered, tail)
    rows = np.flatnonzero((numbers < low) | (numbers > high))
    if len(rows) == 0 or is_code(column, ordered):
        return changes.NONE
    found = []
    # A slip must also stand apart from the nearer outliers, or it is only the end of their tail.
    tail_end = numbers[numbers <= high * math.sqrt(min(UNIT_FACTORS))].max(initial=high)
    for factor in UNIT_FACTORS if low >= 0 else ():
        for scale in (1 / factor, factor):
            moved = numbers[rows] * scale
            fits = (usual_low <= moved) & (moved <= usual_high)
            fits &= _stays_apart(numbers[rows], low, tail_end, factor)
            reason = _slip_reason(factor, too_large=scale < 1, low=low, high=high)
            slips = changes.at_rows(column.name, rows[fits], None, Rule.UNIT_SLIP, reason, False)
            found.append(slips)
            rows = rows[~fits]
    reason = Message("far from the rest of the column, {low:.6g} to {high:.6g}", low=low, high=high)
    found.append(changes.at_rows(column.name, rows, None, Rule.OUTLIER, reason, False))
    return changes.together(found)


def _inlier_range(ordered: Floats, tail: int) -> tuple[float, float]:
    """The least and the greatest value that no gap parts from the middle."""
    low, high = -_last_inlier(-ordered[::-1], tail), _last_inlier(ordered, tail)
    if ordered[0] > 0:
        steps = np.flatnonzero(ordered[1 : tail + 1] > SMALL_GAP * ordered[:tail])
        if len(steps):
            low = max(low, ordered[steps[-1] + 1])
    return low, high


def _last_inlier(ordered: Floats, tail: int) -> float:
    """The greatest value that lies before the first wide gap in the upper tail."""
    top = ordered[-tail - 1 :]
    distances = top - ordered[len(ordered) // 2]
    spread = top[0] - ordered[tail]
    gaps = np.flatnonzero(distances[1:] > GAP * np.maximum(distances[:-1], spread))
    return float(top[gaps[0]] if len(gaps) else top[-1])


def _stays_apart(numbers: Floats, low: float, high: float, factor: int) -> NDArray[np.bool_]:
    """In a column that spans a factor, any outlier would fit by chance. A slip lies further out."""
    margin = math.sqrt(factor)
    is_tiny = (numbers > 0) & (numbers < low / margin)
    return np.where(numbers > high, numbers > high * margin, is_tiny)


def _slip_reason(factor: int, too_large: bool, low: float, high: float) -> Message:
    facts = {"factor": factor, "low": low, "high": high}
    if too_large:
        return Message(
            "about {factor:,} times too large for the rest, {low:.6g} to {high:.6g}", **facts
        )
    return Message(
        "about {factor:,} times too small for the rest, {low:.6g} to {high:.6g}", **facts
    )
